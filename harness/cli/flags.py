"""Arguments and flags that several commands share."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

DATA = "Data"

Dataset = Annotated[
    str,
    Argument(metavar="DATASET", help="hvideo, demo, an imported name, or the path of a folder."),
]
Folder = Annotated[Path, Argument(metavar="DIR", help="A sweep's results folder.")]
Protocol = Annotated[
    str | None,
    Option(
        metavar="NAME",
        help="accounts (the default) keeps accounts apart; paper is the published, leaking split.",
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
