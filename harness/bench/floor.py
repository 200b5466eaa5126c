"""The floor of a training step: its matrix products and optimiser update, and nothing else."""

from collections import Counter
from collections.abc import Callable
from typing import Any

import torch
from torch.utils._python_dispatch import TorchDispatchMode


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

    def replay(self, device: torch.device) -> Callable[[], None]:
        """A function that does those products, into memory that is already there."""
        work = [
            [torch.rand(batch, *shape, device=device) for shape in ((rows, h), (h, w), (rows, w))]
            for (_, batch, h, w), rows in self.rows.items()
        ]

        def run() -> None:
            for left, right, out in work:
                if len(left) == 1:
                    torch.mm(left[0], right[0], out=out[0])
                else:
                    torch.bmm(left, right, out=out)

        return run
