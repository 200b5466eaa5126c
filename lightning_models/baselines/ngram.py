"""What followed the same last few items in training."""

from collections.abc import Iterator

import numpy as np
import torch
from pydantic import Field
from torch import Tensor, nn

from lightning_models.base import ModelConfig
from lightning_models.baselines.pop import Pop
from lightning_models.data.histories import Histories
from lightning_models.data.log import Catalogue, Ints, Log
from lightning_models.layers.counts import accounts_with


class NGramConfig(ModelConfig):
    context: int = Field(3, ge=1, le=10)
    """How many of the domain's last items are looked up first."""


class Followers(nn.Module):
    """For one domain and context length: the contexts seen, and the items that followed each.

    A context's key is `shorter * items + oldest`, where `shorter` is the index, in the table one
    level down, of the context without its oldest item.
    """

    keys: Tensor
    """[contexts] Ascending."""
    bounds: Tensor
    """[contexts + 1] Each context's range of entries."""
    item: Tensor
    score: Tensor
    """[entries] Above every score of a shorter context."""
    accounts: Tensor | None
    """[entries] How many accounts had each, if the model counts those."""

    def __init__(self) -> None:
        super().__init__()
        for name in ("keys", "bounds", "item", "score"):
            self.register_buffer(name, torch.zeros(0, dtype=torch.long))
        self.register_buffer("accounts", None)

    def count(
        self, key: Ints, item: Ints, lower: Ints, items: int, floor: int, account: Ints | None
    ) -> tuple[Ints, Ints]:
        """Tabulate events. Equal counts are ordered by `lower`, their score one level down.

        Returns each event's context index and score.
        """
        keys, context = np.unique(key, return_inverse=True)
        entries, first, entry, counts = np.unique(
            context * items + item, return_index=True, return_inverse=True, return_counts=True
        )
        score = floor + 1 + np.unique(counts * (floor + 1) + lower[first], return_inverse=True)[1]
        bounds = np.searchsorted(entries, np.arange(len(keys) + 1) * items)
        self.keys, self.bounds, self.item, self.score = map(
            torch.from_numpy, (keys, bounds, entries % items, score)
        )
        if account is not None:
            self.accounts = torch.from_numpy(accounts_with(entry, account, len(entries))).int()
        return context, score[entry]


class NGram(Pop[NGramConfig]):
    Config = NGramConfig
    needs = frozenset({"order"})
    counts_accounts = False
    """Whether its tables also say how many accounts had each entry."""

    def __init__(self, config: NGramConfig, catalogue: Catalogue) -> None:
        super().__init__(config, catalogue)
        self.tables = [[Followers() for _ in range(config.context)] for _ in catalogue.domains]
        self.registered = nn.ModuleList(table for tables in self.tables for table in tables)

    def prepare(self, train: Log) -> None:
        super().prepare(train)
        for domain, items in enumerate(self.catalogue.sizes):
            own = np.flatnonzero(train.domain == domain)
            stream = train.item[own]
            # Each event's visible past is stream[begin:end].
            begin, end = np.searchsorted(own, [train.first[own], train.cut[own]])
            item, context = stream, np.zeros_like(stream)
            score, account = self.counts(domain).numpy()[stream], train.account[train.sequence[own]]
            for back, table in enumerate(self.tables[domain], start=1):
                floor, reach = int(score.max(initial=0)), end - back >= begin
                item, context, score, begin, end, account = (
                    values[reach] for values in (item, context, score, begin, end, account)
                )
                key = context * items + stream[end - back]
                by = account if self.counts_accounts else None
                context, score = table.count(key, item, score, items, floor, by)

    def score(self, histories: Histories, domain: int) -> Tensor:
        scores = super().score(histories, domain)
        for table, row, entry in self.matches(histories, domain):
            scores[row, table.item[entry]] = table.score[entry].double()
        return scores

    def matches(
        self, histories: Histories, domain: int
    ) -> Iterator[tuple[Followers, Tensor, Tensor]]:
        """Shortest context first: its table, and pairs of a history and an entry that fits it."""
        own = histories.domain == domain
        age = own.flip(1).cumsum(1).flip(1) * own  # [B, L]; 1 for the domain's newest event
        row = torch.arange(len(own), device=own.device)
        context = torch.zeros_like(row)
        for back, table in enumerate(self.tables[domain], start=1):
            if not len(table.keys):
                break
            at = age[row] == back
            key = context * self.catalogue.sizes[domain] + (histories.item[row] * at).sum(1)
            context = torch.searchsorted(table.keys, key).clamp_max(len(table.keys) - 1)
            found = at.any(1) & (table.keys[context] == key)
            row, context = row[found], context[found]
            start = table.bounds[context]
            length = table.bounds[context + 1] - start
            owner = torch.repeat_interleave(length)
            entry = torch.arange(len(owner), device=own.device)
            entry += (start - (length.cumsum(0) - length))[owner]
            yield table, row[owner], entry
