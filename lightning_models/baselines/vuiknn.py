"""VUI-KNN (Wang et al., 2014): user-KNN over the members that an account's hours suggest.

An account's events in one period of the day are a *virtual user*. Virtual users of one account
with similar items merge into a *latent user*. A case does not know its target's time, so it
speaks for the latent user of its newest event.
"""

import numpy as np
from pydantic import Field
from scipy.sparse import csr_array, diags_array
from scipy.sparse.csgraph import connected_components
from torch import nn

from lightning_models.baselines.neighbours import NeighbourConfig, Neighbours
from lightning_models.data.histories import Histories
from lightning_models.data.item_sets import domain_items
from lightning_models.data.log import Catalogue, Ints, Log
from lightning_models.layers.sparse_rows import (
    SparseRows,
    counted,
    product_blocks,
    stacked,
    strongest,
)

DAY = 86_400


class VUIKNNConfig(NeighbourConfig):
    neighbours: int = Field(100, ge=1)
    """How many of the most similar latent users vote."""
    periods: int = Field(8, ge=1, le=48)
    """Equal parts of the day, from midnight UTC."""
    merge_from: float = Field(0.2, gt=0, le=1)
    """The cosine from which two virtual users of an account merge."""


class VUIKNN(Neighbours[VUIKNNConfig]):
    Config = VUIKNNConfig
    needs = frozenset({"order", "time of day"})

    def __init__(self, config: VUIKNNConfig, catalogue: Catalogue) -> None:
        super().__init__(config, catalogue)
        self.holders = SparseRows()
        """Items by latent users; each user's column has unit length."""
        self.held = {target: SparseRows() for target in catalogue.targets}
        """By target: latent users by its items; 1 where the user had the item."""
        self.registered = nn.ModuleList(self.held.values())

    def prepare(self, train: Log) -> None:
        super().prepare(train)
        assert train.time is not None
        item = self.catalogue.global_items(train.domain, train.item)
        user = self.latent_users(train.account[train.sequence], item, train.time)
        counts = counted(user, item, (int(user.max()) + 1, sum(self.catalogue.sizes)))
        self.holders.keep(_unit_rows(counts).T.tocsr())
        for target, table in self.held.items():
            items = domain_items(self.catalogue, target)
            table.keep(counts[:, items.start : items.stop].sign())

    def latent_users(self, account: Ints, item: Ints, time: np.ndarray) -> Ints:
        """Each event's latent user, numbered from 0."""
        periods = self.config.periods
        period = (time % DAY * periods // DAY).astype(np.int64)
        users, virtual = np.unique(account * periods + period, return_inverse=True)
        # A column per account and item keeps different accounts' users at cosine 0.
        columns, column = np.unique(account * sum(self.catalogue.sizes) + item, return_inverse=True)
        vectors = _unit_rows(counted(virtual, column, (len(users), len(columns))))
        alike = vectors @ vectors.T >= self.config.merge_from * (1 - 1e-6)
        return connected_components(alike, directed=False)[1][virtual].astype(np.int64)

    def votes(self, histories: Histories, domain: int) -> csr_array:
        assert histories.time is not None
        real, held = histories.domain >= 0, self.held[domain].matrix(self.catalogue.sizes[domain])
        case, item = self.events(histories, real)
        if len(case):
            user = self.latent_users(case, item, histories.time[real].numpy())
            active = user == user[np.searchsorted(case, case, side="right") - 1]
            case, item = case[active], item[active]
        query = _unit_rows(counted(case, item, (len(real), sum(self.catalogue.sizes))))
        blocks = product_blocks(query, self.holders.matrix(held.shape[0]))
        return stacked([strongest(block, self.config.neighbours) for _, block in blocks]) @ held


def _unit_rows(counts: csr_array) -> csr_array:
    length = np.sqrt(counts.power(2).sum(axis=1))
    return csr_array(diags_array(1 / np.maximum(length, 1)) @ counts)
