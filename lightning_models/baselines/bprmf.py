"""BPR-MF (Rendle et al., 2009), with a case as the mean of its items' factors."""

from torch import Tensor

from lightning_models.baselines.fm import FMConfig, FMRanker
from lightning_models.data.item_sets import Bags
from lightning_models.data.log import Catalogue
from lightning_models.layers.fields import mean
from lightning_models.per_target import PerTargetRecommender


class BPRMFRanker(FMRanker):
    def __init__(self, config: FMConfig, catalogue: Catalogue, target: int) -> None:
        super().__init__(config, catalogue, target)
        del self.account

    def context(self, bags: Bags, entry: Tensor | None) -> Tensor:
        return mean(bags, entry, self.item, bags.within(self.items), self.items.start)[:, 1:]


class BPRMF(PerTargetRecommender[FMConfig]):
    Config = FMConfig
    ranker = BPRMFRanker
