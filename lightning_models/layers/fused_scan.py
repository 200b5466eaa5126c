"""The recurrences on a GPU, where a loop would launch a dozen small kernels for each event."""

import warnings
from functools import cache
from typing import Any, Literal

import torch
from torch import Tensor
from torch.nn import functional as F

from lightning_models.data.windows import power_of_two
from lightning_models.layers.gpu_mode import is_fast
from lightning_models.layers.products import product_type, weight_gradient

Cell = Literal["GRU", "SPLIT_BY_JOIN", "SPLIT"]
MAX_SIZE, MAX_RUNS = 256, 8
"""Each history reads all the weights at each step. Beyond these, batched products should win."""


def can_fuse(like: Tensor, runs: int, size: int) -> bool:
    small = size <= MAX_SIZE and runs <= MAX_RUNS and like.element_size() >= 4
    return like.is_cuda and small and is_fast() and _triton_runs(like.device)


def fused_scan(
    cell: Cell, terms: Tensor, weight: Tensor, bias: Tensor | None, slot: Tensor, members: Tensor
) -> Tensor:
    """[P + 1, K, H] The state table of the `Stream` that has this `slot` and these `members`.

    Each of the cell's G gates reads its `terms` [P, K, G, H] and `linear(last, weight, bias)`.
    """
    bias = weight.new_zeros(len(weight)) if bias is None else bias
    return _Scan.apply(
        terms.contiguous(), weight, bias, slot.contiguous(), members.contiguous(), cell
    )


@cache
def _triton_runs(device: torch.device) -> bool:
    """It comes with torch on Linux, but needs a C compiler, Python's headers and a recent GPU."""
    one = torch.ones(1, dtype=torch.long, device=device)
    terms, weight = torch.ones(1, 1, 3, 1, device=device), torch.ones(3, 1, device=device)
    try:
        fused_scan("GRU", terms, weight, None, F.pad(one, (1, 0))[None], one)
    except Exception as error:
        cause = str(error).strip().partition("\n")[0]
        warnings.warn(f"Recurrences will be slower, as Triton cannot run: {cause}", stacklevel=1)
        return False
    return True


class _Scan(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any,
        terms: Tensor,
        weight: Tensor,
        bias: Tensor,
        slot: Tensor,
        members: Tensor,
        cell: Cell,
    ) -> Tensor:
        events, runs, gates, size = terms.shape
        keep = any(ctx.needs_input_grad)
        table = terms.new_zeros(events + 1, runs, size)
        recalled = torch.empty_like(terms) if keep else terms
        by_input = _padded(weight.T.unflatten(1, (gates, size)))
        given = by_input, bias, slot, members, table, recalled
        _launch("forward", cell, terms, slot, *given, keep=int(keep))
        ctx.cell, ctx.dtype = cell, product_type(terms)
        ctx.save_for_backward(terms, weight, recalled, slot, members, table)
        return table

    @staticmethod
    def backward(ctx: Any, *outer: Tensor) -> tuple[Tensor | None, ...]:
        terms, weight, recalled, slot, members, table = ctx.saved_tensors
        # Zeros, since no program visits the steps that only pad.
        d_terms, lasts = torch.zeros_like(terms), torch.zeros_like(table[1:])
        d_recalled = torch.zeros_like(terms) if ctx.cell == "GRU" else d_terms
        given = _padded(weight), recalled, slot, members, table, outer[0].contiguous()
        _launch("backward", ctx.cell, terms, slot, *given, d_terms, d_recalled, lasts)
        d_products = d_recalled.view(-1, len(weight))
        d_weight = weight_gradient(d_products, lasts.flatten(0, 1), ctx.dtype)
        d_bias = d_products.sum(0) if ctx.needs_input_grad[2] else None
        return d_terms, d_weight, d_bias, None, None, None


def _launch(
    name: str, cell: Cell, terms: Tensor, slot: Tensor, *given: Tensor, **more: int
) -> None:
    from lightning_models.layers import scan_kernels  # Only a GPU's machine has Triton.

    _, runs, gates, size = terms.shape
    shape = {"G": gates, "K": power_of_two(runs), "H": _block(size)}
    with torch.cuda.device_of(terms):
        getattr(scan_kernels, name)[len(slot),](
            terms,
            *given,
            size=size,
            runs=runs,
            width=slot.shape[1],
            CELL=getattr(scan_kernels, cell),
            num_warps=_block(size) // 32,
            enable_fp_fusion=True,
            **shape,
            **more,
        )


def _block(size: int) -> int:
    """A thread for each unit. Every block size is compiled apart, so there are only three."""
    return max(64, power_of_two(size))


def _padded(weight: Tensor) -> Tensor:
    return F.pad(weight, (0, _block(weight.shape[-1]) - weight.shape[-1])).contiguous()
