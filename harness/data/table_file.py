"""One delimited text file, as people save them, read as columns of text by their meaning."""

import csv
import gzip
import re
import zlib
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import TextIO

import pandas as pd

from harness.errors import UserError

SUFFIXES = (".csv", ".tsv", ".csv.gz", ".tsv.gz")
SEPARATORS = ",\t;|"
HEADER_WITHIN = 50
AMAZON_ENDING = re.compile(r"\d([.,]\d+)? (\d{9,13}(\.0+)?|[\d.]+[eE]\+?\d+)")
# Compared without case, spaces or punctuation. Where a file has several, the first listed wins.
NAMES = {
    "account": "account accountid userid user uid reviewerid customerid customer",
    "item": "itemid item iid asin productid product movieid bookid",
    "domain": "domain domainid category categoryid",
    "rating": "rating ratings overall stars score",
    "time": "timestamp unixreviewtime ts time datetime date",
}


@dataclass(frozen=True)
class TableFile:
    path: Path
    columns: pd.DataFrame
    """Named by meaning, and indexed by line number."""
    labels: dict[str, str]
    """What the file calls each of them."""
    unused: list[str]

    @property
    def mapping(self) -> str:
        used = ", ".join(f"{meaning} = {label}" for meaning, label in self.labels.items())
        return used + (f"; not used: {', '.join(self.unused[:12])}" if self.unused else "")

    def refuse(self, bad: pd.Series, column: str, problem: str) -> None:
        """Stop at the first row where `bad` is true, if there is one."""
        if bad.any():
            line, more = bad.idxmax(), int(bad.sum()) - 1
            value = self.columns.at[line, column]
            what = f"{column} {str(value)[:40]!r} {problem}" if value else f"{column} is empty"
            others = f", and {more:,} more like it" if more else ""
            raise UserError(f"{self.path}, line {line}: the {what}{others}. Correct or remove it.")


def read_table(path: Path) -> TableFile:
    try:
        with _open(path) as file:
            top = list(islice(file, HEADER_WITHIN))
        separator, skip, found, labels = _header(path, top) or _amazon(path, top)
        with _open(path) as file:
            for _ in range(skip):
                file.readline()
            cells = pd.read_csv(
                file, sep=separator, header=None, dtype=str, na_filter=False, skip_blank_lines=False
            )
    except UnicodeDecodeError:
        raise UserError(f"{path} is not UTF-8 text. Save it as CSV in UTF-8.") from None
    except pd.errors.ParserError as error:
        problem = str(error).strip().rpartition("error: ")[2]
        problem = re.sub(r"(?<=line )\d+", lambda number: str(int(number[0]) + skip), problem)
        raise UserError(f"{path}: {problem}. Check that row's separators and quotes.") from None
    except (EOFError, gzip.BadGzipFile, zlib.error, csv.Error) as error:
        raise UserError(f"{path} is damaged ({error}). Get a complete copy.") from None
    cells = cells.apply(lambda column: column.str.strip())
    cells.index += skip + 1
    rows = cells[cells.ne("").any(axis=1)].iloc[1 if labels else 0 :]
    if rows.empty:
        raise UserError(f"{path} has a header but no rows. Check the file.")
    return TableFile(
        path,
        rows[list(found.values())].set_axis(list(found), axis=1),
        {meaning: labels[i] if labels else f"column {i + 1}" for meaning, i in found.items()},
        [label for i, label in enumerate(labels) if label and i not in found.values()],
    )


Layout = tuple[str, int, dict[str, int], list[str]]
"""The separator, the lines to skip, each meaning's column, and the header if there is one."""


def _open(path: Path) -> TextIO:
    if path.suffix.lower() == ".gz":
        return gzip.open(path, "rt", encoding="utf-8-sig")
    return path.open(encoding="utf-8-sig")


def _cells(line: str, separator: str) -> list[str]:
    return [cell.strip() for cell in next(csv.reader([line], delimiter=separator), [])]


def _header(path: Path, top: list[str]) -> Layout | None:
    """The first row that names an account and an item."""
    for skip, line in enumerate(top):
        for separator in SEPARATORS:
            labels = _cells(line, separator)
            plain = [re.sub(r"[\W_]", "", label.lower()) for label in labels]
            found = {}
            for meaning, names in NAMES.items():
                if name := next((name for name in names.split() if name in plain), None):
                    found[meaning] = plain.index(name)
            if {"account", "item"} <= set(found):
                if twice := [labels[c] for c in found.values() if plain.count(plain[c]) > 1]:
                    raise UserError(f"{path} has two columns called {twice[0]}. Remove one.")
                return separator, skip, found, labels
    return None


def _amazon(path: Path, top: list[str]) -> Layout:
    """No header: user, item, rating, Unix time. In the files of 2018, the item comes first."""
    for separator in SEPARATORS:
        rows = [(skip, _cells(line, separator)) for skip, line in enumerate(top)]
        rows = [row for row in rows if sum(map(bool, row[1])) >= 3]  # The others are titles.
        fits = any(AMAZON_ENDING.fullmatch(" ".join(cells[2:]).strip()) for _, cells in rows)
        if fits and "".join(rows[0][1][3:])[:1].isdigit():  # Or the first row is a header.
            skip, cells = rows[0]
            item_first = re.fullmatch(r"\w{10} A[0-9A-Z]{10,}", " ".join(cells[:2]))
            account = 1 if item_first else 0
            found = {"account": account, "item": 1 - account, "rating": 2, "time": 3}
            return separator, skip, found, []
    raise UserError(
        f"{path} has no header that names a user and an item, and is not in Amazon's layout "
        "(user,item,rating,timestamp). Start it with a row such as: user,item,domain,rating"
    )
