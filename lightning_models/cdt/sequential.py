"""Sequential CDT: the latest item of every domain is a feature too.

In Eq. 3 these stand beside the account, so each adds `‖v_l + v'_l - v_i‖²` to ŷ: a translation
from that item to the next. A domain with no event yet has a feature that says so.
"""

from collections.abc import Iterator
from typing import cast

import numpy as np
import torch
from torch import Tensor

from lightning_models.cdt.model import CDTConfig, CDTRanker
from lightning_models.data.histories import Histories
from lightning_models.data.item_sets import Bags, Ratings
from lightning_models.data.log import Catalogue, Log
from lightning_models.data.pairs import Pairs, PairSampler
from lightning_models.layers.fields import table
from lightning_models.per_target import PerTargetRecommender, sampler


class SequentialRanker(CDTRanker):
    def __init__(self, config: CDTConfig, catalogue: Catalogue, target: int) -> None:
        super().__init__(config, catalogue, target)
        self.read = sorted([target, *self.sources])
        self.origins = 1 + len(self.read)
        self.latest = table(sum(catalogue.sizes) + len(self.read), self.width)

    def origin(self, bags: Bags, entry: Tensor | None, latest: Tensor) -> Tensor:
        """The account's row plus those of `latest` [Q, domains]."""
        latest = latest[:, self.read]
        none = sum(self.catalogue.sizes) + torch.arange(len(self.read), device=latest.device)
        return self.account(bags, entry) + self.latest(latest.where(latest >= 0, none)).sum(1)

    def loss(self, pairs: Pairs) -> Tensor:
        assert pairs.latest is not None
        return self.loss_from(self.origin(pairs.bags, pairs.entry, pairs.latest), pairs)


class InContext:
    """CDT's batches, with what came before each positive: before one of its events, if several."""

    def __init__(
        self, pairs: PairSampler, log: Log, catalogue: Catalogue, max_history: int
    ) -> None:
        self.pairs, self.items = pairs, sum(catalogue.sizes)
        item = catalogue.global_items(log.domain, log.item)
        key, cut = log.account[log.sequence] * self.items + item, log.cut
        start, order = np.maximum(log.first, cut - max_history), key.argsort(kind="stable")
        columns = []
        for domain in range(len(catalogue.sizes)):
            marked = np.where(log.domain == domain, np.arange(len(log)), -1)
            offset = np.append(-1, np.maximum.accumulate(marked))[cut]
            columns.append(np.where(offset >= start, item[offset], -1)[order])
        self.key, self.latest = key[order], np.column_stack(columns)

    def __len__(self) -> int:
        return len(self.pairs)

    def __iter__(self) -> Iterator[Pairs]:
        rng = np.random.default_rng(int(torch.randint(2**62, ())))
        for pairs in self.pairs:
            account = pairs.bags.account[pairs.bags.owner[pairs.entry]]
            key = (account * self.items + pairs.candidates[:, 0]).numpy()
            event = rng.integers(self.key.searchsorted(key), self.key.searchsorted(key, "right"))
            yield pairs._replace(latest=torch.from_numpy(self.latest[event]))


class SequentialCDT(PerTargetRecommender[CDTConfig]):
    Config = CDTConfig
    ranker = SequentialRanker
    needs = frozenset({"order"})

    def batches(self, train: Log, max_history: int) -> InContext:
        pairs = sampler(Ratings.of(train, self.catalogue), self.rankers, self.config)
        return InContext(pairs, train, self.catalogue, max_history)

    def score(self, histories: Histories, domain: int) -> Tensor:
        ranker, bags = (
            cast(SequentialRanker, self.rankers[domain]),
            Bags.of(histories, self.catalogue),
        )
        domains = torch.arange(len(self.catalogue.domains), device=self.device)
        own = histories.domain[..., None] == domains
        latest = histories.global_items(self.catalogue).gather(1, own.cumsum(1).argmax(1))
        return ranker.score_from(ranker.origin(bags, None, latest.where(own.any(1), -1)), bags)
