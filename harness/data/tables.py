"""Tables of ratings or events: one with a domain column, or one per domain."""

import re
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from harness.data import values
from harness.data.columns import Columns
from harness.data.delimited import read_delimited
from harness.data.events import Dataset
from harness.data.files import OnBytes, check_rows, name_and_kind
from harness.data.records import read_json_lines, read_parquet
from harness.data.sequences import as_sequences
from harness.data.table_file import TableFile
from harness.errors import UserError

MAX_DOMAINS = 100
READERS = {
    **dict.fromkeys([".csv", ".tsv", ".inter"], read_delimited),
    **dict.fromkeys([".parquet", ".pq"], read_parquet),
    **dict.fromkeys([".jsonl", ".ndjson", ".json"], read_json_lines),
}
IDS = ("account", "item", "domain", "sequence", "member")
PART_FILE = re.compile(rf"(?:(.+)[._-])?({'|'.join(values.PART_NAMES)})", re.IGNORECASE)

Source = tuple[str | None, Path]
"""A file, and its domain if the user named one."""


def read_tables(
    name: str, sources: Sequence[Source], columns: Columns, on_bytes: OnBytes | None = None
) -> Dataset:
    parts = [PART_FILE.fullmatch(name_and_kind(path)[0]) for _, path in sources]
    by_part = len(sources) > 1 and all(parts)
    frames: list[pd.DataFrame] = []
    reading = []
    for (domain, path), part in zip(sources, parts, strict=True):
        table = READERS.get(name_and_kind(path)[1], read_delimited)(path, columns, on_bytes)
        frame, mapping = _events(table, named_domain=domain is not None)
        del table
        if by_part and part:  # Such as books.train.inter: a part of a split, not a domain.
            domain = domain or part[1] or name
            frame["split"] = values.PART_NAMES[part[2].lower()]
        if "account" not in frame:  # One history, given to a finished model.
            frame["account"] = name
        if "domain" not in frame:
            frame["domain"] = domain or file_domain(path)
            mapping = f"domain {frame['domain'].iloc[0]}; {mapping}"
        if frames and (odd := set(frame) ^ set(frames[0])):
            raise UserError(
                f"Only one of {sources[0][1]} and {path} has a {min(map(str, odd))} "
                "column. Add it to both, or remove it."
            )
        frames.append(frame)
        reading.append(f"{path.name}: {mapping}")
        check_rows(name, sum(map(len, frames)))
    events = pd.concat(frames, ignore_index=True)
    del frames, frame
    events = events.astype({column: "category" for column in (*IDS, "split") if column in events})
    events["domain"], notes = _domains(events["domain"])

    # Without times, one file's rows are a log. Ratings, or rows from several files, are not.
    clocked = "time" in events or "order" in events
    ordered = clocked or ("rating" not in events and len(sources) == 1)
    if ordered and not clocked:
        notes.append("The table has no times, so its rows are taken to be in the order of events.")
    if "rating" in events and (zeros := int((events["rating"] == 0).sum())):
        notes.append(f"{zeros:,} ratings are 0. They count as ratings, not as missing ones.")
    in_sequences, events = "sequence" in events, as_sequences(events, ordered)
    if in_sequences and not events["order"].any():
        raise UserError(
            f"Every sequence of {name} has one event. If that column gives the events' order, "
            "pass --columns order=NAME."
        )
    return Dataset(name, events, tuple(notes), ordered=ordered, reading=tuple(reading))


def file_domain(path: Path) -> str:
    return name_and_kind(path)[0].removeprefix("ratings_")


def _events(table: TableFile, named_domain: bool) -> tuple[pd.DataFrame, str]:
    """The table's values, and which columns they came from."""
    events = table.columns.drop(columns="day", errors="ignore")
    if named_domain:
        events = events.drop(columns="domain", errors="ignore")
    if "time" in events:
        events = events.drop(columns="order", errors="ignore")
    for column in (column for column in IDS if column in events):
        table.refuse(events[column] == "", column, "is empty")
    for column, read in values.READERS.items():
        if column in events:
            events[column] = read(table)
    return events, table.mapping([*events, *["day"] * values.needs_day(table)])


def _domains(domain: pd.Series) -> tuple[pd.Series, list[str]]:
    """Names that differ only in case are one domain, in its most frequent spelling."""
    domains: dict[str, str] = {}
    for name in domain.value_counts().index:
        domains.setdefault(name.casefold(), name)
    if len(domains) > MAX_DOMAINS:
        raise UserError(
            f"The data has {len(domains):,} domains, and the limit is {MAX_DOMAINS}. If its "
            "category column is not the domain, pass --columns domain= to leave it out."
        )
    spelling = {name: domains[name.casefold()] for name in domain.cat.categories}
    notes = [f"The domain {name} is taken as {to}." for name, to in spelling.items() if name != to]
    return (domain.astype(str).map(spelling).astype("category") if notes else domain), notes
