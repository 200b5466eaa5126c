"""The data flags, written once for every command that splits a dataset."""

import csv
import inspect
import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from harness.cli.flags import names
from harness.errors import UserError, unknown

if TYPE_CHECKING:
    from harness.protocols.options import DataOptions


def _flag(metavar: str, help: str, **limits: Any) -> Any:
    return Option(metavar=metavar, help=help, rich_help_panel="Data", **limits)


Columns = Annotated[
    list[str] | None,
    _flag("MEANING=COLUMN", "Where a column's name is not a usual one: account=who,time=when."),
]


@dataclass(frozen=True)
class DataFlags:
    protocol: Annotated[
        str | None, _flag("NAME", "accounts, time, paper or ratings. By default, by the data.")
    ] = None
    columns: Columns = None
    domains: Annotated[list[str] | None, _flag("a,b", "Keep only these domains.")] = None
    target: Annotated[list[str] | None, _flag("a,b", "Under ratings. By default each.")] = None
    train_share: Annotated[
        list[str] | None, _flag("X,Y", "Under ratings: how much of the target trains, up to 0.5.")
    ] = None
    split_seed: Annotated[int, _flag("N", "Draws another split.", min=0, max=2**31)] = 0
    seen: Annotated[
        str | None, _flag("keep|exclude", "Whether a case's own items are candidates.")
    ] = None
    max_history: Annotated[int, _flag("N", "The most events a model sees.", min=1)] = 50
    min_rating: Annotated[float | None, _flag("X", "Drop events rated lower.")] = None
    min_account_events: Annotated[int, _flag("N", "Drop accounts with fewer.", min=1)] = 1
    min_item_events: Annotated[int, _flag("N", "Drop items with fewer.", min=1)] = 1
    valid_cases: Annotated[int, _flag("N", "The most cases to validate on.", min=1)] = 20_000
    refit: Annotated[
        bool,
        Option("--refit", help="Before test, train on validation too.", rich_help_panel="Data"),
    ] = False

    def options(self) -> "DataOptions":
        from harness.protocols.options import DataOptions

        try:
            shares = tuple(map(float, names(self.train_share)))
        except ValueError:
            raise UserError("--train-share takes numbers, such as 0.1,0.3,0.5.") from None
        if self.seen is not None and self.seen.lower() not in ("keep", "exclude"):
            raise unknown("choice of --seen:", self.seen, ["keep", "exclude"])
        if not math.isfinite(self.min_rating or 0):
            raise UserError("--min-rating takes a number, such as 4.")
        parsed = {
            "domains": _domain_names(self.domains),
            "target": _domain_names(self.target),
            "train_share": shares,
            "seen": self.seen and self.seen.lower(),
        }
        given = {key: getattr(self, key) for key in DataOptions.model_fields}
        return DataOptions.model_validate(given | parsed)


def with_data_flags(command: Callable[..., None]) -> Callable[..., None]:
    """Shows Typer the fields of `DataFlags` in place of the command's `data_flags` parameter."""
    fields = inspect.signature(DataFlags).parameters
    own = [p for p in inspect.signature(command).parameters.values() if p.name != "data_flags"]

    @wraps(command)
    def run(**given: Any) -> None:
        data_flags = DataFlags(**{name: given.pop(name) for name in fields})
        command(data_flags=data_flags, **given)

    parameters = [*own, *fields.values()]
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run


def _domain_names(values: list[str] | None) -> tuple[str, ...]:
    """As a row of CSV, so that a name with a comma can be given in double quotes."""
    rows = csv.reader(values or (), skipinitialspace=True)
    return tuple(name.strip() for row in rows for name in row if name.strip())
