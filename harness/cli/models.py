"""`harness models`."""

from typing import Annotated

import typer

from harness import api
from harness.cli.printing import print_frame
from harness.display.console import note, results


def models(
    name: Annotated[
        str | None, typer.Argument(metavar="[MODEL]", help="Show this model's settings.")
    ] = None,
) -> None:
    """List the models, or one model's settings and search space."""
    table = api.models(name)
    if name is None:
        print_frame(table)
        return note("`harness models MODEL` shows a model's settings and search space.")
    results().print(f"{table.attrs['model']}: {table.attrs['about']}", style="bold")
    if table.empty:
        return print("It has no settings.")
    print_frame(table)
