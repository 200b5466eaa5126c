"""What the user says that their files mean: the answers to the reader's questions."""

from collections.abc import Mapping
from typing import Any, Literal

from pydantic import field_validator

from harness.data.columns import parse_columns
from harness.errors import UserError
from harness.options import Options, flag, split_cells


class Hints(Options):
    """Empty means that the files themselves have to show it."""

    columns: dict[str, str] = flag(
        {}, "MEANING=COLUMN", "Where a column's name is not a usual one: account=who,time=when."
    )
    layout: Literal["table", "lines", "items"] | None = flag(
        None, "table|lines|items", "A line is a row, a user with their items, or only items."
    )
    files: Literal["domains", "parts"] | None = flag(
        None, "domains|parts", "Each file is a domain, or a part of one log."
    )
    skip: tuple[str, ...] = flag((), "NAME", "Leave out these files of a folder.")
    events: tuple[str, ...] = flag((), "a,b", "The kinds of event that count, such as click.")
    missing_ids: Literal["drop", "keep"] | None = flag(
        None, "drop|keep", "Rows whose account or item is empty, or a placeholder such as NA."
    )
    dates: Literal["day-first", "month-first"] | None = flag(
        None, "day-first|month-first", "How to read 01/02/2024."
    )
    decimal: Literal["point", "comma"] | None = flag(
        None, "point|comma", "The mark before a number's decimals."
    )

    @field_validator("columns", mode="before")
    @classmethod
    def _meanings(cls, given: Any) -> dict[str, str]:
        if isinstance(given, Mapping):
            return parse_columns(f"{meaning}={label}" for meaning, label in given.items())
        return parse_columns(split_cells(given))

    def with_columns(self, columns: Mapping[str, str]) -> "Hints":
        return self.model_copy(update={"columns": dict(columns)})

    def only(self, *keys: str, reader: str) -> None:
        """Refuse the hints that a reader would ignore."""
        if ignored := [self.flag_name(key) for key, value in self if value and key not in keys]:
            raise UserError(f"{reader}. Drop {' and '.join(ignored)}.")
