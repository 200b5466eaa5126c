"""Arguments and flags that belong to the command line alone."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

Dataset = Annotated[
    str,
    Argument(metavar="DATASET", help="A name from `harness data list`, or a file or folder."),
]
Folder = Annotated[Path, Argument(metavar="DIR", help="A sweep's results folder.")]
Model = Annotated[
    str, Argument(metavar="MODEL", help="A name from `harness models`, or my_model.py:MyModel.")
]
Json = Annotated[bool, Option("--json", help="Print one JSON object.")]
