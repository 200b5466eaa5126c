"""The leaderboard as Markdown."""

import re
from collections.abc import Sequence

from harness.report.leaderboard import Leaderboard
from harness.report.tables import captions
from harness.report.tables.commands import command
from harness.report.tables.comparison import comparison
from harness.report.tables.scores import WORD_COLUMNS, TextTable
from harness.report.tables.sections import COMMANDS, SECTIONS


def to_markdown(*boards: Leaderboard, show: Sequence[str] = ()) -> str:
    several = len(boards) > 1
    blocks = ["# Sweeps side by side", *map(_table, comparison(boards))] if several else []
    for number, board in enumerate(boards, start=1):
        blocks.append(f"# {f'{number}: ' * several}{escape(captions.title(board))}")
        blocks += [f"> **{escape(warning)}**" for warning in captions.warnings(board)]
        for name in (name for name in show or SECTIONS if name in SECTIONS):
            blocks += map(_table, SECTIONS[name](board))
        blocks += ["## Notes", "\n".join(f"- {escape(note)}" for note in captions.notes(board))]
        if COMMANDS in show or not show:
            blocks.append("## Each row's config, as the command that reproduces it")
            for standing in (standing for standing in board.standings if standing.scored_runs):
                if line := command(standing):
                    blocks += [escape(standing.label), re.sub(r"(?m)^|(?<=\r)", "    ", line)]
    return "\n\n".join(blocks) + "\n"


def escape(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|#&~$])", r"\\\1", " ".join(text.split()))


def _table(table: TextTable) -> str:
    rule = ["---" if name in WORD_COLUMNS else "---:" for name in table.header]
    rows = [list(map(escape, row)) for row in table.rows]
    for row, column in table.best():
        rows[row][column] = re.sub(r"[\d.]+", r"**\g<0>**", rows[row][column])
    lines = [map(escape, table.header), rule, *rows]
    grid = "\n".join(f"| {' | '.join(cells)} |" for cells in lines)
    return "\n\n".join(filter(None, [f"## {escape(table.title)}", grid, escape(table.note)]))
