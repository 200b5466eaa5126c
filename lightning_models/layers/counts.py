"""Item popularity."""

import numpy as np
import torch
from torch import Tensor, nn

from lightning_models.data.log import Catalogue, Ints, Log


def accounts_with(entry: Ints, account: Ints, entries: int) -> Ints:
    """[entries] How many accounts have each, from every event's `entry` and `account`."""
    return np.bincount(np.unique(account * entries + entry) % max(1, entries), minlength=entries)


class ItemCounts(nn.Module):
    """How often training saw each item."""

    counts: Tensor

    def __init__(self, catalogue: Catalogue) -> None:
        super().__init__()
        self.catalogue, self.bounds = catalogue, catalogue.offsets
        self.register_buffer("counts", torch.zeros(sum(catalogue.sizes), dtype=torch.long))

    def count(self, train: Log) -> None:
        items = self.catalogue.global_items(train.domain, train.item)
        self.counts = torch.from_numpy(np.bincount(items, minlength=len(self.counts)))

    def forward(self, domain: int) -> Tensor:
        """[items in `domain`]"""
        return self.counts[self.bounds[domain] : self.bounds[domain + 1]]
