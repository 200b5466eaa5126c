"""The leaderboard on screen."""

from rich import box
from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from harness.report import captions
from harness.report.leaderboard import Leaderboard
from harness.report.tables import TextTable, curves, summaries


def to_terminal(board: Leaderboard) -> Group:
    parts: list[RenderableType] = [Text(captions.title(board), "bold")]
    parts += [Text(warning, "yellow") for warning in captions.warnings(board)]
    for table in [*summaries(board), *curves(board)]:
        parts += [Text(), Text(table.title, "bold"), rich_table(table, left=("model", "vs"))]
    return Group(*parts, Text(), *(Text(note, "dim") for note in captions.notes(board)))


def rich_table(table: TextTable, left: tuple[str, ...] | None = None) -> Table:
    """Columns not in `left` hold numbers. Cells fold rather than lose characters."""
    shown = Table(box=box.SIMPLE_HEAD, show_edge=False, padding=(0, 1, 0, 0), pad_edge=False)
    for name in table.header:
        numeric = left is not None and name not in left
        shown.add_column(Text(name), justify="right" if numeric else "left", overflow="fold")
    for row in table.rows:
        # Rich strips a plain space, and with it the alignment of scores that have no dagger.
        shown.add_row(*(Text(cell[:-1] + "\xa0" if cell.endswith(" ") else cell) for cell in row))
    return shown
