"""Cross-entropy over a whole catalogue, in memory that does not grow with the batch."""

from typing import Any

import torch
from torch import Tensor

SCORES = 1 << 21
MIN_ROWS = 128
"""A chunk holds `SCORES` scores on a CPU and 64 times that on a GPU, but at least these rows."""


def softmax_loss(summary: Tensor, weight: Tensor, bias: Tensor, target: Tensor) -> Tensor:
    """`cross_entropy(linear(summary, weight, bias), target, reduction="sum")`."""
    return _SoftmaxLoss.apply(summary, weight, bias, target)


class _SoftmaxLoss(torch.autograd.Function):
    """Takes the gradients chunk by chunk in the forward pass, so that no score has to be kept."""

    @staticmethod
    def forward(ctx: Any, summary: Tensor, weight: Tensor, bias: Tensor, target: Tensor) -> Tensor:
        rows = max(MIN_ROWS, (SCORES if weight.is_cpu else 64 * SCORES) // len(weight))
        total, d_summary = summary.new_zeros(()), torch.empty_like(summary)
        d_weight, d_bias = torch.zeros_like(weight), torch.zeros_like(bias)
        scratch = summary.new_empty(min(rows, len(summary)), len(weight))
        for at in range(0, len(summary), rows):
            part, answer = summary[at : at + rows], target[at : at + rows, None]
            scores = torch.addmm(bias, part, weight.T, out=scratch[: len(part)])
            own = scores.sub_(scores.amax(1, keepdim=True)).gather(1, answer)
            # Far below the top, exp gives subnormal numbers, which are slow and add nothing.
            mass = scores.clamp_min_(-50).exp_().sum(1, keepdim=True)
            total += (mass.log() - own).sum()
            d_scores = scores.scatter_add_(1, answer, -mass).div_(mass)
            torch.mm(d_scores, weight, out=d_summary[at : at + rows])
            d_weight.addmm_(d_scores.T, part)
            d_bias += d_scores.sum(0)
        ctx.save_for_backward(d_summary, d_weight, d_bias)
        return total

    @staticmethod
    def backward(ctx: Any, *outer: Tensor) -> tuple[Tensor | None, ...]:
        return *(gradient * outer[0] for gradient in ctx.saved_tensors), None
