"""Arguments and flags that several commands share."""

import csv
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from harness.errors import UserError

if TYPE_CHECKING:
    from harness.protocols.options import DataOptions

DATA = "Data"

Dataset = Annotated[
    str,
    Argument(metavar="DATASET", help="A name from `harness data list`, or a file or folder."),
]
Folder = Annotated[Path, Argument(metavar="DIR", help="A sweep's results folder.")]
Protocol = Annotated[
    str | None,
    Option(
        metavar="NAME",
        help="accounts keeps accounts apart; paper is PSJNet's leaking split; ratings is CDT's.",
        rich_help_panel=DATA,
    ),
]
Domains = Annotated[
    list[str] | None, Option(metavar="a,b", help="Keep only these domains.", rich_help_panel=DATA)
]
Target = Annotated[
    list[str] | None,
    Option(metavar="a,b", help="Under ratings. By default each in turn.", rich_help_panel=DATA),
]
TrainShare = Annotated[
    list[str] | None,
    Option(
        metavar="X,Y",
        help="Under ratings: how much of the target to train on, up to 0.5.",
        rich_help_panel=DATA,
    ),
]
MaxHistory = Annotated[
    int, Option(min=1, metavar="N", help="The most events a model sees.", rich_help_panel=DATA)
]
ValidCases = Annotated[
    int, Option(min=1, metavar="N", help="The most cases to validate on.", rich_help_panel=DATA)
]
MaxEpochs = Annotated[int, Option(min=1, metavar="N", help="Early stopping may end a fit sooner.")]
Preset = Annotated[
    str | None,
    Option(metavar="paper", help="The paper's protocol and published settings, with no search."),
]
Json = Annotated[bool, Option("--json", help="Print one JSON object.")]


def names(values: Iterable[str] | None) -> list[str]:
    """From `a,b`, or the flag given more than once."""
    parts = (part.strip().lower() for value in values or () for part in value.split(","))
    return list(dict.fromkeys(filter(None, parts)))


def data_options(
    protocol: str | None,
    domains: list[str] | None,
    target: list[str] | None,
    train_share: list[str] | None,
    max_history: int,
    valid_cases: int,
) -> "DataOptions":
    from harness.protocols.options import DataOptions

    try:
        shares = tuple(map(float, names(train_share)))
    except ValueError:
        raise UserError("--train-share takes numbers, such as 0.1,0.3,0.5.") from None
    return DataOptions(
        protocol=protocol,
        domains=_domain_names(domains),
        target=_domain_names(target),
        train_share=shares,
        max_history=max_history,
        valid_cases=valid_cases,
    )


def _domain_names(values: list[str] | None) -> tuple[str, ...]:
    """As a row of CSV, so that a name with a comma can be given in double quotes."""
    rows = csv.reader(values or (), skipinitialspace=True)
    return tuple(name.strip() for row in rows for name in row if name.strip())
