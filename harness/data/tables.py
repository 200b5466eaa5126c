"""Tables of ratings or events: one with a domain column, or one per domain."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from harness.data import values
from harness.data.events import Dataset
from harness.data.table_file import TableFile, read_table
from harness.errors import UserError

MAX_DOMAINS = 100

Source = tuple[str | None, Path]
"""A file, and its domain if the user named one."""


def read_tables(name: str, sources: Sequence[Source]) -> Dataset:
    tables = [(domain, read_table(path)) for domain, path in sources]
    frames = [_events(table, domain) for domain, table in tables]
    for (_, table), frame in zip(tables, frames, strict=True):
        if odd := set(frame) ^ set(frames[0]):
            raise UserError(
                f"Only one of {tables[0][1].path} and {table.path} has a {min(map(str, odd))} "
                "column. Add it to both, or remove it."
            )
    events = pd.concat(frames, ignore_index=True)
    events = events.astype(dict.fromkeys(["account", "item", "domain"], "category"))
    _check_domains(events["domain"].cat.categories)
    # Without times, one file's rows are a log. Ratings, or rows from several files, are not.
    ordered = "time" in events or ("rating" not in events and len(frames) == 1)
    notes = []
    if ordered and "time" not in events:
        notes.append("The table has no times, so its rows are taken to be in the order of events.")
    if "rating" in events and (zeros := int((events["rating"] == 0).sum())):
        notes.append(f"{zeros:,} ratings are 0. They count as ratings, not as missing ones.")
    reading = tuple(f"{table.path.name}: {table.mapping}" for _, table in tables)
    return Dataset(name, as_sequences(events, ordered), tuple(notes), None, ordered, reading)


def as_sequences(events: pd.DataFrame, ordered: bool) -> pd.DataFrame:
    """One sequence per account. Events with the same time are not known to precede each other."""
    keys = ["account", "time"] if "time" in events else ["account"]
    events = events.sort_values(keys, kind="stable", ignore_index=True)
    place = np.arange(len(events))
    first = np.maximum.accumulate(place * ~events.duplicated("account").to_numpy())
    moment = np.maximum.accumulate(place * ~events.duplicated(keys).to_numpy())
    known = (place if ordered and "time" not in events else moment) - first
    return events.assign(sequence=np.cumsum(place == first) - 1, order=place - first, known=known)


def file_name(path: Path) -> str:
    """Without its suffixes."""
    return re.sub(r"\.\w{1,4}(\.gz)?$", "", path.name, flags=re.IGNORECASE) or path.name


def _events(table: TableFile, domain: str | None) -> pd.DataFrame:
    events = table.columns.copy()
    if domain is not None or "domain" not in events:
        events["domain"] = domain or file_name(table.path).removeprefix("ratings_")
    for column in "account", "item", "domain":
        table.refuse(events[column] == "", column, "is empty")
    if "rating" in events:
        events["rating"] = values.ratings(table)
    if "time" in events:
        events["time"] = values.times(table)
    return events


def _check_domains(domains: pd.Index) -> None:
    if len(domains) > MAX_DOMAINS:
        raise UserError(
            f"The data has {len(domains):,} domains, and the limit is {MAX_DOMAINS}. If its "
            "category column is not the domain, name one: harness data import NAME DOMAIN=PATH"
        )
    if len(alike := domains[domains.str.casefold().duplicated(keep=False)]):
        pair = sorted(alike, key=str.casefold)[:2]
        raise UserError(f"The domains {pair[0]!r} and {pair[1]!r} differ only in case. Use one.")
