"""One table as it was read: its columns by meaning, before any value is interpreted."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from harness.errors import UserError


@dataclass(frozen=True)
class TableFile:
    path: Path
    columns: pd.DataFrame
    """Named by meaning, and indexed by line number. Text, unless the file types its values."""
    header: Sequence[str]
    places: dict[str, int]
    """Each meaning's place in the header."""
    unit: str = "line"

    def __post_init__(self) -> None:
        if self.columns.empty:
            raise UserError(f"{self.path} has a header but no rows. Check the file.")

    def label(self, meaning: str) -> str:
        return self.header[self.places[meaning]]

    def mapping(self, used: Sequence[str]) -> str:
        meanings = [meaning for meaning in self.places if meaning in used]
        labels = list(map(self.label, meanings))
        unused = [label for label in self.header if label and label not in labels]
        pairs = ", ".join(map(" = ".join, zip(meanings, labels, strict=True)))
        return pairs + (f"; not used: {', '.join(unused[:12])}" if unused else "")

    def refuse(self, bad: pd.Series, column: str, problem: str) -> None:
        """Stop at the first row where `bad` is true, if there is one."""
        if not bad.any():
            return
        line, more = bad.idxmax(), int(bad.sum()) - 1
        value = self.columns.at[line, column]
        empty = pd.isna(value) or value == ""
        what = f"{column} is empty" if empty else f"{column} {str(value)[:40]!r} {problem}"
        others = f", and {more:,} more like it" if more else ""
        cure = "Correct or remove it"
        if column not in ("account", "item") and bad.all():
            cure = f"To leave the column out, pass --columns {column}="
        raise UserError(f"{self.path}, {self.unit} {line}: the {what}{others}. {cure}.")
