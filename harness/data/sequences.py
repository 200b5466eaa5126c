"""Putting events in sequences, and taking some out, with `order` and `known` kept true."""

import numpy as np
import pandas as pd


def as_sequences(events: pd.DataFrame, ordered: bool) -> pd.DataFrame:
    """Group by `account` and any `sequence`, and sort by any `time` and then any `order`.

    Events that neither tells apart are *tied*: they are not known to precede each other.
    """
    group = events["account"].cat.codes.to_numpy(np.int64)
    if "sequence" in events:
        sequence, names = pd.factorize(events["sequence"], sort=True)
        group = group * len(names) + sequence
    clocks = [events[name].to_numpy() for name in ("time", "order") if name in events]
    rows = np.lexsort([*clocks[::-1], group])
    events = events.take(rows).reset_index(drop=True)
    opens = np.diff(group[rows], prepend=-1) != 0
    if not clocks:
        return numbered(events, opens, ordered)
    later = np.any([np.diff(clock[rows], prepend=np.nan) != 0 for clock in clocks], axis=0)
    return shuffle_ties(numbered(events, opens, later))


def tied_rows(events: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """The rows that are tied with another, and a number for each set of tied rows."""
    follows = events["known"].to_numpy() < events["order"].to_numpy()
    rows = np.flatnonzero(follows | np.append(follows[1:], False))
    return rows, (~follows[rows]).cumsum()


def shuffle_ties(events: pd.DataFrame) -> pd.DataFrame:
    """Lay out tied events by a hash of the account, the moment and the item.

    The order of the file's rows then has no say. Nor is there one order of the items for all
    accounts, from which a model could learn which of them comes last.
    """
    rows, tie = tied_rows(events)
    if not len(rows):
        return events
    moment = "time" if "time" in events else "known"
    key = row_hashes(events.take(rows), ["account", "domain", "item", moment])
    place = np.arange(len(events))
    place[rows] = rows[np.lexsort([key, tie])]
    return events.take(place).reset_index(drop=True).assign(order=events["order"].to_numpy())


def row_hashes(events: pd.DataFrame, names: list[str]) -> np.ndarray:
    """64 bits for each row, from the values of these columns alone."""
    key = np.zeros(len(events), np.uint64)
    for name in names:
        column = events[name]
        if isinstance(column.dtype, pd.CategoricalDtype):
            ids = column.cat.categories.to_numpy(dtype=object)
            bits = pd.util.hash_array(ids, categorize=False)[column.cat.codes.to_numpy()]
        else:
            bits = column.to_numpy(np.float64).view(np.uint64)
        key = pd.util.hash_array(key ^ bits)
    return key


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
