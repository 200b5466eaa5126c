"""The data flags that drop events before any split, and what each of them dropped."""

from dataclasses import replace

import numpy as np
import pandas as pd

from harness.data.events import Dataset
from harness.data.meaning.domains import domain_key
from harness.data.sequences import item_keys, subset, tidied
from harness.errors import UserError, unknown
from harness.protocols.options import DataOptions


def match_domains(dataset: Dataset, names: tuple[str, ...]) -> tuple[str, ...]:
    """The names as the data spells them, and in its order."""
    known = {domain_key(domain) for domain in dataset.domains}
    for name in names:
        if domain_key(name) not in known:
            raise unknown("domain", name, dataset.domains)
    return tuple(d for d in dataset.domains if domain_key(d) in map(domain_key, names))


def apply_filters(dataset: Dataset, options: DataOptions) -> tuple[Dataset, list[str]]:
    events, notes = dataset.events, []
    keep = np.ones(len(events), bool)

    def narrow(to: np.ndarray, why: str) -> None:
        if dropped := int((keep & ~to).sum()):
            notes.append(f"{dropped:,} of {len(events):,} rows are dropped: {why}.")
        keep[~to] = False
        if not keep.any():
            raise UserError(f"Every row of {dataset.name} is dropped: {why}. Ask for less.")

    if options.domains:
        narrow(events["domain"].isin(options.domains).to_numpy(), "they are outside --domains")
    if (lowest := options.min_rating) is not None:
        if "rating" not in events:
            raise UserError(f"{dataset.name} has no ratings. Drop --min-rating.")
        rated = events["rating"].to_numpy(np.float32) >= np.float32(lowest)
        narrow(rated, f"they are rated below {lowest:g}")
    if max(options.min_account_events, options.min_item_events) > 1:
        narrow(*_core(events, keep, options))
    if keep.all():
        return dataset, notes
    kept = replace(dataset, events=tidied(subset(events, keep)))
    if lost := [d for d in options.domains or dataset.domains if d not in kept.domains]:
        notes.append(f"No row is left in {', '.join(lost)}.")
    return kept, notes


def _core(events: pd.DataFrame, keep: np.ndarray, options: DataOptions) -> tuple[np.ndarray, str]:
    """Drop rare accounts and items again and again, as each drop can make others rare."""
    account, item = events["account"].cat.codes.to_numpy(), item_keys(events)
    rows = np.flatnonzero(keep)
    while len(rows):
        enough = np.bincount(account[rows])[account[rows]] >= options.min_account_events
        enough &= np.bincount(item[rows])[item[rows]] >= options.min_item_events
        if enough.all():
            break
        rows = rows[enough]
    core = np.zeros(len(events), bool)
    core[rows] = True
    accounts, items = (
        np.count_nonzero(np.bincount(ids[keep])) - np.count_nonzero(np.bincount(ids[core]))
        for ids in (account, item)
    )
    return core, (
        f"{accounts:,} accounts and {items:,} items fall below --min-account-events "
        f"{options.min_account_events} and --min-item-events {options.min_item_events}"
    )
