"""Dropout that is quick on a CPU."""

import torch
from torch import Tensor, nn

LEVELS = 1 << 16


class Dropout(nn.Dropout):
    """torch draws a double for each unit there. This gets four units from one 64-bit draw."""

    def forward(self, input: Tensor) -> Tensor:
        if not (self.training and self.p and input.is_cpu):
            return super().forward(input)
        dropped = min(round(self.p * LEVELS), LEVELS - 1)
        bits = torch.empty(input.numel() // 4 + 1, dtype=torch.int64).random_(-(2**63), None)
        draws = bits.view(torch.int16)[: input.numel()].view(input.shape).to(input.dtype)
        kept = draws.sub_(dropped - LEVELS // 2 - 1).clamp_(0, 1)
        return input * kept.mul_(LEVELS / (LEVELS - dropped))
