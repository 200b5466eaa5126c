"""Replay the case's own items, newest first, then the popular ones."""

from torch import Tensor

from lightning_models.base import ModelConfig
from lightning_models.baselines.pop import Pop
from lightning_models.data.histories import Histories


class HistoryConfig(ModelConfig):
    skip_last: bool = True
    """Leave the domain's newest item out of the replay, as logs often merge immediate repeats."""


class History(Pop[HistoryConfig]):
    Config = HistoryConfig
    needs = frozenset({"order"})

    def score(self, histories: Histories, domain: int) -> Tensor:
        scores = super().score(histories, domain)
        own = histories.domain == domain
        item, recency = histories.item * own, own.cumsum(1) * own  # [B, L]; 0 outside the domain
        if self.config.skip_last:
            own = own & (item != item.gather(1, recency.argmax(1, keepdim=True)))
        replayed = (self.counts(domain).max() + recency) * own
        return scores.scatter_reduce_(1, item, replayed.double(), "amax")
