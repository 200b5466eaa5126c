"""Arguments and flags that several commands share."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

Dataset = Annotated[
    str,
    Argument(metavar="DATASET", help="A name from `harness data list`, or a file or folder."),
]
Folder = Annotated[Path, Argument(metavar="DIR", help="A sweep's results folder.")]
MaxEpochs = Annotated[int, Option(min=1, metavar="N", help="Early stopping may end a fit sooner.")]
Preset = Annotated[
    str | None,
    Option(metavar="paper", help="The paper's protocol and published settings, with no search."),
]
Device = Annotated[
    str | None, Option(metavar="D", help="cpu, cuda or cuda:N. By default a GPU, if any.")
]
Threads = Annotated[int | None, Option(min=1, metavar="N", help="By default one per core.")]
Json = Annotated[bool, Option("--json", help="Print one JSON object.")]


def names(values: Iterable[str] | None) -> list[str]:
    """From `a,b`, or the flag given more than once. A model's file keeps its letter case."""
    parts = (part.strip() for value in values or () for part in value.split(","))
    return list(dict.fromkeys(part if ".py" in part else part.lower() for part in parts if part))
