"""Next-item networks whose loss is a setting: cross-entropy, or a ranking-max loss."""

from typing import Literal

import torch
from pydantic import Field
from torch import Tensor
from torch.nn import functional as F

from lightning_models.decoders.ranking_losses import bpr_max, top1_max
from lightning_models.decoders.softmax_loss import columns, no_rivals
from lightning_models.layers.products import linear
from lightning_models.sequential import SequenceConfig, SequenceRecommender


class LossConfig(SequenceConfig):
    loss: Literal["cross-entropy", "bpr-max", "top1-max"] = "cross-entropy"
    """Cross-entropy follows `softmax`; the other two use sampled negatives."""
    negatives: int = Field(2048, ge=1)
    """Negatives drawn per step and domain, shared by the batch."""
    sample_power: float = Field(0.25, ge=0, le=1)
    """Negatives are drawn in proportion to (training count + 1) to this power."""
    score_penalty: float = Field(0.5, ge=0)
    """BPR-max's weight on the negatives' squared scores."""


class ChoosesLoss[L: LossConfig](SequenceRecommender[L]):
    def loss(
        self, summary: Tensor, target: Tensor, domain: int, barred: Tensor | None = None
    ) -> Tensor:
        config = self.config
        if config.loss == "cross-entropy":
            return super().loss(summary, target, domain, barred)
        # The added one lets items that training never saw be pushed down too.
        chances = (self.counts(domain) + 1.0) ** config.sample_power
        sample = torch.multinomial(chances, config.negatives, replacement=True)
        table, bias = self.output_rows(domain)
        weight = F.embedding(torch.cat([target.clamp_min(0), sample]), table)
        positive = (summary * weight[: len(target)]).sum(1) + bias[target]
        negative = linear(summary, weight[len(target) :], bias[sample])
        column = columns(sample, len(chances))
        rivals = (target >= 0)[:, None].repeat(1, len(sample) + 1)
        usable = rivals.scatter_(1, column[no_rivals(target, barred)], False)[:, column[sample]]
        if config.loss == "bpr-max":
            return bpr_max(positive, negative, usable, config.score_penalty).sum()
        return top1_max(positive, negative, usable).sum()
