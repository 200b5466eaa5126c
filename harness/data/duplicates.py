"""One account, item and moment is one event, however many rows list it."""

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from harness.data.events import PARTS
from harness.data.sequences import as_sequences, item_keys, row_hashes, subset, tied_rows


def once_each(events: pd.DataFrame, join_windows: bool = True) -> tuple[pd.DataFrame, list[str]]:
    """Ordered events without their copies, and a note on those.

    With `join_windows`, sequences that share an event become one. An event keeps the mean of its
    copies' ratings, and the earliest of their parts, so a copy of a training event is never asked.
    """
    before = len(events)
    notes: list[str] = []
    if join_windows and "time" in events:
        events, notes = _join_windows(events)
    rows, tie = tied_rows(events)
    tied = events.take(rows)
    event = pd.Series(tie).groupby([tie, item_keys(tied)], sort=False).ngroup().to_numpy()
    copy = pd.Series(event).duplicated().to_numpy()
    if not copy.any():
        return events, notes
    events = events.copy(deep=False)
    if "rating" in events:
        rating = events["rating"].to_numpy(np.float32, copy=True)
        rating[rows] = tied["rating"].groupby(event).transform("mean")
        events["rating"] = rating
    if "split" in events:
        part = tied["split"].cat.set_categories(PARTS).cat.codes.groupby(event).transform("min")
        events.loc[rows, "split"] = np.array(PARTS)[part]
    keep = np.ones(before, bool)
    keep[rows[copy]] = False
    note = f"{copy.sum():,} of {before:,} rows are dropped: each repeats an account, item and time."
    return subset(events, keep), [note, *notes]


def _join_windows(events: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    sequence = events["sequence"].to_numpy()
    count = int(sequence[-1]) + 1
    if count == events["account"].nunique():
        return events, []
    key = pd.Series(row_hashes(events, ["account", "domain", "item", "time"]))
    first = pd.Series(sequence).groupby(key, sort=False).transform("first").to_numpy()
    if not (shared := first != sequence).any():
        return events, []
    links = coo_array((np.ones(shared.sum()), (first[shared], sequence[shared])), (count, count))
    left, joined = connected_components(links, directed=False)
    # A sequence that stays alone keeps whatever order it has among events with one time.
    order = events["known"].to_numpy() * (np.bincount(joined)[joined] == 1)[sequence]
    events = as_sequences(events.assign(sequence=joined[sequence], order=order), ordered=True)
    return events, [f"Sequences that share events are joined: {count:,} become {left:,}."]
