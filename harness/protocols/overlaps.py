"""Which lines of an account are overlapping windows of one log, and where in it each one lies.

There are two domains. A line gives each domain's own order in full, but may leave open how the
two interleave. So a place in a log is a pair: the events before it in each domain.
"""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd

from lightning_models.data.log import Ints, Log

MIN_SHARED = 8
"""Events that two lines must share. A shorter run may well have been watched twice."""
NEAREST = 8
"""A line is compared with at most this many others for each domain."""

Place = tuple[int, int]


class Streams(NamedTuple):
    """A log's events by line, then domain, then order. Stream `2 * line + domain` is one run."""

    offset: Ints
    """Where each event is in the log."""
    stream: Ints
    nth: Ints
    """Its place in its stream."""
    after: Ints
    """How many events of the line's other stream are known to precede it."""
    bounds: Ints

    @classmethod
    def of(cls, log: Log) -> "Streams":
        stream = 2 * log.sequence + log.domain
        offset = stream.argsort(kind="stable")
        bounds = np.searchsorted(stream[offset], np.arange(2 * len(log.account) + 1))
        second = np.append(0, log.domain.cumsum())
        in_second = second[log.cut] - second[log.first]
        after = np.where(log.domain == 0, in_second, log.known - in_second)
        stream = stream[offset]
        return cls(offset, stream, np.arange(len(log)) - bounds[stream], after[offset], bounds)


class _Line(NamedTuple):
    items: tuple[list[int], list[int]]
    after: tuple[list[int], list[int]]


def place_lines(log: Log, streams: Streams, account: Ints) -> tuple[Ints, Ints]:
    """For each line, the line that stands for its group, and its place [2] from that one's start.

    Two lines are joined if there is just one way to lay them over each other so that they share
    `MIN_SHARED` events and agree on all that they both know.
    """
    items, after = log.item[streams.offset].tolist(), streams.after.tolist()
    bounds = streams.bounds.tolist()
    parent, shift = list(range(len(account))), [(0, 0)] * len(account)
    size = [1] * len(account)

    def line(number: int) -> _Line:
        a, b, c = bounds[2 * number : 2 * number + 3]
        return _Line((items[a:b], items[b:c]), (after[a:b], after[b:c]))

    def root(number: int) -> tuple[int, Place]:
        x = y = 0
        while parent[number] != number:
            x, y, number = x + shift[number][0], y + shift[number][1], parent[number]
        return number, (x, y)

    for one, other in _candidates(log, streams, account):
        (top, at), (other_top, other_at) = root(one), root(other)
        if top == other_top:
            continue
        a, b = line(one), line(other)
        ways = {*_ways(a, b), *((-x, -y) for x, y in _ways(b, a))}
        if len(ways) == 1:
            x, y = (at[d] + way[d] - other_at[d] for way in ways for d in (0, 1))
            if size[top] < size[other_top]:
                top, other_top, x, y = other_top, top, -x, -y
            parent[other_top], shift[other_top] = top, (x, y)
            size[top] += size[other_top]
    groups, places = zip(*map(root, range(len(account))), strict=True)
    return np.array(groups), np.array(places)


def _candidates(log: Log, streams: Streams, account: Ints) -> Iterator[tuple[int, int]]:
    """Pairs where the second line begins, in some domain, with a run that the first holds.

    The longest overlaps come first.
    """
    run, stream = MIN_SHARED // 2, streams.stream
    key = (2 * account[stream // 2] + stream % 2).astype(np.uint64)
    item = log.item[streams.offset].astype(np.uint64)
    for step in range(run):
        key = pd.util.hash_array(key) + np.roll(item, -step)
    runs = pd.DataFrame({"key": key, "line": stream // 2, "index": streams.nth})
    runs = runs[streams.nth + run <= np.diff(streams.bounds)[stream]]
    openings = runs.loc[runs["index"] == 0, ["key", "line"]]
    runs = runs[runs["key"].isin(openings["key"])].sort_values("index", kind="stable")
    # Lines that open with the run would otherwise crowd out those that lead up to it.
    runs = runs.groupby(["key", runs["index"] == 0]).head(NEAREST // 2)
    pairs = runs.merge(openings, on="key").sort_values("index", kind="stable")
    pairs = pairs[pairs["line_x"] != pairs["line_y"]].drop_duplicates(["line_x", "line_y"])
    return zip(pairs["line_x"].tolist(), pairs["line_y"].tolist(), strict=True)


def _ways(first: _Line, second: _Line) -> Iterator[Place]:
    """The places in `first` at which `second` can begin."""
    starts = [
        [
            at
            for at, item in enumerate(ours)
            if [item] == theirs[:1] and ours[at : at + len(theirs)] == theirs[: len(ours) - at]
        ]
        + list(range(len(ours) if theirs else 0, len(ours) + 1))
        for ours, theirs in zip(first.items, second.items, strict=True)
    ]
    for x, y in product(*starts):
        at = x, y
        shared = sum(min(len(first.items[d]) - at[d], len(second.items[d])) for d in (0, 1))
        if shared >= MIN_SHARED and _agree(first, second, at):
            yield at


def _agree(first: _Line, second: _Line, at: Place) -> bool:
    """Whether no two events would each have to precede the other.

    A window leaves nothing out, so what lies outside it is before all of it, or after all of it.
    """
    ends = [max(len(first.items[d]), at[d] + len(second.items[d])) for d in (0, 1)]

    def after(line: _Line, start: Place, d: int) -> list[int]:
        inside = [start[1 - d] + count for count in line.after[d]]
        beyond = [start[1 - d] + len(line.items[1 - d])] * (ends[d] - start[d] - len(inside))
        return [0] * start[d] + inside + beyond

    ours, theirs = (list(map(max, after(first, (0, 0), d), after(second, at, d))) for d in (0, 1))
    return all(theirs[count - 1] <= index for index, count in enumerate(ours) if count)
