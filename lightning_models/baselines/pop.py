"""The most popular items, for everyone."""

from torch import Tensor

from lightning_models.base import ModelConfig, Recommender
from lightning_models.data.histories import Histories
from lightning_models.data.log import Catalogue, Log
from lightning_models.layers.counts import ItemCounts


class Pop[C: ModelConfig](Recommender[C]):
    def __init__(self, config: C, catalogue: Catalogue) -> None:
        super().__init__(config, catalogue)
        self.counts = ItemCounts(catalogue)

    def prepare(self, train: Log) -> None:
        self.counts.count(train)

    def score(self, histories: Histories, domain: int) -> Tensor:
        # Doubles keep counts exact, and the tiers that subclasses stack on top of them.
        return self.counts(domain).double().repeat(len(histories.item), 1)
