"""From tables to one dataset, with every decision about them made on the way."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from pandas.api.types import union_categoricals

from harness.data.duplicates import once_each
from harness.data.events import Dataset
from harness.data.hints import Hints
from harness.data.meaning import ids, values
from harness.data.meaning.columns import choose_columns, mapping
from harness.data.meaning.domains import one_spelling
from harness.data.meaning.files import LogFile, check_domains, settle_files
from harness.data.meaning.kinds import EventFilter
from harness.data.meaning.times import PARTS, times
from harness.data.readers import recbole
from harness.data.readers.files import check_rows
from harness.data.readers.table import Cells, Table
from harness.data.sequences import as_sequences, tidied
from harness.errors import UserError, question
from harness.options import typed

IDS = ("account", "item", "domain", "sequence", "member")
VALUES = {
    "rating": values.ratings,
    "time": times,
    "order": values.orders,
    "age": values.ages,
    "split": values.splits,
}

Source = tuple[str | None, Table]
"""A table, and its domain if the user named one."""


def read_logs(name: str, sources: Sequence[Source], hints: Hints) -> Dataset:
    counted, files = EventFilter(hints), []
    for domain, table in sources:
        files.append(_read(table, domain, hints, counted))
        check_rows(name, sum(len(file.events) for file in files))
    notes = counted.notes()
    files, left_out = settle_files(files, name, hints.files)
    reading = (*(_describe(file, files) for file in files), *left_out)
    # Without times, one file's rows are a log. Ratings, or rows from several files, are not.
    rows_in_order, events = len(files) == 1, _joined(files, name)
    if hints.files is None:
        check_domains(files)
    del files
    events, missing = ids.without_placeholders(events, hints.missing_ids)
    if events.empty:
        raise UserError(f"No row of {name} is left. {' '.join(notes + missing)} Check the file.")
    if lists := "history" in events:
        events, rows_in_order = recbole.expand(events), True
        notes.append("Each row's list of items is its history. Lists have no times or ratings.")
    events = tidied(events)
    events["domain"], respelt = one_spelling(events)
    notes += missing + respelt

    clocked = "time" in events or "order" in events
    ordered = clocked or ("rating" not in events and rows_in_order)
    if ordered and not clocked and not lists and not sources[0][1].fixed:
        notes.append("The table has no times, so its rows are taken to be in the order of events.")
    if not (ordered or "rating" in events):
        notes.append("The files have no times, and rows from several files have no order.")
    if "rating" in events and (zeros := int((events["rating"] == 0).sum())):
        notes.append(f"{zeros:,} ratings are 0. They count as ratings, not as missing ones.")
    in_sequences, events = "sequence" in events, as_sequences(events, ordered)
    if in_sequences and not events["order"].any() and not (lists or sources[0][1].fixed):
        table = sources[0][1]
        column = choose_columns(table, hints.columns)["sequence"]
        raise question(
            f"Every sequence of {name} has one event",
            (table.naming(order=column, sequence=None), "if that column gives the events' order"),
            (table.naming(sequence=None), "to leave it out"),
        )
    if clocked:  # Overlapping sequences may be part of the data's own split.
        events, copies = once_each(events, join_windows="split" not in events)
        notes += copies
    return Dataset(
        name, events, tuple(notes), ordered=ordered, asks_last_item=lists, reading=reading
    )


def _read(table: Table, domain: str | None, hints: Hints, counted: EventFilter) -> LogFile:
    places = choose_columns(table, hints.columns)
    if domain is not None:
        places.pop("domain", None)
    cells = Cells(table, places, table.read(places))
    if cells.columns.empty:
        raise UserError(f"{table} has a header but no rows. Check the file.")
    cells = counted.apply(_without_headers(cells))
    events = cells.columns.drop(columns=["day", *PARTS], errors="ignore")
    for column in (column for column in IDS if column in events):
        events[column] = ids.read_ids(cells, column)
    for column, read in VALUES.items():
        if column in events:
            events[column] = read(cells, hints) if len(events) else _no_values(column)
    events = events.drop(columns="age", errors="ignore") if "order" in events else events
    return LogFile(table, events.rename(columns={"age": "order"}), mapping(table, places), domain)


def _without_headers(cells: Cells) -> Cells:
    """Files that were joined end to end have their header again further down."""
    rows, table = cells.columns, cells.table
    names = [name for name in ("account", "item") if name in rows]
    if table.fixed or len(names) < 2:
        return cells
    again = np.all([rows[name] == table.header[cells.places[name]] for name in names], axis=0)
    return Cells(table, cells.places, rows[~again]) if table.headed and again.any() else cells


def _no_values(column: str) -> pd.Series:
    return pd.Series(pd.Categorical(pd.array([], str)) if column == "split" else np.empty(0))


def _describe(file: LogFile, files: list[LogFile]) -> str:
    path, sheet = file.table.path, file.table.sheet
    alike = sum(other.table.path.name == path.name for other in files) > 1 and not sheet
    where = f"{path.parent.name}/" * alike + path.name + (sheet and f", sheet {sheet}")
    domain = f"domain {file.domain}; " * ("domain" not in file.events)
    return f"{where}: {domain}{f'{file.part}; ' if file.part else ''}{file.mapping}"


def _joined(files: list[LogFile], name: str) -> pd.DataFrame:
    frames = []
    for file in files:
        # A history that is given to a finished model need name no account.
        constant = {"account": name, "domain": file.domain}
        constant = {key: value for key, value in constant.items() if key not in file.events}
        constant |= {"split": file.part} if file.part else {}
        codes = np.zeros(len(file.events), np.int8)
        filled = {k: pd.Categorical.from_codes(codes, pd.Index([v])) for k, v in constant.items()}
        frames.append(file.events.assign(**filled))
        if odd := sorted(set(frames[-1].columns) ^ set(frames[0].columns)):
            lacking = file if odd[0] in frames[0] else files[0]
            raise question(
                f"Only one of {files[0].table} and {file.table} has a {odd[0]} column",
                (typed("--skip", lacking.table.path.name), "to leave that file out"),
                (f"--columns {odd[0]}=", "to leave the column out"),
            )
    return pd.DataFrame(
        {
            column: union_categoricals([f[column] for f in frames], sort_categories=True)
            if column in (*IDS, "split")
            else pd.concat([f[column] for f in frames], ignore_index=True)
            for column in frames[0].columns
        }
    )
