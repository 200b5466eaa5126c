"""A batch in a form that reaches a CUDA graph's inputs in one copy."""

import io
import pickle
from typing import Any, cast

import cloudpickle
import torch
from torch import Tensor

from lightning_models.data.indices import IndexedBatch

ALIGNMENT = 16


class PackedBatch:
    """Its tensors as one run of bytes, `data`, and the `form` that those are read by.

    The form holds the tensors' shapes and all else in the batch. So a graph is replayed only for a
    batch that differs from the captured one in nothing but its tensors' values.
    """

    def __init__(self, batch: IndexedBatch) -> None:
        file = io.BytesIO()
        packer = _Packer(file)
        packer.dump(batch)
        self.form, self.data = file.getvalue(), torch.cat(packer.parts)

    def unpacked(self, data: Tensor) -> IndexedBatch:
        """Its tensors are views of `data`, a copy of this batch's or of any other in its form."""

        class Unpacker(pickle.Unpickler):
            def persistent_load(self, place: Any) -> Tensor:
                start, stop, dtype, shape = place
                return data[start:stop].view(dtype).view(shape)

        return cast(IndexedBatch, Unpacker(io.BytesIO(self.form)).load())


class _Packer(cloudpickle.Pickler):
    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self.parts: list[Tensor] = []
        self.size = 0

    def persistent_id(self, value: Any) -> Any:
        if not isinstance(value, Tensor):
            return None
        flat = value.new_empty(value.numel()).copy_(value.flatten()).view(torch.uint8)
        start, padding = self.size, flat.new_zeros(-len(flat) % ALIGNMENT)
        self.parts += [flat, padding]
        self.size += len(flat) + len(padding)
        return start, start + len(flat), value.dtype, tuple(value.shape)
