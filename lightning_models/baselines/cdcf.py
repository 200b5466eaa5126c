"""CDCF (Loni et al., 2014): a factorisation machine with a block of features per source domain."""

import torch
from pydantic import Field
from torch import Tensor

from lightning_models.base import Workshop
from lightning_models.baselines.fm import FMConfig, FMRanker
from lightning_models.data.item_sets import Bags, Ratings
from lightning_models.data.log import Catalogue
from lightning_models.layers.fields import pooled, table
from lightning_models.layers.rating_scale import RatingScale
from lightning_models.per_target import PerTargetRecommender, PopularStartConfig


class CDCFConfig(PopularStartConfig, FMConfig):
    batch_size: int = Field(1024, ge=1)
    """Rated items per step."""
    lr: float = Field(0.02, gt=0)
    """Adam's learning rate."""
    l2: float = Field(0.03, ge=0)
    """Weight of the squared embeddings that each example uses."""


class CDCFRanker(FMRanker):
    def __init__(self, config: FMConfig, catalogue: Catalogue, target: int) -> None:
        super().__init__(config, catalogue, target)
        self.sources = table(sum(catalogue.sizes), config.factors)
        self.scale = RatingScale()

    def prepare(self, ratings: Ratings, workshop: Workshop) -> None:
        self.scale.measure(ratings)

    def context(self, bags: Bags, entry: Tensor | None) -> Tensor:
        """A source item's feature is its rating, over the account's count in that domain."""
        offsets = torch.as_tensor(self.catalogue.offsets, device=bags.item.device)
        block = bags.owner * len(offsets) + torch.bucketize(bags.item, offsets, right=True)
        value = self.scale(bags.rating) / block.bincount()[block] * ~bags.within(self.items)
        return super().context(bags, entry) + pooled(bags, entry, self.sources, value)


class CDCF(PerTargetRecommender[CDCFConfig]):
    Config = CDCFConfig
    ranker = CDCFRanker
