"""The leaderboard as Markdown."""

import re

from harness.registry.space import show_all
from harness.report import captions
from harness.report.leaderboard import Leaderboard
from harness.report.tables import TextTable, curves, details, summaries


def to_markdown(board: Leaderboard) -> str:
    blocks = [f"# {escape(captions.title(board))}"]
    blocks += [f"> **{escape(warning)}**" for warning in captions.warnings(board)]
    for summary, detail in zip(summaries(board), details(board), strict=True):
        blocks += [f"## {escape(summary.title)}", _table(summary)]
        if not set(detail.header) <= set(summary.header):
            blocks.append(_table(detail))
    for curve in curves(board):
        blocks += [f"## {escape(curve.title)}", _table(curve)]
    blocks += ["## Notes", "\n".join(f"- {escape(note)}" for note in captions.notes(board))]
    configs = [
        f"- {escape(standing.label)}: {escape(show_all(standing.scored_runs[0].config))}"
        for standing in board.standings
        if standing.scored_runs and standing.entry.base
    ]
    if configs:
        blocks += ["## Confirmed configs", "\n".join(configs)]
    return "\n\n".join(blocks) + "\n"


def escape(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|#&~$])", r"\\\1", " ".join(text.split()))


def _table(table: TextTable) -> str:
    rule = ["---" if name in ("model", "vs") else "---:" for name in table.header]
    lines = [map(escape, table.header), rule, *(map(escape, row) for row in table.rows)]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)
