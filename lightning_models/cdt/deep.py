"""DeepCDT: an MLP over CDT's features, starting from a trained CDT.

The paper leaves the bottom layer open. As in FNN, it holds each field's pooled [w, v, v']: the
account's, the item's, and each source domain's, weighted by Q.
"""

import torch
from pydantic import Field
from torch import Tensor

from lightning_models.base import Workshop
from lightning_models.cdt.model import CDTConfig, CDTRanker
from lightning_models.data.item_sets import Bags, Ratings, domain_items
from lightning_models.data.log import Catalogue
from lightning_models.data.pairs import Pairs
from lightning_models.deep_config import DeepConfig
from lightning_models.layers.fields import pooled
from lightning_models.layers.pair_mlp import PairMLP
from lightning_models.per_target import PerTargetRecommender, Ranker, bpr, pretrain


class DeepCDTConfig(CDTConfig, DeepConfig):
    lr: float = Field(0.002, gt=0)
    """Adam's learning rate, after pretraining."""
    pretrain_epochs: int = Field(2, ge=0)
    """Epochs of CDT. They do not count towards the epoch limit."""
    pretrain_lr: float = Field(0.015, gt=0)
    """CDT's learning rate."""
    layers: int = Field(5, ge=1)
    """Hidden layers."""


class DeepCDTRanker(Ranker):
    def __init__(self, config: DeepCDTConfig, catalogue: Catalogue, target: int) -> None:
        super().__init__(catalogue, target)
        self.config = config
        self.cdt = cdt = CDTRanker(config, catalogue, target)
        self.source_positives = cdt.source_positives
        context = cdt.width * (1 + len(cdt.sources))
        self.mlp = PairMLP(context, cdt.width, config.width, config.layers, config.dropout)

    def start_from(self, popularity: Tensor) -> None:
        self.cdt.start_from(popularity)
        self.mlp.pass_through()

    def prepare(self, ratings: Ratings, workshop: Workshop) -> None:
        config = self.config
        self.cdt.prepare(ratings, workshop)
        pretrain(self.cdt, ratings, config, config.pretrain_epochs, config.pretrain_lr, workshop)

    def loss(self, pairs: Pairs) -> Tensor:
        return bpr(
            self.mlp(self._context(pairs.bags, pairs.entry), self.cdt.item(pairs.candidates))
        )

    def score(self, bags: Bags) -> Tensor:
        items = self.cdt.item.weight[self.items.start : self.items.stop]
        return self.mlp.score_all(self._context(bags, None), items)

    def _context(self, bags: Bags, entry: Tensor | None) -> Tensor:
        cdt, x = self.cdt, self.cdt.source_values(bags)
        fields = [
            pooled(bags, entry, cdt.item, x * bags.within(domain_items(self.catalogue, source)))
            for source in cdt.sources
        ]
        return torch.cat([cdt.account(bags, entry), *fields], -1)


class DeepCDT(PerTargetRecommender[DeepCDTConfig]):
    Config = DeepCDTConfig
    ranker = DeepCDTRanker
