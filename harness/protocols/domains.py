"""`--domains`: keeping some of a dataset's domains."""

from dataclasses import replace

import numpy as np

from harness.data.events import Dataset
from harness.errors import unknown


def match_domains(dataset: Dataset, names: tuple[str, ...]) -> tuple[str, ...]:
    """The names as the data spells them, and in its order."""
    known = {domain.casefold() for domain in dataset.domains}
    for name in names:
        if name.casefold() not in known:
            raise unknown("domain", name, dataset.domains)
    return tuple(d for d in dataset.domains if d.casefold() in map(str.casefold, names))


def keep_domains(dataset: Dataset, domains: tuple[str, ...]) -> Dataset:
    events = dataset.events
    keep = events["domain"].isin(domains).to_numpy()
    before = np.append(0, keep.cumsum())
    first = np.arange(len(events)) - events["order"].to_numpy()
    events = events.assign(
        order=before[:-1] - before[first],
        known=before[first + events["known"].to_numpy()] - before[first],
    )[keep].reset_index(drop=True)
    events["sequence"] = (events["order"] == 0).cumsum() - 1
    for column in "account", "item", "domain":
        events[column] = events[column].cat.remove_unused_categories()
    return replace(dataset, events=events)
