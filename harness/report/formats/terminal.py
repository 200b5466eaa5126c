"""The leaderboard on screen."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest

from rich import box
from rich.cells import cell_len
from rich.console import Group, JustifyMethod, RenderableType
from rich.control import strip_control_codes
from rich.table import Table
from rich.text import Text

from harness.report.leaderboard import Leaderboard
from harness.report.tables import captions
from harness.report.tables.comparison import comparison
from harness.report.tables.scores import WORD_COLUMNS, TextTable
from harness.report.tables.sections import BRIEF, SECTIONS

WIDTH = 80


def to_terminal(*boards: Leaderboard, show: Sequence[str] = ()) -> Group:
    """Of several sweeps, only the comparison, unless `show` asks for their own tables."""
    parts: list[RenderableType] = []
    several = len(boards) > 1
    for number, board in enumerate(boards, start=1):
        parts.append(Text(f"{number}: " * several + captions.title(board), "bold"))
        parts += [Text(warning, "yellow") for warning in captions.warnings(board)]
        if show or not several:
            names = [name for name in show or BRIEF if name in SECTIONS]
            parts += _tables([table for name in names for table in SECTIONS[name](board)])
            parts += [Text(), *(Text(note, "dim") for note in captions.notes(board))]
            parts += [Text()] * several
    return Group(*parts, *_tables(list(comparison(boards)) if several else []))


def _tables(tables: list[TextTable]) -> Iterator[RenderableType]:
    for index, table in enumerate(tables):
        yield from (Text(), Text(table.title, "bold"))
        yield from (rich_table(part, left=WORD_COLUMNS) for part in _fitted(table))
        if table.note and all(later.note != table.note for later in tables[index + 1 :]):
            yield Text(table.note, "dim")


def _fitted(table: TextTable) -> Iterator[TextTable]:
    """A wide table in several parts that each repeat its first column, so that no number folds."""
    columns = list(zip(table.header, *table.rows, strict=True))
    widths = [2 + max(cell_len(line) for cell in c for line in cell.split("\n")) for c in columns]
    first, parts = min(widths[0], WIDTH // 2) - 2, [[0]]
    for index in range(1, len(columns)):
        if parts[-1][1:] and first + sum(widths[i] for i in [*parts[-1][1:], index]) > WIDTH:
            parts.append([0])
        parts[-1].append(index)
    for part in parts:
        header, *rows = map(list, zip(*(columns[index] for index in part), strict=True))
        scores = [place for place, index in enumerate(part) if index in table.scores]
        yield TextTable(table.title, header, rows, scores=scores)


def rich_table(table: TextTable, left: tuple[str, ...] | None = None) -> Table:
    """Columns not in `left` hold numbers. Cells fold rather than lose characters."""
    shown = Table(box=box.SIMPLE_HEAD, show_edge=False, padding=(0, 1, 0, 0), pad_edge=False)
    for name in table.header:
        numeric = left is not None and name not in left
        side: JustifyMethod = "right" if numeric else "left"
        shown.add_column(Text(name), justify=side, overflow="fold", no_wrap=numeric)
    best = table.best()
    for at, row in enumerate(table.rows):
        # Rich strips a plain space, and with it the alignment of scores that have no dagger.
        cells = (cell[:-1] + "\xa0" if cell.endswith(" ") else cell for cell in row)
        shown.add_row(*(Text(cell, "bold" * ((at, n) in best)) for n, cell in enumerate(cells)))
    return shown


def plain_table(
    header: Sequence[str], rows: list[list[str]], left: tuple[str, ...] | None = None
) -> str:
    """`rich_table` for very many rows, without styles or folding."""
    lines = [
        line
        for row in [header, *rows]
        for line in zip_longest(*(cell.split("\n") for cell in row), fillvalue="")
    ]
    columns = []
    for name, cells in zip(header, zip(*lines, strict=True), strict=True):
        shown = {cell: strip_control_codes(cell) for cell in set(cells)}
        width, numeric = max(map(cell_len, shown.values())), left is not None and name not in left
        for cell, text in shown.items():
            gap = " " * (width - cell_len(text))
            shown[cell] = gap + text if numeric else text + gap
        columns.append([shown[cell] for cell in cells])
    top, *rest = map("  ".join, zip(*columns, strict=True))
    return "\n".join([top, "─" * cell_len(top), *rest])
