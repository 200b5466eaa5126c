"""The leaderboard's files."""

from pathlib import Path

from harness.atomic import write_text
from harness.report.leaderboard import COLUMNS, Leaderboard
from harness.report.markdown import to_markdown


def to_csv(board: Leaderboard) -> str:
    table = board.table[COLUMNS].copy()
    for column in ("dataset", "task", "domain", "model", "reference"):
        # An apostrophe stops a spreadsheet from running a name as a formula.
        table[column] = (
            table[column].astype("string").str.replace(r"^([=+\-@\t\r])", r"'\1", regex=True)
        )
    return table.to_csv(index=False, lineterminator="\n")


WRITERS = {"leaderboard.csv": to_csv, "leaderboard.md": to_markdown}


def write_leaderboards(board: Leaderboard, folder: Path) -> None:
    for name, writer in WRITERS.items():
        write_text(folder / name, writer(board))


def remove_leaderboards(folder: Path) -> None:
    """For a sweep that is about to change: an outdated table must not pass for its result."""
    for name in WRITERS:
        (folder / name).unlink(missing_ok=True)
