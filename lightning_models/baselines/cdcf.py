"""CDCF (Loni et al., 2014): a factorisation machine with a block of features per source domain."""

import torch
from torch import Tensor

from lightning_models.base import Workshop
from lightning_models.baselines.fm import FM, FMConfig, FMRanker
from lightning_models.data.item_sets import Bags, Ratings
from lightning_models.data.log import Catalogue
from lightning_models.layers.fields import pooled, table
from lightning_models.layers.rating_scale import RatingScale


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


class CDCF(FM):
    ranker = CDCFRanker
