"""`harness leaderboard`."""

from enum import StrEnum
from typing import Annotated

import typer

from harness.cli import flags
from harness.cli.console import note, results


class Format(StrEnum):
    table = "table"
    csv = "csv"
    markdown = "markdown"


def leaderboard(
    folder: flags.Folder,
    reference: Annotated[
        str | None, typer.Option(metavar="MODEL", help="Test every model against this one.")
    ] = None,
    format: Annotated[Format, typer.Option(case_sensitive=False)] = Format.table,
) -> None:
    """Print a sweep's leaderboard, from its files alone."""
    from harness.report import captions
    from harness.report.files import to_csv
    from harness.report.leaderboard import build_leaderboard
    from harness.report.markdown import to_markdown
    from harness.report.terminal import to_terminal

    board = build_leaderboard(folder, reference and reference.lower())
    if format is Format.table:
        results().print(to_terminal(board))
    elif format is Format.markdown:
        print(to_markdown(board), end="")
    else:
        for warning in captions.warnings(board):
            note(warning)
        print(to_csv(board), end="")
