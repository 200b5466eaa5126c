"""GRU4Rec (Hidasi et al., 2016): a GRU per domain, sharing nothing."""

from typing import ClassVar, Literal, cast

import torch
from pydantic import Field
from torch import Tensor, nn
from torch.nn import functional as F

from lightning_models.histories import Histories
from lightning_models.layers.encoder import domain_encoders
from lightning_models.layers.ranking_losses import bpr_max, top1_max
from lightning_models.log import Catalogue
from lightning_models.sequential import SequenceConfig, SequenceRecommender


class GRU4RecConfig(SequenceConfig):
    loss: Literal["cross-entropy", "bpr-max", "top1-max"] = "cross-entropy"
    """Cross-entropy follows `softmax`; the other two use sampled negatives."""
    negatives: int = Field(2048, ge=1)
    """Negatives drawn per step and domain, shared by the batch."""
    sample_power: float = Field(0.25, ge=0, le=1)
    """Negatives are drawn in proportion to (training count + 1) to this power."""
    score_penalty: float = Field(0.5, ge=0)
    """BPR-max's weight on the negatives' squared scores."""


class GRU4Rec(SequenceRecommender[GRU4RecConfig]):
    Config: ClassVar[type[GRU4RecConfig]] = GRU4RecConfig

    def __init__(self, config: GRU4RecConfig, catalogue: Catalogue) -> None:
        super().__init__(config, catalogue, width=config.hidden_size)
        self.encoders = self.make_encoders()
        self.initialise()

    def make_encoders(self) -> nn.ModuleList:
        return domain_encoders(self.catalogue.sizes, self.config.hidden_size, self.config.dropout)

    def represent(self, histories: Histories, cuts: dict[int, Tensor]) -> dict[int, Tensor]:
        summaries = {}
        for domain, cut in cuts.items():
            stream, states = self.encoders[domain](histories)
            summaries[domain] = stream.state(states, cut)
        return summaries

    def loss(self, summary: Tensor, target: Tensor, domain: int) -> Tensor:
        config = self.config
        if config.loss == "cross-entropy":
            return super().loss(summary, target, domain)
        # The added one lets items that training never saw be pushed down too.
        chances = (self.counts(domain) + 1.0) ** config.sample_power
        sample = torch.multinomial(chances, config.negatives, replacement=True)
        output = cast(nn.Linear, self.outputs[domain])
        weight = F.embedding(torch.cat([target, sample]), output.weight)
        positive = (summary * weight[: len(target)]).sum(1) + output.bias[target]
        negative = F.linear(summary, weight[len(target) :], output.bias[sample])
        usable = sample != target[:, None]
        if config.loss == "bpr-max":
            return bpr_max(positive, negative, usable, config.score_penalty).sum()
        return top1_max(positive, negative, usable).sum()
