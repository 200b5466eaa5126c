"""The output layer's product, which is most of the work of ranking a catalogue."""

import torch
from torch import Tensor

ITEMS = 1024
"""In one product on a CPU, so that its output stays in the cache."""


def item_scores(summary: Tensor, weight: Tensor, bias: Tensor, out: Tensor | None = None) -> Tensor:
    """`linear(summary, weight, bias)`. `out` may be given only where no gradient is recorded."""
    if torch.is_grad_enabled() or not weight.is_cpu:
        return torch.addmm(bias, summary, weight.T, out=out)
    out = summary.new_empty(len(summary), len(weight)) if out is None else out
    for at in range(0, len(weight), ITEMS):
        items = slice(at, at + ITEMS)
        torch.addmm(bias[items], summary, weight[items].T, out=out[:, items])
    return out
