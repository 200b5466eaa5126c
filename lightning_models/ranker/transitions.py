"""Item-KNN whose similarity is how many accounts had two items within a few steps."""

import numpy as np
from pydantic import Field
from scipy.sparse import csr_array

from lightning_models.baselines.itemknn import ItemKNN, ItemKNNConfig
from lightning_models.data.log import Ints, Log
from lightning_models.layers.counts import accounts_with
from lightning_models.layers.sparse_rows import strongest


class TransitionsConfig(ItemKNNConfig):
    """With `cross_domain`, the earlier item is of another domain, and steps count those events."""

    neighbours: int = Field(500, ge=1)
    """How many of the commonest are kept."""
    steps: int = Field(1, ge=1)
    """How far apart the two events may be."""
    backwards: bool = False
    """Count the items that came before, or at the same time, and not those that followed."""
    repeats: bool | None = None
    """Count only the steps to an item that the sequence has had, or only those to a new one."""


class Transitions(ItemKNN):
    config: TransitionsConfig

    def prepare(self, train: Log) -> None:
        items = sum(self.catalogue.sizes)
        item = self.catalogue.global_items(train.domain, train.item)
        counts = np.ones(len(train), bool)
        if self.config.repeats is not None:
            counts[np.unique(train.sequence * items + item, return_index=True)[1]] = False
            counts = counts == self.config.repeats
        for target, table in self.similar.items():
            voter, voted = self._pairs(train, target, counts)
            size = self.catalogue.sizes[target]
            pairs, pair = np.unique(item[voter] * size + train.item[voted], return_inverse=True)
            accounts = accounts_with(pair, train.account[train.sequence[voted]], len(pairs))
            matrix = csr_array((accounts.astype(np.float32), np.divmod(pairs, size)), (items, size))
            table.keep(strongest(matrix, self.config.neighbours))

    def _pairs(self, train: Log, target: int, counts: np.ndarray) -> tuple[Ints, Ints]:
        """The offsets of the voting event and of the event in `target`, for every pair."""
        config, own = self.config, np.flatnonzero((train.domain == target) & counts)
        stream = np.flatnonzero((train.domain == target) != config.cross_domain)
        ends = own if config.backwards else train.cut[own]
        begin, end = np.searchsorted(stream, [train.first[own], ends])
        event, back = np.nonzero((end - begin)[:, None] > np.arange(config.steps))
        earlier, later = stream[end[event] - 1 - back], own[event]
        return (later, earlier) if config.backwards else (earlier, later)
