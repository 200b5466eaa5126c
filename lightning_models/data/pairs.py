"""Training batches for order-free models: rated items, each with sampled unrated ones."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

import numpy as np
import torch
from torch import Tensor

from lightning_models.data.item_sets import Bags, Ratings, domain_items
from lightning_models.data.log import Ints

RUN = 16
"""An account's positives come in runs of up to this many, which share one reading of its bag."""
REDRAWS = 20

Sources = Literal["none", "of the target's users", "all"]


class Pairs(NamedTuple):
    """Q positives for one target domain, with n negatives each."""

    target: int
    bags: Bags
    entry: Tensor
    """[Q] The positive, as an entry of `bags`. Features must leave it out."""
    candidates: Tensor
    """[Q, 1 + n] Global item numbers: the positive, then the negatives."""
    latest: Tensor | None = None
    """[Q, domains] For sequential models: each domain's last item before the positive, or -1."""


class PairSampler:
    """Iterating gives one epoch, shuffled by torch's global generator."""

    def __init__(
        self,
        ratings: Ratings,
        positives: dict[int, Ints],
        batch_size: int,
        negatives: int,
        from_own_domain: bool,
    ) -> None:
        """`positives` are entries of the matrix, by target domain.

        Negatives come from the target domain, or else from each positive's own.
        """
        self.ratings, self.positives = ratings, positives
        self.batch_size, self.negatives = batch_size, negatives
        self.from_own_domain = from_own_domain
        self.accounts = ratings.accounts

    def __len__(self) -> int:
        return sum(-(-len(entries) // self.batch_size) for entries in self.positives.values())

    def __iter__(self) -> Iterator[Pairs]:
        rng = np.random.default_rng(int(torch.randint(2**62, ())))
        batches = [
            (target, order[at : at + self.batch_size])
            for target, entries in self.positives.items()
            for order in [self._shuffled(entries, rng)]
            for at in range(0, len(order), self.batch_size)
        ]
        for index in rng.permutation(len(batches)):
            target, entries = batches[index]
            yield self._batch(target, entries, rng)

    def _shuffled(self, entries: Ints, rng: np.random.Generator) -> Ints:
        entries = rng.permutation(entries)
        entries = entries[self.accounts[entries].argsort(kind="stable")]
        account = self.accounts[entries]
        starts_run = (np.arange(len(entries)) - np.searchsorted(account, account)) % RUN == 0
        turn = rng.permutation(starts_run.sum())[starts_run.cumsum() - 1]
        return entries[turn.argsort(kind="stable")]

    def _batch(self, target: int, entries: Ints, rng: np.random.Generator) -> Pairs:
        catalogue = self.ratings.catalogue
        bags, bag_entries = self.ratings.bags(np.unique(self.accounts[entries]))
        entry = np.searchsorted(bag_entries, entries)
        owner, item = bags.owner.numpy(), bags.item.numpy()
        domain = np.full(len(entry), target)
        if self.from_own_domain:
            domain = np.searchsorted(catalogue.offsets, item[entry], side="right") - 1
        first, stop = (
            np.repeat(catalogue.offsets[d], self.negatives) for d in (domain, domain + 1)
        )
        items = sum(catalogue.sizes)
        rated, base = owner * items + item, np.repeat(owner[entry] * items, self.negatives)
        drawn, redraw = np.empty(len(base), np.int64), np.arange(len(base))
        for _ in range(REDRAWS):
            drawn[redraw] = rng.integers(first[redraw], stop[redraw])
            key = base[redraw] + drawn[redraw]
            redraw = redraw[rated[np.searchsorted(rated, key).clip(max=len(rated) - 1)] == key]
            if not len(redraw):
                break
        candidates = np.column_stack([item[entry], drawn.reshape(len(entry), -1)])
        return Pairs(target, bags, torch.from_numpy(entry), torch.from_numpy(candidates))


def positives(ratings: Ratings, target: int, sources: Sources) -> Ints:
    """The entries to train on: the target domain's, and some of the others'."""
    items, item = domain_items(ratings.catalogue, target), ratings.matrix.indices
    chosen = ((item >= items.start) & (item < items.stop)) | (sources == "all")
    if sources == "of the target's users":
        accounts = ratings.accounts
        chosen = np.isin(accounts, accounts[chosen])
    return np.flatnonzero(chosen)
