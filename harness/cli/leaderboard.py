"""`harness leaderboard`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from harness.cli import flags
from harness.cli.console import note, results
from harness.errors import UserError, unknown

SHOW = "scores, published, curve, ablations, grid, metrics, slices, pairs or commands."
NEEDS = {
    "published": "It needs the whole HVIDEO release under --protocol paper.",
    "curve": "Sweep with --train-share 0.1,0.3,0.5.",
    "ablations": "Sweep with --ablations.",
    "grid": "Sweep with --grid MODEL.KEY=a,b,c.",
}


class Format(StrEnum):
    table = "table"
    csv = "csv"
    markdown = "markdown"
    latex = "latex"
    html = "html"


def leaderboard(
    folders: Annotated[list[Path], Argument(metavar="DIR...", help="One sweep, or several.")],
    reference: Annotated[
        str | None, Option(metavar="MODEL", help="Test every model against this one.")
    ] = None,
    format: Annotated[Format, Option(case_sensitive=False)] = Format.table,
    show: Annotated[list[str] | None, Option(metavar="a,b", help=SHOW)] = None,
) -> None:
    """Print a sweep's leaderboard from its files alone, or several side by side."""
    from harness.report import captions
    from harness.report.files import to_csv
    from harness.report.latex import to_latex
    from harness.report.leaderboard import build_leaderboard
    from harness.report.markdown import to_markdown
    from harness.report.reproduce import command
    from harness.report.sections import COMMANDS, SECTIONS
    from harness.report.terminal import to_terminal

    names = flags.names(show)
    if names and format not in (Format.table, Format.markdown):
        raise UserError("--show is for the table and markdown formats. Drop it.")
    boards = [build_leaderboard(folder, reference and reference.lower()) for folder in folders]
    for name in (name for name in names if name != COMMANDS):
        if name not in SECTIONS:
            raise unknown("table to --show:", name, [*SECTIONS, COMMANDS])
        if not any(next(SECTIONS[name](board), None) for board in boards):
            raise UserError(
                f"There is no {name} table here. {NEEDS.get(name, 'It needs results.')}"
            )

    if format is Format.table:
        if names != [COMMANDS]:
            results().print(to_terminal(*boards, show=names))
        for standing in (s for b in boards for s in b.standings if COMMANDS in names):
            if standing.scored_runs and (line := command(standing)):
                print(f"# {standing.label}\n{line}")
    elif format is Format.markdown:
        print(to_markdown(*boards, show=names), end="")
    elif format is Format.latex:
        print(to_latex(*boards), end="")
    elif format is Format.html:
        from harness.report.html import to_html

        print(to_html(*boards))
    else:
        for warning in (line for board in boards for line in captions.warnings(board)):
            note(warning)
        print(to_csv(*boards), end="")
