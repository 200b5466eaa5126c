"""The output layer's product, which is most of the work of ranking a catalogue."""

import torch
from torch import Tensor
from torch.nn import functional as F

from lightning_models.layers.products import has_onednn

MIN_WORK = 1 << 27
"""Multiplications. A smaller product does not repay compiling a kernel for its shape."""


def item_scores(summary: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
    """`linear(summary, weight, bias)`."""
    if has_onednn(summary) and len(summary) * weight.numel() >= MIN_WORK:
        return F.linear(summary.to_mkldnn(), weight, bias).to_dense()
    return torch.addmm(bias, summary, weight.T)
