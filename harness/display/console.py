"""Results go to standard output; progress and notes go to standard error."""

import sys
from typing import TextIO

from rich.console import Console


def results() -> Console:
    return Console(file=sys.stdout, markup=False, highlight=False, emoji=False)


def notes(file: TextIO | None = None) -> Console:
    return Console(
        file=file or sys.stderr, force_jupyter=False, markup=False, highlight=False, emoji=False
    )


def note(text: str) -> None:
    notes().print(text, soft_wrap=True)
