"""CSV, TSV, RecBole's `.inter` and MovieLens's `.dat` files, as people save them."""

import csv
import io
import re
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, TextIO

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv as arrow_csv

from harness.data.columns import Columns, Places, names_a_log
from harness.data.readers.files import MAX_LINE, damaged, next_line
from harness.data.readers.table import Table
from harness.errors import UserError

SEPARATORS = ("::", "\t", ";", ",", "|", " ")
HEADER_WITHIN = 50
BLOCK_CHARACTERS = 1 << 22
UNIT = "\x1f"
"""Stands in for `::`, since a parser's delimiter is one character."""

Opener = Callable[[], AbstractContextManager[tuple[TextIO, Callable]]]
"""Gives the text from its start, and a function to call with the rows read so far."""


class Layout(NamedTuple):
    separator: str
    skip: int
    """Lines above the first row of data."""
    header: list[str]
    headed: bool


def find_header(top: list[str], columns: Columns) -> Layout | None:
    """The first row that names an account and an item."""
    for skip, line in enumerate(top[:HEADER_WITHIN]):
        for separator in (s for s in SEPARATORS if s in line or s == "\t"):
            header = cells_of(line, separator)
            # Any sentence has spaces, so there the row below has to be as wide.
            below = next(filter(str.strip, top[skip + 1 :]), line)
            fits = separator != " " or len(cells_of(below, " ")) == len(header)
            if fits and names_a_log(header, columns):
                return Layout(separator, skip + 1, header, headed=True)
    return None


def find_rows(top: list[str]) -> Layout:
    """For a file with no header, or with one whose names are not known."""
    filled = [line for line in top[: 4 * HEADER_WITHIN] if re.search(r"\w", line)]
    splits = {s: sum(sum(map(bool, cells_of(x, s))) > 1 for x in filled) for s in SEPARATORS}
    separator = next((s for s in SEPARATORS if splits[s] > 0.8 * max(splits.values())), ",")
    rows = [cells_of(line, separator) for line in top[: 4 * HEADER_WITHIN]]
    widths = [max(np.flatnonzero(list(map(bool, row))), default=-1) + 1 for row in rows]
    width = max(filter(None, widths), key=lambda w: (widths.count(w), w), default=0)
    digits = [[bool(re.search(r"\d", cell)) for cell in row[:width]] for row in rows]
    full = [row for row, own in zip(digits, widths, strict=True) if own == width]
    numeric = np.mean(full[1:], axis=0) > 0.8 if full[1:] else np.zeros(width, bool)
    header: list[str] = []
    skip = 0
    for skip, row in enumerate(rows):
        if sum(map(bool, row)) < min(width, 3):
            continue  # A title.
        wordy = ~np.array((digits[skip] + [False] * width)[:width], bool)[numeric]
        if not wordy.size or wordy.mean() <= 0.5:
            break
        header = row if widths[skip] >= width and not any(map(str.isdigit, row)) else header
    numbers = [str(number + 1) for number in range(max(widths[skip:], default=0))]
    return Layout(separator, skip, header or numbers, headed=bool(header))


def delimited_table(path: Path, top: list[str], layout: Layout, opener: Opener) -> Table:
    """`top` holds the text's first lines."""
    width = len(layout.header)
    lines = _with_delimiter("".join(top[layout.skip :]), layout.separator)
    try:
        parsed = csv.reader(io.StringIO(lines), delimiter=_delimiter(layout.separator))
        rows = [[cell.strip() for cell in (row + [""] * width)[:width]] for row in parsed]
    except csv.Error:
        rows = []  # An open quote, which reading the file will report.
    sample = pd.DataFrame(list(filter(any, rows)), columns=range(width), dtype=str)
    titles = not layout.headed and any(re.search(r"\w", line) for line in top[: layout.skip])
    remarks = (f"the text above line {layout.skip + 1} is skipped",) * titles
    read = partial(_read, path, layout, opener)
    return Table(path, layout.header, sample, read, layout.headed, remarks=remarks)


def cells_of(line: str, separator: str) -> list[str]:
    start = _with_delimiter(line[: csv.field_size_limit() // 2], separator)
    rows = csv.reader([start], delimiter=_delimiter(separator))
    return [cell.strip() for cell in next(rows, [])]


def _read(path: Path, layout: Layout, opener: Opener, places: Places) -> pd.DataFrame:
    try:
        blocks = list(_blocks(path, layout, opener, places))
    except (csv.Error, pa.ArrowInvalid) as error:
        if "straddl" in str(error):
            raise UserError(f"{path} has a quote that is never closed. Close it.") from None
        raise damaged(path, error) from None
    return pd.concat(blocks).sort_index() if blocks else pd.DataFrame()


def _blocks(path: Path, layout: Layout, opener: Opener, places: Places) -> Iterator[pd.DataFrame]:
    """The used columns of the rows that are not empty, indexed by line."""
    width, rows, delimiter = len(layout.header), 0, _delimiter(layout.separator)
    ragged: dict[int, str] = {}
    """Rows with another number of cells, which Arrow leaves out."""

    def set_aside(row: arrow_csv.InvalidRow) -> str:
        ragged[row.number + layout.skip - 1] = row.text
        return "skip"

    def used(cells: pd.DataFrame) -> pd.DataFrame:
        cells = cells.apply(lambda column: column.str.strip())
        for _, column in cells.items():
            for line, text in column[column.str.contains("\n", regex=False)].items():
                # Lines of a review may hold separators too, but hardly a row's number each.
                inner = text.split("\n")[1:]
                if all(row.count(delimiter) == width - 1 for row in inner[:-1] or inner):
                    raise UserError(
                        f"{path}, line {line}: a quote is not closed, and takes in the rows "
                        "below. Close or remove it."
                    )
        chosen = cells.iloc[:, list(places.values())].set_axis(list(places), axis=1)
        return chosen[cells.ne("").any(axis=1)]

    names, line = list(map(str, range(width))), layout.skip
    with opener() as (text, on_rows):
        for _ in range(layout.skip):
            next_line(text, path)
        reader = arrow_csv.open_csv(
            _Body(text, path, layout),
            arrow_csv.ReadOptions(
                use_threads=False, block_size=BLOCK_CHARACTERS, column_names=names
            ),
            arrow_csv.ParseOptions(
                delimiter=delimiter,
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
                yield used(_evened(path, width, delimiter, passed))
            on_rows(rows)
    if ragged:
        yield used(_evened(path, width, delimiter, ragged))


class _Body(io.RawIOBase):
    """The rest of the text as Arrow wants it: in UTF-8, with a delimiter of one character.

    An empty row comes first, since Arrow refuses a file that has none.
    """

    def __init__(self, text: TextIO, path: Path, layout: Layout) -> None:
        self.text, self.path, self.separator = text, path, layout.separator
        self.waiting = (_delimiter(layout.separator) * (len(layout.header) - 1) + "\n").encode()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if len(self.waiting) < len(buffer):
            block = self.text.read(min(len(buffer), MAX_LINE)).removeprefix("\ufeff")
            lines = block + next_line(self.text, self.path)
            self.waiting += _with_delimiter(lines, self.separator).encode()
        size = min(len(buffer), len(self.waiting))
        buffer[:size], self.waiting = self.waiting[:size], self.waiting[size:]
        return size


def _evened(path: Path, width: int, delimiter: str, ragged: dict[int, str]) -> pd.DataFrame:
    """Empty cells at a row's end may be missing, or be too many."""
    rows = []
    for line, text in ragged.items():
        cells = [cell.strip() for cell in next(csv.reader([text], delimiter=delimiter), [])]
        if any(cells[width:]) or "\n" in "".join(cells[-1:]):
            raise UserError(
                f"{path}, line {line}: it has {len(cells)} fields, not {width}. "
                "Check that row's separators and quotes."
            )
        rows.append(cells[:width] + [""] * (width - len(cells)))
    return pd.DataFrame(rows, index=list(ragged), dtype=str)


def _delimiter(separator: str) -> str:
    return UNIT if separator == "::" else separator


def _with_delimiter(text: str, separator: str) -> str:
    if separator == " ":  # Columns may be lined up with several.
        return re.sub(r"(?m)^ +| +(?= |$)", "", text)
    return text.replace("::", UNIT) if separator == "::" else text
