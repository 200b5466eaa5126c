"""`paper`: the split and the histories that the data was published with. These often leak."""

from dataclasses import replace

import numpy as np
import pandas as pd

from harness.data.events import PARTS, Dataset
from harness.protocols.next_item import split_events
from harness.protocols.options import DataOptions
from harness.protocols.split import Split
from lightning_models.log import Log


def split_as_published(dataset: Dataset, options: DataOptions) -> Split:
    events = dataset.events
    if "split" not in events:
        events = _targets_last(events)
        sequence = events["sequence"].to_numpy()
        count = sequence.max() + 1
        draw = np.random.default_rng(options.split_seed).permutation(count) / count
        part = np.searchsorted([0.75, 0.9], draw, side="right")[sequence]
        return split_events(events, part, options, Log.finals)

    part = events["split"].cat.set_categories(PARTS).cat.codes.to_numpy()
    if dataset.asks_last_item:
        events = events.assign(known=events["order"])
        split = split_events(events, part, options, lambda log: log.bounds[1:] - 1)
        notes = ["A case is a sequence's last item, after all the others, even those of its time."]
    elif (np.diff(part) != 0)[events["order"].to_numpy()[1:] > 0].any():
        split = split_events(events, part, options)
        notes = ["The data's own split runs through sequences, so each held-out event is a case."]
    else:
        split, notes = split_events(_targets_last(events), part, options, Log.finals), []
    if options.split_seed:
        notes.append("The split is the data's: --split-seed changes only the validation sample.")
    return replace(split, notes=(*notes, *split.notes))


def _targets_last(events: pd.DataFrame) -> pd.DataFrame:
    """Move each domain's last event to its sequence's end, where it sees all the rest."""
    events = events.assign(target=~events.duplicated(["sequence", "domain"], keep="last"))
    events = events.sort_values(["sequence", "target"], kind="stable", ignore_index=True)
    order = events.groupby("sequence").cumcount()
    history = (~events["target"]).groupby(events["sequence"]).transform("sum")
    return events.assign(order=order, known=np.minimum(order, history)).drop(columns="target")
