"""Cross-entropy over a catalogue: exact in bounded memory, or estimated from a sample.

`barred` [Q, N] lists items that do not compete with a target. The target itself may pad the list.
"""

from typing import Any

import torch
from torch import Tensor

from lightning_models.decoders.item_scores import item_scores

SCORES = 1 << 21
MIN_ROWS = 128
"""A chunk holds `SCORES` scores on a CPU and 64 times that on a GPU, but at least these rows."""


def softmax_loss(
    summary: Tensor, weight: Tensor, bias: Tensor, target: Tensor, barred: Tensor | None = None
) -> Tensor:
    """`cross_entropy(linear(summary, weight, bias), target, reduction="sum")`."""
    return _SoftmaxLoss.apply(summary, weight, bias, target, barred)


def sampled_softmax_loss(
    summary: Tensor,
    weight: Tensor,
    bias: Tensor,
    target: Tensor,
    chances: Tensor,
    samples: int,
    barred: Tensor | None = None,
) -> Tensor:
    """The same, with the sum over the other items estimated from `samples` draws by `chances`.

    Each draw is divided by how often it is expected (the log-Q correction), so that the estimate
    of that sum is unbiased.
    """
    drawn, times = torch.multinomial(chances, samples, replacement=True).unique(return_counts=True)
    share = times / (samples * chances[drawn] / chances.sum())
    items = torch.cat([target, drawn])
    own, other = weight.index_select(0, items).split([len(target), len(drawn)])
    own_bias, other_bias = bias.index_select(0, items).split([len(target), len(drawn)])
    positive = (summary * own).sum(1) + own_bias
    negative = torch.addmm(other_bias + share.log(), summary, other.T)
    negative[no_rivals(drawn, target, barred)] = -torch.inf
    return -torch.cat([positive[:, None], negative], 1).log_softmax(1)[:, 0].sum()


def no_rivals(drawn: Tensor, target: Tensor, barred: Tensor | None) -> tuple[Tensor, Tensor]:
    """The (target, place in `drawn`) of each draw that is the target or barred.

    `drawn` is sorted and distinct.
    """
    items = target[:, None] if barred is None else torch.cat([target[:, None], barred], 1)
    place = torch.searchsorted(drawn, items).clamp_max(len(drawn) - 1)
    hit = drawn[place] == items
    return hit.nonzero()[:, 0], place[hit]


class _SoftmaxLoss(torch.autograd.Function):
    """Takes the gradients chunk by chunk in the forward pass, so that no score has to be kept."""

    @staticmethod
    def forward(
        ctx: Any,
        summary: Tensor,
        weight: Tensor,
        bias: Tensor,
        target: Tensor,
        barred: Tensor | None,
    ) -> Tensor:
        rows = max(MIN_ROWS, (SCORES if weight.is_cpu else 64 * SCORES) // len(weight))
        total, d_summary = summary.new_zeros(()), torch.empty_like(summary)
        d_weight, d_bias = torch.empty_like(weight), torch.zeros_like(bias)
        scratch = summary.new_empty(min(rows, len(summary)), len(weight))
        for at in range(0, max(len(summary), 1), rows):
            part, answer = summary[at : at + rows], target[at : at + rows, None]
            scores = item_scores(part, weight, bias, scratch[: len(part)])
            if barred is not None:
                own = scores.gather(1, answer)
                scores.scatter_(1, barred[at : at + rows], -torch.inf).scatter_(1, answer, own)
            own = scores.sub_(scores.amax(1, keepdim=True)).gather(1, answer)
            # Far below the top, exp gives subnormal numbers, which are slow and add nothing.
            mass = scores.clamp_min_(-50).exp_().sum(1, keepdim=True)
            total += (mass.log() - own).sum()
            d_scores = scores.scatter_add_(1, answer, -mass).div_(mass)
            torch.mm(d_scores, weight, out=d_summary[at : at + rows])
            d_weight.addmm_(d_scores.T, part, beta=min(at, 1))
            d_bias += d_scores.sum(0)
        ctx.save_for_backward(d_summary, d_weight, d_bias)
        return total

    @staticmethod
    def backward(ctx: Any, *outer: Tensor) -> tuple[Tensor | None, ...]:
        return *(gradient.mul_(outer[0]) for gradient in ctx.saved_tensors), None, None
