"""Large matrix products, in the precision that the trainer has chosen.

Only the product itself is in bfloat16. Weights, inputs, outputs and gradients keep their type, so
no model has to know.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F

MIN_WORK = 1 << 21
"""Multiplications below which a product gains less than the conversions cost."""

_low: ContextVar[bool] = ContextVar("bfloat16", default=False)


@contextmanager
def in_bfloat16(wanted: bool) -> Iterator[None]:
    token = _low.set(wanted)
    try:
        yield
    finally:
        _low.reset(token)


def product_type(like: Tensor) -> torch.dtype:
    return torch.bfloat16 if _low.get() else like.dtype


def has_onednn(like: Tensor) -> bool:
    """Whether oneDNN can take a float32 product. On AMD's CPUs it is twice as fast as MKL."""
    usable = like.is_cpu and like.dtype == torch.float32 and not torch.is_grad_enabled()
    return usable and torch.backends.mkldnn.is_available()


def rounded_up(rows: int) -> int:
    """To one of a few sizes, as a CPU's bfloat16 kernel takes 2 ms to compile for each shape."""
    step = max(64, 1 << max(0, rows.bit_length() - 4))
    return -(-rows // step) * step


def lowered(matrix: Tensor) -> Tensor:
    """In bfloat16, with rows of zeros added up to `rounded_up`."""
    low = matrix.new_empty(rounded_up(len(matrix)), matrix.shape[1], dtype=torch.bfloat16)
    low[: len(matrix)], low[len(matrix) :] = matrix, 0
    return low


def linear(inputs: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    if not _low.get() or inputs.numel() * len(weight) < MIN_WORK:
        return F.linear(inputs, weight, bias)
    return _Linear.apply(inputs, weight, bias)


def weight_gradient(d_outputs: Tensor, inputs: Tensor, dtype: torch.dtype) -> Tensor:
    """`d_outputs.T @ inputs`, where `dtype` is the forward pass's `product_type`."""
    if dtype != torch.bfloat16 or inputs.numel() * d_outputs.shape[1] < MIN_WORK:
        return d_outputs.T @ inputs
    return (lowered(d_outputs).T @ lowered(inputs)).to(inputs.dtype)


class Linear(nn.Linear):
    def forward(self, input: Tensor) -> Tensor:
        return linear(input, self.weight, self.bias)


class _Linear(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, inputs: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
        rows = inputs.flatten(0, -2)
        low, low_weight = lowered(rows), weight.bfloat16()
        ctx.save_for_backward(low, low_weight)
        outputs = inputs.new_empty(*inputs.shape[:-1], len(weight))
        outputs.view(len(rows), -1).copy_((low @ low_weight.T)[: len(rows)])
        return outputs if bias is None else outputs.add_(bias)

    @staticmethod
    def backward(ctx: Any, *outer: Tensor) -> tuple[Tensor | None, ...]:
        (inputs, weight), rows = ctx.saved_tensors, outer[0].flatten(0, -2)
        low, d_inputs = lowered(rows), None
        if ctx.needs_input_grad[0]:
            d_inputs = (low @ weight)[: len(rows)].to(rows.dtype).unflatten(0, outer[0].shape[:-1])
        d_bias = rows.sum(0) if ctx.needs_input_grad[2] else None
        return d_inputs, (low.T @ inputs).to(rows.dtype), d_bias
