"""Options that are flags on the command line and keywords in Python, declared and checked once."""

import csv
import re
import shlex
from collections.abc import Iterable, Mapping
from typing import Any, Literal, Self, get_args, get_origin

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from harness.errors import UserError, unknown


def flag(default: Any, metavar: str, help: str, name: str = "", **limits: Any) -> Any:
    """A field of `Options`. `name` is the flag's, where that is not the field's own."""
    shown: Any = {"metavar": metavar, "name": name}
    return Field(default, description=help, json_schema_extra=shown, **limits)


class Options(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    @classmethod
    def parse(cls, **given: Any) -> Self:
        """From flags as they were typed, or from Python's values. None means the default."""
        for key in (key for key in given if key not in cls.model_fields):
            raise unknown("argument", key, cls.model_fields)
        try:
            return cls.model_validate(
                {k: cls._read(k, v) for k, v in given.items() if v is not None}
            )
        except ValidationError as error:
            problem = error.errors()[0]
            name, message = cls.flag_name(str(problem["loc"][0])), problem["msg"]
            raise UserError(
                f"{name}: {message[0].lower()}{message[1:]}, not {problem['input']!r}."
            ) from None

    @classmethod
    def take(cls, given: dict[str, Any]) -> Self:
        """Parses its own keywords, and removes them from `given`."""
        return cls.parse(**{key: given.pop(key) for key in cls.model_fields if key in given})

    @classmethod
    def flag_name(cls, key: str) -> str:
        extra: Any = cls.model_fields[key].json_schema_extra
        return extra["name"] or "--" + key.replace("_", "-")

    @classmethod
    def from_flags(cls, flags: Iterable[str]) -> Self:
        """The inverse of `flags`."""
        keys = {cls.flag_name(key): key for key in cls.model_fields}
        given: dict[str, Any] = {}
        for name, equals, value in (each.partition("=") for each in flags):
            again = f"{given[keys[name]]}," if keys[name] in given else ""
            given[keys[name]] = again + value if equals else True
        return cls.parse(**given)

    def flags(self) -> list[str]:
        """Those that differ from their defaults, as arguments of a command."""
        return [
            self.flag_name(key) + ("" if value is True else f"={as_typed(value)}")
            for key, value in self
            if value != type(self).model_fields[key].default
        ]

    @classmethod
    def _read(cls, key: str, value: Any) -> Any:
        """A list may be `a,b`, and a choice may be in any letter case."""
        kind = cls.model_fields[key].annotation
        if get_origin(kind) is tuple:
            return split_cells(value)
        is_choice = Literal in map(get_origin, (kind, *get_args(kind)))
        return value.lower() if is_choice and isinstance(value, str) else value


def split_cells(values: Any) -> tuple[Any, ...]:
    """Each text is a row of CSV, so that a name with a comma can be given in double quotes."""
    cells: list[Any] = []
    for value in (
        values if isinstance(values, Iterable) and not isinstance(values, str) else [values]
    ):
        if isinstance(value, type):
            cells.append(value)
        else:
            row = next(csv.reader([str(value)], skipinitialspace=True), [])
            cells += filter(None, map(str.strip, row))
    return tuple(cells)


def as_typed(value: Any) -> str:
    if isinstance(value, Mapping):
        value = tuple(f"{key}={each}" for key, each in value.items())
    return ",".join(csv_cell(str(v)) for v in value) if isinstance(value, tuple) else str(value)


def csv_cell(text: str) -> str:
    """As one value of a flag that takes several, separated by commas."""
    return '"' + text.replace('"', '""') + '"' if re.search('[,"]', text) else text


def typed(name: str, *values: str) -> str:
    """A flag with its values, as the user can paste it into a shell."""
    return f"{name} {shlex.quote(as_typed(values))}"
