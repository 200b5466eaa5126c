"""A GPU that is only marks on tensors, to find without one what would fail or be slow on one.

Everything runs on the CPU. A tensor whose storage is marked says that it is on `cuda:0`, and CUDA's
rules are applied to it. This says nothing of real kernels, their memory or their speed.
"""

import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from unittest.mock import patch

import pytorch_lightning as pl
import torch
from pytorch_lightning.accelerators import CPUAccelerator
from pytorch_lightning.plugins.environments import LightningEnvironment
from pytorch_lightning.strategies import SingleDeviceStrategy
from torch import Tensor
from torch.overrides import TorchFunctionMode
from torch.utils._python_dispatch import TorchDispatchMode

from harness.evaluation import batching
from harness.training import distributed
from lightning_models.layers.gpu_mode import fast_paths

GPU = torch.device("cuda:0")
MEMORY = 1 << 30
aten = torch.ops.aten
INDEXING = (aten.index, aten.index_put, aten.index_put_, aten._index_put_impl_)
WAITING = {torch.Tag.dynamic_output_shape, torch.Tag.data_dependent_output}
ANSWERS = {"device": GPU, "is_cuda": True, "is_cpu": False}
FROM_VALUES = (torch.tensor, torch.as_tensor, torch.asarray, Tensor.new_tensor)
NOT_THE_CULPRIT = (*torch.__path__, *pl.__path__, __file__)


class MixedDevicesError(RuntimeError):
    """CUDA would have raised too."""


@contextmanager
def mock_gpu() -> Iterator[list[str]]:
    """In this block, `GPU` exists. The list gets a place in the code for each synchronisation."""
    rules = _Rules()
    with (
        patch.object(distributed, "trainer_options", _trainer_options),
        patch.object(batching, "ranking_memory", return_value=MEMORY),
        patch.object(torch.backends.cudnn, "is_acceptable", return_value=False),
        fast_paths(False),
        _Calls(rules),
        rules,
    ):
        yield rules.waits


class _Rules(TorchDispatchMode):
    """Sees each operation, those of backward passes too."""

    def __init__(self) -> None:
        super().__init__()
        self.waits: list[str] = []
        self.creating_on_gpu = False
        """Where an operation with no inputs puts its result."""

    def __torch_dispatch__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        given = list(_tensors([args, kwargs]))
        marks = list(map(_on_gpu, given))
        if any(marks):
            self._apply(func, args, [t for t, mark in zip(given, marks, strict=True) if not mark])
        result = func(*args, **(kwargs or {}))
        if func is not aten.copy_.default and (any(marks) if given else self.creating_on_gpu):
            _mark(result, True)
        return result

    def _apply(self, func: Any, args: Any, on_cpu: list[Tensor]) -> None:
        kind, foreign = func.overloadpacket, [tensor for tensor in on_cpu if tensor.dim()]
        if kind is aten.copy_:
            waits = bool(foreign) and not any(args[2:])
            foreign = []
        elif kind in INDEXING:  # Indices may come from the CPU, and are then copied over.
            indices = list(_tensors(args[1]))
            masked = any(index.dtype == torch.bool for index in indices)
            fills = masked and len(indices) == 1 and bool(on_cpu) and not foreign
            waits = (masked or bool(on_cpu)) and not fills
            foreign = [t for t in foreign if not any(t is index for index in indices)]
        else:
            waits = kind is aten._coalesce or not WAITING.isdisjoint(func.tags)
            if func._schema.is_mutable:  # A CPU scalar may be read, but not written to.
                foreign += [tensor for tensor in on_cpu if tensor is args[0]]
        if foreign:
            raise MixedDevicesError(
                f"{_place()}: {kind.__name__} mixes a tensor on the GPU with one of shape "
                f"{list(foreign[0].shape)} on the CPU"
            )
        if waits:
            self.waits.append(_place())


class _Calls(TorchFunctionMode):
    """Sees each call from Python, before torch would refuse a device that it lacks."""

    def __init__(self, rules: _Rules) -> None:
        super().__init__()
        self.rules = rules

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = dict(kwargs or {})
        if func.__name__ == "__get__":
            name = func.__self__.__name__
            return ANSWERS[name] if name in ANSWERS and _on_gpu(args[0]) else func(*args)
        if func in (Tensor.to, Tensor.cuda, Tensor.cpu, Tensor.type_as):
            return self._convert(func, *args, **kwargs)
        if func is torch._C._nn._parse_to:
            return func(*args, **kwargs)
        on_gpu = any(map(_on_gpu, _tensors([args, kwargs])))
        if on_gpu and func in (Tensor.numpy, Tensor.__array__):
            raise MixedDevicesError(f"{_place()}: NumPy cannot read a tensor on the GPU")
        if on_gpu and func is Tensor.tolist:
            self.rules.waits.append(_place())
        if (device := kwargs.pop("device", None)) is not None:
            on_gpu = torch.device(device).type == "cuda"
        if func in FROM_VALUES:
            made = func(*args, **kwargs)
            if func is Tensor.new_tensor:
                _mark(made, False)
            return self._moved(made, on_gpu, blocking=True)
        self.rules.creating_on_gpu = on_gpu
        try:
            result = func(*args, **kwargs)
        finally:
            self.rules.creating_on_gpu = False
        if device is not None:
            _mark(result, on_gpu)
        return result

    def _convert(self, func: Callable, tensor: Tensor, *args: Any, **kwargs: Any) -> Tensor:
        copy = kwargs.pop("copy", False)
        if func in (Tensor.cuda, Tensor.cpu):
            args = (GPU if func is Tensor.cuda else "cpu",)
        device, dtype, non_blocking, _ = torch._C._nn._parse_to(*args, **kwargs)
        if args and isinstance(args[0], Tensor):
            to_gpu = _on_gpu(args[0])
        else:
            to_gpu = _on_gpu(tensor) if device is None else device.type == "cuda"
        return self._moved(tensor.to(dtype or tensor.dtype, copy=copy), to_gpu, not non_blocking)

    def _moved(self, tensor: Tensor, to_gpu: bool, blocking: bool) -> Tensor:
        if _on_gpu(tensor) == to_gpu:
            return tensor
        if blocking:
            self.rules.waits.append(_place())
        return _Cross.apply(tensor)


class _Cross(torch.autograd.Function):
    """A copy on the other device. Its gradient crosses back."""

    @staticmethod
    def forward(ctx: Any, tensor: Tensor) -> Tensor:
        copy = tensor.clone()
        _mark(copy, not _on_gpu(tensor))
        return copy

    @staticmethod
    def backward(ctx: Any, *outer: Tensor) -> Tensor:
        return _Cross.forward(ctx, outer[0])


class _Accelerator(CPUAccelerator):
    def setup_device(self, device: torch.device) -> None:
        """The CPU's own refuses any other device."""


def _trainer_options(device: torch.device) -> dict[str, Any]:
    strategy = SingleDeviceStrategy(device, _Accelerator())
    return {"strategy": strategy, "plugins": [LightningEnvironment()]}


def _tensors(value: Any) -> Iterator[Tensor]:
    if isinstance(value, Tensor):
        yield value
    elif isinstance(value, list | tuple | dict):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _tensors(part)


def _storage(tensor: Tensor) -> Any:
    """Views share it, and so share its mark."""
    with torch._C.DisableTorchFunction(), torch._C._DisableTorchDispatch():
        if tensor.layout != torch.strided:
            tensor = tensor._values() if tensor.is_sparse else tensor.values()
        return tensor.untyped_storage()


def _on_gpu(tensor: Tensor) -> bool:
    return getattr(_storage(tensor), "on_mock_gpu", False)


def _mark(result: Any, on_gpu: bool) -> None:
    for tensor in _tensors(result):
        _storage(tensor).on_mock_gpu = on_gpu


def _place() -> str:
    frame = inspect.currentframe()
    assert frame is not None
    while frame.f_back and frame.f_code.co_filename.startswith(NOT_THE_CULPRIT):
        frame = frame.f_back
    return f"{Path(frame.f_code.co_filename).name}:{frame.f_lineno}"
