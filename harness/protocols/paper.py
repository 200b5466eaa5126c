"""`paper`: the split and the histories of PSJNet's paper. Both leak; the audit says how much."""

import numpy as np
import pandas as pd

from harness.data.events import PARTS, Dataset
from harness.protocols.final_targets import split_sequences
from harness.protocols.options import DataOptions
from harness.protocols.split import Split


def split_as_published(dataset: Dataset, options: DataOptions) -> Split:
    events = _targets_last(dataset.events)
    if "split" in events:
        part = events["split"].cat.set_categories(PARTS).cat.codes.to_numpy().astype(np.int64)
    else:
        sequence = events["sequence"].to_numpy()
        count = sequence.max() + 1
        draw = np.random.default_rng(0).permutation(count) / count
        part = np.searchsorted([0.75, 0.9], draw, side="right")[sequence]
    return split_sequences(events, part, options)


def _targets_last(events: pd.DataFrame) -> pd.DataFrame:
    """Move each domain's last event to its sequence's end, where it sees all the rest."""
    events = events.assign(target=~events.duplicated(["sequence", "domain"], keep="last"))
    events = events.sort_values(["sequence", "target"], kind="stable", ignore_index=True)
    order = events.groupby("sequence").cumcount()
    history = (~events["target"]).groupby(events["sequence"]).transform("sum")
    return events.assign(order=order, known=np.minimum(order, history)).drop(columns="target")
