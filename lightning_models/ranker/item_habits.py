"""How accounts treat each item: how many have it, come back to it, and how they rate it."""

import numpy as np
import torch
from torch import Tensor, nn

from lightning_models.data.log import MIN_REPEAT_SHARE, Catalogue, Log, last_of_each

HABITS = ("accounts", "events each", "returners", "returns", "bounces", "opens", "rating")
PRIOR = 3
"""A rate is drawn towards its mean over the items, as if by this many more accounts."""


class ItemHabits(nn.Module):
    values: Tensor
    """[all items, HABITS]"""
    repeats: Tensor
    """[domains] Whether enough events are repeats for a history's items to be worth proposing."""

    def __init__(self, catalogue: Catalogue) -> None:
        super().__init__()
        self.catalogue = catalogue
        self.register_buffer("values", torch.zeros(sum(catalogue.sizes), len(HABITS)))
        self.register_buffer("repeats", torch.zeros(len(catalogue.sizes), dtype=torch.bool))

    def count(self, train: Log) -> None:
        for domain, size in enumerate(self.catalogue.sizes):
            if len(own := np.flatnonzero(train.domain == domain)):
                self(domain)[:], self.repeats[domain] = _habits(train, own, size)

    def forward(self, domain: int) -> Tensor:
        """[items in `domain`, HABITS]"""
        return self.values[slice(*self.catalogue.offsets[domain : domain + 2])]


def _habits(train: Log, own: np.ndarray, size: int) -> tuple[Tensor, bool]:
    """From the offsets of one domain's events."""
    item, sequence = train.item[own], train.sequence[own]
    pairs, pair, times = np.unique(
        train.account[sequence] * size + item, return_inverse=True, return_counts=True
    )
    accounts = np.bincount(pairs % size, minlength=size)

    def rate(of_event: np.ndarray) -> np.ndarray:
        """The mean over an item's accounts of the mean over their events of it."""
        total = np.bincount(item, of_event / times[pair], size)
        return (total + PRIOR * total.sum() / len(pairs)) / (accounts + PRIOR)

    key = sequence * size + item
    returns = np.ones(len(own), bool)
    returns[last_of_each(sequence, item)] = False
    bounces = key == np.append(key, [-1, -1])[2:]
    opens = np.diff(sequence, prepend=-1) != 0
    rating = np.zeros(len(own)) if train.rating is None else train.rating[own]
    rates = map(rate, (np.log(times[pair]), times[pair] > 1, returns, bounces, opens, rating))
    values = torch.from_numpy(np.stack([accounts, *rates], 1))
    return values, bool(returns.mean() >= MIN_REPEAT_SHARE)
