"""Several sweeps side by side. Their cases may differ, so nothing is tested across them."""

from collections.abc import Iterator, Sequence

from harness.evaluation.metric import label
from harness.report.leaderboard import Leaderboard
from harness.report.tables.scores import TextTable, heading, score

NOTE = "Each column has its own cases and its own daggers. Nothing is tested across columns."


def comparison(boards: Sequence[Leaderboard]) -> Iterator[TextTable]:
    """Per domain, a column for each sweep that has it, by its number in `boards`."""
    by_domain: dict[str, list[tuple[str, dict[str, str]]]] = {}
    for number, board in enumerate(boards, start=1):
        for panel in board.panels:
            rows = board.rows(panel)
            scores = {name: score(rows[name][panel.metric]) for name in board.main_models(panel)}
            head = f"{number}: {board.manifest.data.protocol}\n{label(panel.metric)}"
            by_domain.setdefault(heading(board, panel), []).append((head, scores))
    for title, columns in by_domain.items():
        names = dict.fromkeys(name for _, scores in columns for name in scores)
        cells = [[name, *(scores.get(name, "-") for _, scores in columns)] for name in names]
        yield TextTable(
            title,
            ["model", *(head for head, _ in columns)],
            cells,
            NOTE,
            range(1, len(columns) + 1),
        )
