"""Which tables a report has, by the names that `--show` knows them by."""

from collections.abc import Callable, Iterator

from harness.report.leaderboard import Leaderboard
from harness.report.tables.pairs import pairs
from harness.report.tables.published import published
from harness.report.tables.roles import roles
from harness.report.tables.scores import TextTable, curves, details, summaries
from harness.report.tables.slices import slices
from harness.report.tables.variants import ablations, grids

SECTIONS: dict[str, Callable[[Leaderboard], Iterator[TextTable]]] = {
    "scores": summaries,
    "published": published,
    "curve": curves,
    "ablations": ablations,
    "grid": grids,
    "roles": roles,
    "metrics": details,
    "slices": slices,
    "pairs": pairs,
}
BRIEF = ("scores", "published", "curve", "ablations", "grid", "roles")
COMMANDS = "commands"
"""Not a table: each row's config, and the command that reproduces it."""
