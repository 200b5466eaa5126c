"""Item-KNN: items that share training sequences with those in the history."""

import numpy as np
import torch
from pydantic import Field
from scipy.sparse import csr_array
from torch import Tensor, nn

from lightning_models.baselines.neighbours import NeighbourConfig, Neighbours
from lightning_models.data.histories import Histories
from lightning_models.data.item_sets import domain_items
from lightning_models.data.log import Catalogue, Log
from lightning_models.layers.sparse_rows import (
    SparseRows,
    counted,
    product_blocks,
    stacked,
    strongest,
)


class ItemKNNConfig(NeighbourConfig):
    shrinkage: float = Field(20.0, ge=0)
    """Added to the similarity's denominator, so that two rare items do not look alike by chance."""
    decay: float = Field(0.8, ge=0, le=1)
    """An event's weight against the next one's. 0 uses only the newest. Unused without order."""
    cross_domain: bool = False
    """Whether the history's items in other domains vote too."""
    itself: bool = False
    """Whether an item is its own neighbour, which favours repeats."""


class ItemKNN(Neighbours[ItemKNNConfig]):
    Config = ItemKNNConfig

    def __init__(self, config: ItemKNNConfig, catalogue: Catalogue) -> None:
        super().__init__(config, catalogue)
        self.similar = {target: SparseRows() for target in catalogue.targets}
        """By target: all items by the target's items."""
        self.registered = nn.ModuleList(self.similar.values())

    def prepare(self, train: Log) -> None:
        super().prepare(train)
        config, catalogue = self.config, self.catalogue
        item = catalogue.global_items(train.domain, train.item)
        shape = (sum(catalogue.sizes), len(train.account))
        holders = counted(item, train.sequence, shape).sign()
        root = np.sqrt(np.diff(holders.indptr))
        for target, table in self.similar.items():
            items, blocks = domain_items(catalogue, target), []
            voting = (train.domain == target) | config.cross_domain
            voters = counted(item[voting], train.sequence[voting], shape).sign()
            for first, block in product_blocks(voters, holders[items.start : items.stop].T.tocsr()):
                row = first + np.repeat(np.arange(block.shape[0]), np.diff(block.indptr))
                column = items.start + block.indices
                block.data /= root[row] * root[column] + config.shrinkage
                block.data *= (row != column) | config.itself
                blocks.append(strongest(block, config.neighbours))
                self.workshop.alive()
            table.keep(stacked(blocks))

    def votes(self, histories: Histories, domain: int) -> csr_array:
        voting = histories.domain >= 0 if self.config.cross_domain else histories.domain == domain
        history = self.faded(histories, voting, self.config.decay)
        return history @ self.similar[domain].matrix(self.catalogue.sizes[domain])

    def faded(self, histories: Histories, voting: Tensor, decay: float) -> csr_array:
        """[B, all items] The `voting` [B, L] events, each `decay` times the next one's weight."""
        newer = (voting.sum(1, keepdim=True) - voting.cumsum(1))[voting]
        weight = torch.pow(decay if self.catalogue.max_history else 1.0, newer).numpy()
        shape = (len(voting), sum(self.catalogue.sizes))
        return csr_array((weight, self.events(histories, voting)), shape)
