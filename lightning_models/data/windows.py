"""Next-item training targets, grouped so that one pass over a window serves all of its targets."""

from typing import Literal, NamedTuple, Protocol

import numpy as np
import torch
from torch import Tensor

from lightning_models.data.histories import Histories, pad_to
from lightning_models.data.log import Ints, Log, spans

MAX_TARGETS = 100
MIN_PADDED = 16


class Batch(NamedTuple):
    """B windows and, by domain, up to T targets in each. A domain with no target is absent."""

    histories: Histories
    cuts: dict[int, Tensor]
    """[B, T] How many of the window's events each target may see."""
    items: dict[int, Tensor]
    """[B, T] The targets; -1 in the padding."""

    def padded(self, windows: int, max_history: int, domains: int) -> "Batch":
        """To one of a few shapes, with every domain present and one T for all."""
        events = min(power_of_two(max(MIN_PADDED, self.histories.item.shape[1])), max_history)
        most = max(items.shape[1] for items in self.items.values())
        # A window has more than a target for each cut only where events share a time.
        targets = events + 1 if 1 < most <= events + 1 else power_of_two(most)
        none = self.histories.item[:, :0]
        cuts, items = (
            {d: pad_to(part.get(d, none), (windows, targets), padding) for d in range(domains)}
            for part, padding in ((self.cuts, 0), (self.items, -1))
        )
        return Batch(self.histories.padded(windows, events), cuts, items)


class Batches(Protocol):
    def __len__(self) -> int:
        """The number of windows."""

    def batch(self, windows: list[int]) -> Batch: ...


class Windows:
    """Stretches of the training sequences, at most `max_history` events long.

    With `targets="all"`, a longer sequence is covered by windows that overlap by half, so each
    target is trained on once and sees at least half of `max_history` events.
    """

    def __init__(self, log: Log, targets: Literal["all", "last"], max_history: int) -> None:
        log = log if targets == "all" else log.as_given
        target = np.arange(len(log)) if targets == "all" else log.finals()
        stride = max(1, max_history // 2) if targets == "all" else 1
        excess = np.maximum(log.known[target] - max_history, 0)
        start = log.first[target] + -(-excess // stride) * stride
        order = np.argsort(start, kind="stable")
        self.log = log
        self.target = target[order]
        self.target_cut = log.cut[self.target]
        start = start[order]
        # Thousands of events with one time share a history, and would all fall in one window.
        place = np.arange(len(start)) - np.searchsorted(start, start)
        first_target = np.flatnonzero(place % max(MAX_TARGETS, 2 * max_history) == 0)
        self.start = start[first_target]
        self.stop = np.maximum.reduceat(self.target_cut, first_target)
        self.target_bounds = np.append(first_target, len(target))

    def __len__(self) -> int:
        return len(self.start)

    def batch(self, windows: list[int]) -> Batch:
        log, chosen = self.log, np.array(windows)
        start = self.start[chosen]
        rows, index = spans(self.target_bounds[chosen], self.target_bounds[chosen + 1])
        target, cut = self.target[index], self.target_cut[index] - start[rows]
        histories = Histories.gather(log, log.sequence[start], start, self.stop[chosen])
        targets = by_domain(len(chosen), rows, cut, log.domain[target], log.item[target])
        return Batch(histories, *targets)


def by_domain(
    windows: int, rows: Ints, cut: Ints, domains: Ints, item: Ints
) -> tuple[dict[int, Tensor], dict[int, Tensor]]:
    """A batch's `cuts` and `items`, from its targets in the order of their `rows`."""
    cuts, items = {}, {}
    for domain in np.unique(domains).tolist():
        own = domains == domain
        row = rows[own]
        column = np.arange(len(row)) - np.searchsorted(row, row)
        padded = np.zeros((2, windows, column.max() + 1), np.int64)
        padded[1] = -1
        padded[:, row, column] = cut[own], item[own]
        cuts[domain], items[domain] = torch.from_numpy(padded)
    return cuts, items


def power_of_two(least: int) -> int:
    return 1 << (least - 1).bit_length()
