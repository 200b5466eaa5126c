"""The leaderboard's files."""

from pathlib import Path

import pandas as pd

from harness.atomic import staged, write_text
from harness.report.formats.latex import to_latex
from harness.report.formats.markdown import to_markdown
from harness.report.leaderboard import COLUMNS, Leaderboard

FILES = tuple(f"leaderboard.{kind}" for kind in ("csv", "md", "tex", "html"))


def to_csv(*boards: Leaderboard) -> str:
    table = pd.concat(board.frame()[COLUMNS] for board in boards)
    return csv_text(table, ["dataset", "task", "domain", "model", "reference"])


def csv_text(table: pd.DataFrame, names: list[str]) -> str:
    """An apostrophe stops a spreadsheet from running a value of `names` as a formula."""
    safe = {
        n: table[n].astype("string").str.replace(r"^([=+\-@\t\r])", r"'\1", regex=True)
        for n in names
    }
    return table.assign(**safe).to_csv(index=False, lineterminator="\n")


def write_leaderboards(board: Leaderboard, folder: Path) -> None:
    from harness.report.formats.charts import charts  # Matplotlib is slow to import.
    from harness.report.formats.html import to_html

    remove_leaderboards(folder)
    for name, writer in zip(FILES, (to_csv, to_markdown, to_latex), strict=False):
        write_text(folder / name, writer(board))
    drawn, slugs = charts(board), []
    write_text(folder / "leaderboard.html", to_html(board, drawn=[drawn]))
    for chart in drawn:
        slugs.append(chart.slug)
        again = f"_{slugs.count(chart.slug)}" if slugs.count(chart.slug) > 1 else ""
        with staged(folder / "charts" / f"{chart.slug}{again}.pdf") as draft:
            draft.write_bytes(chart.render("pdf"))


def remove_leaderboards(folder: Path) -> None:
    """For a sweep that is about to change: an outdated table must not pass for its result."""
    for file in [*(folder / name for name in FILES), *folder.glob("charts/*.pdf")]:
        file.unlink(missing_ok=True)
