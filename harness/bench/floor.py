"""The floor of a training step: its matrix products and optimiser update, and nothing else."""

from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional as F
from torch.utils._python_dispatch import TorchDispatchMode

from harness.bench.clock import side_by_side


class Products(TorchDispatchMode):
    """Notes the matrix products that run under it, on the CPU.

    A recurrence multiplies by one matrix at every step. Those rows count as one large product,
    which no real scan can have, so the floor is lower than a replay of the steps would be.
    """

    def __init__(self) -> None:
        super().__init__()
        self.rows: Counter[tuple[int, int, int, int]] = Counter()
        """By the right-hand matrix: its address, batch, height and width."""

    def __torch_dispatch__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if func.overloadpacket.__name__.rstrip("_") in ("mm", "addmm", "bmm", "baddbmm"):
            left, right = args[-2:]
            batch, (height, width) = right.shape[:-2].numel(), right.shape[-2:]
            self.rows[right.data_ptr(), batch, height, width] += left.shape[-2]
        return func(*args, **kwargs or {})

    @property
    def flop(self) -> int:
        return sum(2 * rows * b * h * w for (_, b, h, w), rows in self.rows.items())

    def replay(self, device: torch.device, dtype: torch.dtype) -> Callable[[], None]:
        """A function that does those products, each by the quickest kernel that torch has."""
        work = []
        for (_, batch, height, width), rows in self.rows.items():
            shapes = (rows, height), (height, width), (rows, width)
            parts = (torch.rand(batch, *shape, device=device, dtype=dtype) for shape in shapes)
            kernels = {str(number): kernel for number, kernel in enumerate(_kernels(*parts))}
            seconds = side_by_side(kernels, 3, device)
            work.append(kernels[min(seconds, key=seconds.__getitem__)])

        def run() -> None:
            for kernel in work:
                kernel(0)

        return run


def _kernels(left: Tensor, right: Tensor, out: Tensor) -> Iterator[Callable[[int], object]]:
    if len(left) > 1:
        yield lambda _: torch.bmm(left, right, out=out)
        return
    yield lambda _: torch.mm(left[0], right[0], out=out[0])
    if left.is_cpu and left.dtype == torch.float32 and torch.backends.mkldnn.is_available():
        # On AMD's CPUs, oneDNN is over twice as fast as the MKL that `mm` calls.
        rows, weight = left[0].to_mkldnn(), right[0].T.contiguous().to_mkldnn()
        yield lambda _: F.linear(rows, weight)
