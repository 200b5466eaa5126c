"""CSV, TSV and RecBole's `.inter` files, as people save them."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv as arrow_csv

from harness.data.columns import Columns, match, no_match
from harness.data.files import OnBytes, damaged, not_utf8, opened
from harness.data.table_file import TableFile
from harness.errors import UserError

SEPARATORS = ",\t;|"
HEADER_WITHIN = 50
BLOCK_BYTES = 1 << 22
AMAZON_ENDING = re.compile(r"\d([.,]\d+)? (\d{9,13}(\.0+)?|[\d.]+[eE]\+?\d+)")


class Layout(NamedTuple):
    separator: str
    skip: int
    """Lines above the first row of data."""
    places: dict[str, int]
    header: list[str]


def read_delimited(path: Path, columns: Columns, on_bytes: OnBytes | None) -> TableFile:
    try:
        with opened(path) as (file, _):
            top = list(islice(io.TextIOWrapper(file, encoding="utf-8-sig"), HEADER_WITHIN))
        layout = _layout(path, top, columns)
        header_only = layout.skip == len(top) < HEADER_WITHIN
        blocks = [] if header_only else list(_blocks(path, layout, on_bytes))
    except (csv.Error, pa.ArrowInvalid) as error:
        if "UTF8" in str(error):
            raise not_utf8(path) from None
        if "straddl" in str(error):
            raise UserError(f"{path} has a quote that is never closed. Close it.") from None
        raise damaged(path, error) from None
    cells = pd.concat(blocks).sort_index() if blocks else pd.DataFrame()
    return TableFile(path, cells, layout.header, layout.places)


def _blocks(path: Path, layout: Layout, on_bytes: OnBytes | None) -> Iterator[pd.DataFrame]:
    """The used columns of the rows that are not empty, indexed by line."""
    width, rows = len(layout.header), 0
    ragged: dict[int, str] = {}
    """Rows with another number of cells, which Arrow leaves out."""

    def set_aside(row: arrow_csv.InvalidRow) -> str:
        ragged[row.number] = row.text
        return "skip"

    def used(cells: pd.DataFrame) -> pd.DataFrame:
        cells = cells.apply(lambda column: column.str.strip())
        for _, column in cells.items():
            for line, text in column[column.str.contains("\n", regex=False)].items():
                # Lines of a review may hold separators too, but hardly a row's number each.
                inner = text.split("\n")[1:]
                if all(row.count(layout.separator) == width - 1 for row in inner[:-1] or inner):
                    raise UserError(
                        f"{path}, line {line}: a quote is not closed, and takes in the rows "
                        "below. Close or remove it."
                    )
        chosen = cells.iloc[:, list(layout.places.values())].set_axis(list(layout.places), axis=1)
        return chosen[cells.ne("").any(axis=1)]

    names, line = list(map(str, range(width))), layout.skip + 1
    with opened(path, on_bytes) as (file, on_rows):
        reader = arrow_csv.open_csv(
            file,
            arrow_csv.ReadOptions(
                use_threads=False, block_size=BLOCK_BYTES, skip_rows=layout.skip, column_names=names
            ),
            arrow_csv.ParseOptions(
                delimiter=layout.separator,
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=set_aside,
            ),
            arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        )
        for batch in filter(len, reader):
            lines = np.arange(line, line + len(batch) + len(ragged))
            lines = lines[~np.isin(lines, list(ragged))][: len(batch)]
            line, rows = lines[-1] + 1, rows + len(batch)
            yield used(batch.to_pandas().set_axis(lines))
            if passed := {number: ragged.pop(number) for number in list(ragged) if number < line}:
                yield used(_evened(path, layout, passed))
            on_rows(rows)
    if ragged:
        yield used(_evened(path, layout, ragged))


def _evened(path: Path, layout: Layout, ragged: dict[int, str]) -> pd.DataFrame:
    """Empty cells at a row's end may be missing, or be too many."""
    width, rows = len(layout.header), []
    for line, text in ragged.items():
        cells = _cells(text, layout.separator)
        if any(cells[width:]) or "\n" in "".join(cells[-1:]):
            raise UserError(
                f"{path}, line {line}: it has {len(cells)} fields, not {width}. "
                "Check that row's separators and quotes."
            )
        rows.append(cells[:width] + [""] * (width - len(cells)))
    return pd.DataFrame(rows, index=list(ragged), dtype=str)


def _cells(line: str, separator: str) -> list[str]:
    return [cell.strip() for cell in next(csv.reader([line], delimiter=separator), [])]


def _layout(path: Path, top: list[str], columns: Columns) -> Layout:
    """The header is the first row that names an account and an item."""
    rows = [(s, skip, _cells(line, s)) for skip, line in enumerate(top) for s in SEPARATORS]
    for separator, skip, cells in rows:
        if not _by_number(columns) and (places := match(path, cells, columns)):
            return Layout(separator, skip + 1, places, cells)
    separator, skip, cells = max(rows, key=lambda row: sum(map(bool, row[2])), default=("", 0, []))
    numbers = [f"column {number + 1}" for number in range(len(cells))]
    if _by_number(columns):
        named = {meaning: label and f"column {label}" for meaning, label in columns.items()}
        if places := match(path, numbers, named):
            return Layout(separator, skip, places, numbers)
    elif not any(columns.values()) and (layout := _amazon(top)):
        kept = {key: place for key, place in layout.places.items() if key not in columns}
        return layout._replace(places=kept)
    raise no_match(path, cells, columns)


def _by_number(columns: Columns) -> bool:
    return "".join(columns.values()).isdigit()


def _amazon(top: list[str]) -> Layout | None:
    """No header: user, item, rating, Unix time. In the files of 2018, the item comes first."""
    for separator in SEPARATORS:
        rows = [(skip, _cells(line, separator)) for skip, line in enumerate(top)]
        rows = [row for row in rows if sum(map(bool, row[1])) >= 3]  # The others are titles.
        fits = any(AMAZON_ENDING.fullmatch(" ".join(cells[2:]).strip()) for _, cells in rows)
        if fits and "".join(rows[0][1][3:])[:1].isdigit():  # Or the first row is a header.
            skip, cells = rows[0]
            item_first = re.fullmatch(r"\w{10} A[0-9A-Z]{10,}", " ".join(cells[:2]))
            account = 1 if item_first else 0
            places = {"account": account, "item": 1 - account, "rating": 2, "time": 3}
            return Layout(separator, skip, places, [f"column {n}" for n in range(1, 5)])
    return None
