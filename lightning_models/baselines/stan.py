"""STAN (Garg et al., 2019): the training sequences most like a history vote for their items."""

import numpy as np
from pydantic import Field
from scipy.sparse import csr_array

from lightning_models.baselines.neighbours import NeighbourConfig, Neighbours
from lightning_models.data.histories import Histories
from lightning_models.data.item_sets import domain_items
from lightning_models.data.log import Catalogue, Log, last_of_each, spans
from lightning_models.layers.sparse_rows import SparseRows, product_blocks, stacked, strongest

MAX_AGE = 500
"""Older events do not count, so that 4 to the power of an age is a finite double."""


class STANConfig(NeighbourConfig):
    recency: float = Field(4.0, gt=0)
    """λ₁. A history's item weighs exp(-events since / λ₁)."""
    nearness: float = Field(4.0, gt=0)
    """λ₂. A neighbour's item weighs exp(-its distance from the latest shared item / λ₂)."""
    cross_domain: bool = True
    """Whether the history's items in other domains count too."""


class STAN(Neighbours[STANConfig]):
    """An item that is in a history or a neighbour several times counts at its last place."""

    Config = STANConfig
    needs = frozenset({"order"})

    def __init__(self, config: STANConfig, catalogue: Catalogue) -> None:
        super().__init__(config, catalogue)
        self.places, self.holders = SparseRows(), SparseRows()
        """Sequences by items: the item's place, from 1. Items by sequences: 1 / √(its items)."""

    def prepare(self, train: Log) -> None:
        super().prepare(train)
        item = self.catalogue.global_items(train.domain, train.item)
        last = last_of_each(train.sequence, item)
        shape = len(train.account), sum(self.catalogue.sizes)
        places = csr_array(
            ((last - train.first[last] + 1.0), (train.sequence[last], item[last])), shape
        )
        self.places.keep(places)
        lengths = np.diff(places.indptr)
        places.data = np.repeat(np.maximum(lengths, 1) ** -0.5, lengths)
        self.holders.keep(csr_array(places.T))

    def votes(self, histories: Histories, domain: int) -> csr_array:
        config, items = self.config, domain_items(self.catalogue, domain)
        places = self.places.matrix(sum(self.catalogue.sizes))
        read = histories.domain >= 0 if config.cross_domain else histories.domain == domain
        ages = read.sum(1, keepdim=True) - read.cumsum(1)
        read &= ages < MAX_AGE
        (row, item), age = self.events(histories, read), ages[read].numpy()
        by_age = np.zeros((len(read), min(MAX_AGE, read.shape[1])), np.int64)
        by_age[row, age] = item
        last = last_of_each(row, item)
        row, item, age = row[last], item[last], age[last]
        # One product gives the similarity, and in its imaginary part the latest shared item's age.
        weight = np.exp(-age / config.recency) / np.bincount(row)[row] ** 0.5 + 1j * 4.0**-age
        history = csr_array((weight, (row, item)), (len(read), places.shape[1]))
        own, blocks = places[:, items.start : items.stop], []
        for first, both in product_blocks(history, self.holders.matrix(places.shape[0])):
            similar = csr_array((both.data.real, both.indices, both.indptr), both.shape, copy=True)
            near = both.multiply(strongest(similar, config.neighbours).sign()).tocoo()
            row, neighbour = near.coords
            shared = near.data.imag * np.diff(places.indptr)[neighbour] ** 0.5
            latest = by_age[first + row, np.ceil(-np.log2(shared) / 2 - 0.1).astype(int)]
            anchor = places[neighbour, latest] if len(row) else latest
            pair, entry = spans(own.indptr[neighbour], own.indptr[neighbour + 1])
            vote = near.data.real[pair] * np.exp(
                -abs(own.data[entry] - anchor[pair]) / config.nearness
            )
            shape = both.shape[0], len(items)
            cell = row[pair].astype(np.int64) * shape[1] + own.indices[entry]
            blocks.append(csr_array(np.bincount(cell, vote, shape[0] * shape[1]).reshape(shape)))
        return stacked(blocks)
