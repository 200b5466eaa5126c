"""Putting events in sequences, and taking some out, with `order` and `known` kept true."""

import numpy as np
import pandas as pd


def as_sequences(events: pd.DataFrame, ordered: bool) -> pd.DataFrame:
    """Group by `account` and any `sequence`, and sort by any `time`, or else any `order`.

    Events with the same time are not known to precede each other. They are laid out by any
    `order`, then by a hash of the item, so that the files' own row order has no say.
    """
    group = events["account"].cat.codes.to_numpy(np.int64)
    if "sequence" in events:
        sequence, names = pd.factorize(events["sequence"], sort=True)
        group = group * len(names) + sequence
    clocks = [events[name].to_numpy() for name in ("time", "order") if name in events]
    if clocks:
        item, domain = events["item"].cat, events["domain"].cat.codes.to_numpy()
        hashes = pd.util.hash_array(item.categories.to_numpy(dtype=object))
        rows = np.lexsort([domain, hashes[item.codes.to_numpy()], *clocks[::-1], group])
    else:
        rows = group.argsort(kind="stable")
    events = events.take(rows).reset_index(drop=True)
    opens = np.diff(group[rows], prepend=-1) != 0
    later = np.diff(clocks[0][rows], prepend=np.nan) != 0 if clocks else ordered
    return numbered(events, opens, later)


def numbered(events: pd.DataFrame, opens: np.ndarray, later: np.ndarray | bool) -> pd.DataFrame:
    """For sorted rows. A row `opens` a sequence, or may be known to be `later` than the last."""
    place = np.arange(len(events))
    first = np.maximum.accumulate(place * opens)
    known = np.maximum.accumulate(place * (opens | later)) - first
    return events.assign(sequence=opens.cumsum() - 1, order=place - first, known=known)


def subset(events: pd.DataFrame, keep: np.ndarray) -> pd.DataFrame:
    """The rows to `keep`. The categories stay as they are."""
    before = np.append(0, keep.cumsum())
    rows = np.flatnonzero(keep)
    events = events.take(rows).reset_index(drop=True)
    first = rows - events["order"].to_numpy()
    order = before[rows] - before[first]
    known = before[first + events["known"].to_numpy()] - before[first]
    return events.assign(sequence=(order == 0).cumsum() - 1, order=order, known=known)


def tidied(events: pd.DataFrame) -> pd.DataFrame:
    """Without the categories that no row has any more."""
    names = [name for name in ("account", "item", "domain", "member") if name in events]
    return events.assign(**{name: events[name].cat.remove_unused_categories() for name in names})


def item_keys(events: pd.DataFrame) -> np.ndarray:
    """A number from 0 for each distinct domain and item."""
    item = events["item"].cat
    domain = events["domain"].cat.codes.to_numpy(np.int64)
    return pd.factorize(domain * len(item.categories) + item.codes.to_numpy())[0]
