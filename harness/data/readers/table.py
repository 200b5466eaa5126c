"""A table as a reader hands it over: cells, before any of them is given a meaning."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from harness.data.columns import Places
from harness.errors import UserError, question
from harness.options import typed

SAMPLE_ROWS = 5000


@dataclass(frozen=True)
class Table:
    path: Path
    header: Sequence[str]
    sample: pd.DataFrame
    """The first rows, as text. Its columns are the places in the header."""
    read: Callable[[Places], pd.DataFrame]
    """Every row of these columns, by line number. Text, unless the file types its values."""
    headed: bool = True
    """If not, the header is the columns' numbers."""
    fixed: Places = field(default_factory=dict)
    """What its columns mean, where the layout leaves no choice."""
    unit: str = "line"
    sheet: str = ""
    """Its name, where a workbook has several."""
    remarks: tuple[str, ...] = ()
    """How the file was read, where the user may want to check that."""

    def __str__(self) -> str:
        return f"{self.path}{self.sheet and ', sheet '}{self.sheet}"

    def label(self, place: int) -> str:
        return self.header[place] if self.headed else f"column {self.header[place]}"

    def naming(self, **places: int | None) -> str:
        """The `--columns` that gives these meanings these places, or leaves them out."""
        pairs = (f"{key}={'' if at is None else self.header[at]}" for key, at in places.items())
        return typed("--columns", *pairs)


@dataclass(frozen=True)
class Cells:
    """A table's chosen columns."""

    table: Table
    places: Places
    columns: pd.DataFrame
    """Named by meaning, and indexed by line number."""

    def at(self, line: object) -> str:
        return f"{self.table}, {self.table.unit} {line}"

    def refuse(self, bad: pd.Series, column: str, problem: str, *answers: tuple[str, str]) -> None:
        """Stop at the first row where `bad` is true, if there is one."""
        if not bad.any():
            return
        line, more = bad.idxmax(), int(bad.sum()) - 1
        value = self.columns[column][bad].iloc[0]
        empty = pd.isna(value) or value == ""
        what = f"{column} is empty" if empty else f"{column} {str(value)[:40]!r} {problem}"
        cause = f"{self.at(line)}: the {what}" + (f", and {more:,} more like it" if more else "")
        if column not in ("account", "item") and bad.mean() > 0.5 and not self.table.fixed:
            answers += ((f"--columns {column}=", "to leave the column out"),)
        raise question(cause, *answers) if answers else UserError(f"{cause}. Correct or remove it.")
