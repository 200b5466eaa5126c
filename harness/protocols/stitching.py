"""From lines that are sliding windows of an account's log back to that log, each event once.

    V1 E1 V2 E2 | E3 V3          A line's last event in each domain is moved to its end, so
    V2 E2 V3 E3 V4 | E4 V5       the first line does not say whether E3 or V3 came first.
    V1 E1 V2 E2 V3 E3 V4 | E4 V5     The second does. No line says it of E4 and V5.

An event whose place stays open is laid out as late as it can be, and sees only what is certain
to precede it.
"""

import numpy as np
import pandas as pd

from harness.protocols.overlaps import Streams, place_lines
from lightning_models.data.log import Ints, Log


def stitch(lines: Log, account: np.ndarray) -> tuple[Log, Ints]:
    """The logs, and for each of their events an offset in `lines` that holds it.

    `account` has each line's account id. Lines that do not clearly overlap stay apart, as do all
    of a group whose lines contradict each other.
    """
    streams = Streams.of(lines)
    group, place = place_lines(lines, streams, pd.factorize(account)[0])
    overlay = _Overlay(lines, streams, group, place)
    if (apart := overlay.contradicted()).any():
        group = np.where(apart, np.arange(len(group)), group)
        overlay = _Overlay(lines, streams, group, place)
    return overlay.laid_out()


class _Overlay:
    """Each group's lines on top of each other, as two streams of *slots*.

    A slot is an event, but for each stream's last, which stands for all that comes later.
    """

    def __init__(self, lines: Log, streams: Streams, group: Ints, place: Ints) -> None:
        self.lines, self.offset = lines, streams.offset
        self.log_of_line = number = pd.factorize(group)[0]
        start = (place - pd.DataFrame(place).groupby(number).transform("min").to_numpy()).ravel()
        stop, own = start + np.diff(streams.bounds), np.arange(len(start))
        into = 2 * number[own // 2] + own % 2
        sizes = pd.Series(stop).groupby(into).max().to_numpy() + 1
        self.base = np.append(0, sizes.cumsum())
        self.stream = np.repeat(np.arange(len(sizes)), sizes)
        self.index = np.arange(len(self.stream)) - self.base[self.stream]
        self.slot = (self.base[into] + start)[streams.stream] + streams.nth
        self.source = np.full(len(self.stream), -1)
        self.source[self.slot] = streams.offset

        after = np.zeros(len(self.stream), np.int64)
        np.maximum.at(after, self.slot, start[streams.stream ^ 1] + streams.after)
        np.maximum.at(after, self.base[into] + stop, stop[own ^ 1])
        self.after = self._rising(after)
        """How many events of the other stream are known to precede each slot."""
        span = len(self.stream)
        first_later = np.searchsorted(
            self.stream * span + self.after, (self.stream ^ 1) * span + self.index, side="right"
        )
        self.at_most = np.minimum(
            first_later - self.base[self.stream ^ 1], sizes[self.stream ^ 1] - 1
        )
        """How many may."""

    def contradicted(self) -> np.ndarray:
        """For each line, whether its group differs on an item, or on which came first."""
        item = self.lines.item
        wrong = (self.after > self.at_most) & (self.source >= 0)
        wrong[self.slot[item[self.source[self.slot]] != item[self.offset]]] = True
        return np.isin(self.log_of_line, self.stream[wrong] // 2)

    def laid_out(self) -> tuple[Log, Ints]:
        lines, stream = self.lines, self.stream
        settled = np.zeros(len(stream), bool)
        settled[self.slot[lines.cut[self.offset] == self.offset]] = True
        rank = self.index + self._rising(np.where(settled, self.after, self.at_most))
        slots = np.flatnonzero(self.source >= 0)
        slots = slots[np.lexsort([-stream[slots], rank[slots], stream[slots] // 2])]
        log, source = stream[slots] // 2, self.source[slots]
        bounds = np.searchsorted(log, np.arange(log[-1] + 2))
        place = np.full(len(stream), len(slots))
        place[slots] = np.arange(len(slots))
        first_unknown = place[self.base[stream[slots] ^ 1] + self.after[slots]]
        stitched = Log(
            bounds=bounds,
            account=lines.account[lines.sequence[source[bounds[:-1]]]],
            item=lines.item[source],
            domain=lines.domain[source],
            known=np.minimum(place[slots], first_unknown) - bounds[log],
            lines=lines,
        )
        return stitched, source

    def _rising(self, counts: Ints) -> Ints:
        """The running maximum within each stream."""
        lift = self.stream * len(self.stream)
        return np.maximum.accumulate(counts + lift) - lift
