"""The histories that a user gives to a finished model."""

import csv
import io
from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd

from harness.data.columns import Columns, NoHeaderError, match
from harness.data.delimited import HEADER_WITHIN, SEPARATORS, read_delimited
from harness.data.files import name_and_kind, opened
from harness.data.tables import READERS, read_tables
from harness.errors import UserError

ONE = "history"
"""The account of a history that names none."""


def from_items(histories: Mapping[str, Sequence[str]]) -> pd.DataFrame:
    """By account, its items from the oldest."""
    rows = [(account, str(item)) for account, items in histories.items() for item in items]
    return pd.DataFrame(rows, columns=["account", "item"], dtype=str)


def read_histories(path: Path, columns: Columns) -> pd.DataFrame:
    """Events in order, with `account`, `item`, and any of `domain`, `time` and `rating`.

    A table is read as a dataset is, but needs no account. A file without a header holds one item
    per line, or else one history per line.
    """
    columns = {"sequence": "", "split": "", **columns}
    if READERS.get(name_and_kind(path)[1], read_delimited) is read_delimited:
        with opened(path) as (file, _):
            lines = io.TextIOWrapper(file, encoding="utf-8-sig").readlines()
        heads = [
            cells
            for line in lines[:HEADER_WITHIN]
            for s in SEPARATORS
            for cells in csv.reader([line], delimiter=s)
        ]
        if not any(columns.values()) and not any(match(path, h, {"account": ""}) for h in heads):
            return _without_header(path, lines)
    try:
        dataset = read_tables(ONE, [(None, path)], columns)
    except NoHeaderError:
        dataset = read_tables(ONE, [(None, path)], {**columns, "account": ""})
    has_domain = not dataset.reading[0].startswith(f"{path.name}: domain ")
    kept = ["account", "item", *["domain"] * has_domain, "time", "rating"]
    return dataset.events[[name for name in kept if name in dataset.events]]


def _without_header(path: Path, lines: list[str]) -> pd.DataFrame:
    separator = next((s for s in SEPARATORS if any(s in line for line in lines)), " ")
    rows = enumerate(csv.reader(map(str.strip, lines), delimiter=separator), start=1)
    histories = {
        f"line {n}": items for n, row in rows if (items := list(filter(None, map(str.strip, row))))
    }
    if not histories:
        raise UserError(f"{path} holds no items. List them oldest first.")
    if all(len(items) == 1 for items in histories.values()):
        return from_items({ONE: [item for (item,) in histories.values()]})
    return from_items(histories)
