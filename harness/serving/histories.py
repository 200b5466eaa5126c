"""The histories that a user gives to a finished model."""

import csv
from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd

from harness.data.columns import by_name
from harness.data.datasets import as_file
from harness.data.hints import Hints
from harness.data.meaning.logs import read_logs
from harness.data.readers import workbooks
from harness.data.readers.delimited import find_header
from harness.data.readers.files import encoding_of, name_and_kind, text_lines
from harness.data.readers.tables import RECORDS, first_lines, open_tables
from harness.errors import UserError
from harness.options import split_cells

ONE = "history"
"""The account of a history that names none."""


History = Sequence[str] | Mapping[str, Sequence[str]] | pd.DataFrame | Path


def as_events(history: History, hints: Hints) -> pd.DataFrame:
    """From one list of items, such lists by account, a table of events, or a file."""
    if isinstance(history, pd.DataFrame):
        with as_file(history) as file:
            return read_histories(file, hints)
    if isinstance(history, Path):
        return read_histories(history, hints)
    lists = history if isinstance(history, Mapping) else {ONE: history}
    events = from_items({a: split_cells(i) if isinstance(i, str) else i for a, i in lists.items()})
    if events.empty:
        raise UserError("Give a history of at least one item.")
    return events


def from_items(histories: Mapping[str, Sequence[str]]) -> pd.DataFrame:
    """By account, its items from the oldest."""
    rows = [(account, str(item).strip()) for account, items in histories.items() for item in items]
    return pd.DataFrame(rows, columns=["account", "item"], dtype=str)


def read_histories(path: Path, hints: Hints) -> pd.DataFrame:
    """Events in order, with `account`, `item`, and any of `domain`, `time` and `rating`.

    A table is read as a dataset is, but needs no account. A file without a header holds one item
    per line, or else one history per line.
    """
    columns = {"sequence": "", "split": "", **hints.columns}
    anonymous = hints.with_columns({"account": "", **columns})
    if name_and_kind(path)[1] not in (*RECORDS, *workbooks.KINDS):
        top = first_lines(path, encoding_of(path))
        told = any(columns.values()) or hints.layout in ("table", "lines")
        if not told and (hints.layout or not find_header(top, anonymous.columns)):
            return _without_header(path)
    table = open_tables(path, hints.with_columns(columns))[0]
    if not table.fixed and not {"account", "item"} <= set(by_name(table.header, columns)):
        table, columns = open_tables(path, anonymous)[0], dict(anonymous.columns)
    dataset = read_logs(ONE, [(None, table)], hints.with_columns(columns))
    has_domain = "domain" in by_name(table.header, columns)
    kept = ["account", "item", *["domain"] * has_domain, "time", "rating"]
    return dataset.events[[name for name in kept if name in dataset.events]]


def _without_header(path: Path) -> pd.DataFrame:
    lines = list(text_lines(path, encoding_of(path)))
    separator = next((s for s in ",\t;|" if any(s in line for line in lines)), " ")
    rows = enumerate(csv.reader(map(str.strip, lines), delimiter=separator), start=1)
    histories = {
        f"line {n}": items for n, row in rows if (items := list(filter(None, map(str.strip, row))))
    }
    if not histories:
        raise UserError(f"{path} holds no items. List them oldest first.")
    if all(len(items) == 1 for items in histories.values()):
        return from_items({ONE: [item for (item,) in histories.values()]})
    return from_items(histories)
