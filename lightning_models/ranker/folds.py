"""Training cases, each with the events that its features may be made from.

They stand to those events as real cases stand to the training data. Otherwise a case's own target
would be in the counts, and the trees would learn that a count of one is the answer.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch

from lightning_models.data.histories import Histories
from lightning_models.data.log import Catalogue, Ints, Log

STRETCH = 1 / 8
"""The events of a fold by time, to those before it: as validation is to training under `time`."""
MOST_STRETCHES = 4
BATCH_SCORES, BATCH_EVENTS = 1 << 20, 1 << 13


class Cases(NamedTuple):
    log: Log
    targets: Ints
    """Offsets in `log`."""
    typical: bool = True
    """Whether they were chosen as the real cases are."""

    @property
    def accounts(self) -> Ints:
        return self.log.account[self.log.sequence[self.targets]]

    def batches(self, catalogue: Catalogue) -> Iterator[tuple[int, Histories, "Cases"]]:
        """A domain, the histories of some of its cases, and those cases."""
        log = self.log
        for domain in catalogue.targets:
            target = self.targets[log.domain[self.targets] == domain]
            sequence = log.sequence[target]
            start, cut = log.bounds[sequence], log.bounds[sequence + 1]
            if catalogue.max_history:
                cut = start + log.known[target]
                start = np.maximum(start, cut - catalogue.max_history)
            waiting = np.argsort(start - cut, kind="stable")
            while len(waiting):
                longest = max(1, cut[waiting[0]] - start[waiting[0]])
                count = min(BATCH_SCORES // catalogue.sizes[domain], BATCH_EVENTS // longest)
                at, waiting = np.split(waiting, [max(1, count)])
                histories = Histories.gather(log, sequence[at], start[at], cut[at])
                if not catalogue.max_history:  # A history is all of the account's other items.
                    place = torch.from_numpy(target[at] - start[at])[:, None]
                    histories = histories.keeping(torch.arange(longest) != place)
                yield domain, histories, self._replace(targets=target[at])


class Fold(NamedTuple):
    counted: Log
    """All that the cases' features may know, beside their own histories."""
    cases: list[Cases]


def folds(train: Log, catalogue: Catalogue, count: int, cases: int, seed: int) -> Iterator[Fold]:
    """Up to `count` folds, with at most about `cases` cases in all."""
    rng = np.random.default_rng(seed)
    if train.asked == "later":
        return _by_time(train, min(count, MOST_STRETCHES), cases, rng)
    group = rng.permutation(catalogue.accounts) % count
    return _by_account(train, group, _choose(train, catalogue, cases, rng))


def _by_account(train: Log, group: Ints, chosen: list[Cases]) -> Iterator[Fold]:
    for own in np.unique(group):
        counted = train.take(np.flatnonzero(group[train.account] != own))
        parts = [c._replace(targets=c.targets[group[c.accounts] == own]) for c in chosen]
        if len(counted) and any(len(part.targets) for part in parts):
            yield Fold(counted, parts)


def _by_time(train: Log, count: int, cases: int, rng: np.random.Generator) -> Iterator[Fold]:
    """The latest stretches of the clock, each with all that came before it."""
    assert train.time is not None
    time, end = train.time, np.inf
    for nth in range(1, count + 1):
        start = np.quantile(time, (1 + STRETCH) ** -nth, method="higher")
        lengths = np.bincount(train.sequence[time < start], minlength=len(train.account))
        targets = _sample(np.flatnonzero((time >= start) & (time < end)), -(-cases // count), rng)
        if lengths.any() and len(targets):
            earlier = train.take(np.flatnonzero(lengths), lengths[lengths > 0])
            yield Fold(earlier, [Cases(train, targets)])
        end = start


def _choose(train: Log, catalogue: Catalogue, count: int, rng: np.random.Generator) -> list[Cases]:
    """Where only finals are asked for, other events teach less. They fill up to half of `count`."""
    asked = np.isin(train.domain, catalogue.targets)
    if train.rating is not None and not catalogue.max_history:  # Only those are relevant.
        total = np.bincount(train.sequence, train.rating)[train.sequence]
        asked &= train.rating >= total / np.diff(train.bounds)[train.sequence] - 1e-6
    if train.asked != "finals":
        return [Cases(train, _sample(np.flatnonzero(asked), count, rng))]
    finals = Cases(train.as_given, _sample(train.as_given.finals(), count, rng))
    asked[train.finals()] = False
    others = _sample(np.flatnonzero(asked), max(0, count // 2 - len(finals.targets)), rng)
    return [finals, Cases(train, others, typical=False)]


def _sample(targets: Ints, count: int, rng: np.random.Generator) -> Ints:
    return np.sort(rng.permutation(targets)[:count])
