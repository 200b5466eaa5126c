"""Copies what may be committed of finished sweeps into `results/reference/`.

Per-case files and weights stay behind: they hold the data's own ids.

Usage: python benchmarks/keep_reference.py SWEEP_FOLDER...
"""

import sys
from pathlib import Path

import pandas as pd
import yaml

from harness.report.formats.files import csv_text, to_csv
from harness.report.formats.markdown import to_markdown
from harness.report.leaderboard import Leaderboard, build_leaderboard
from harness.report.statistics import Estimate

REFERENCE = Path(__file__).parents[1] / "results" / "reference"


def keep(sweep: Path, reference: Path) -> None:
    board = build_leaderboard(sweep)
    if lacking := [s.label for s in board.standings if not (s.finished and s.scored_runs)]:
        sys.exit(f"{sweep} has no full result for {', '.join(lacking)}. Finish it first.")
    best = {
        s.label: {
            "config": s.config,
            "best_epochs": {run.seed: run.best_epoch for run in s.scored_runs},
        }
        for s in board.standings
    }
    environments = [each.model_dump() for each in board.manifest.environments]
    files = {
        "leaderboard.md": to_markdown(board),
        "leaderboard.csv": to_csv(board),
        "differences.csv": differences(board),
        "trials.csv": (sweep / "trials.csv").read_text(encoding="utf-8"),
        "best-configs.yaml": yaml.safe_dump(best, sort_keys=False, default_flow_style=None),
        "environments.yaml": yaml.safe_dump(environments, sort_keys=False),
    }
    out = reference / sweep.resolve().name
    out.mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        (out / name).write_text(text, encoding="utf-8")


def differences(board: Leaderboard) -> str:
    """Each row less its rival, with a 95% interval. Without the cases it could not be had again."""
    names = ["task", "domain", "model", "metric", "reference"]
    rows = [
        [*(row[name] for name in names), row["gain"], *_interval(row), row["dagger"]]
        for row in board.table.dropna(subset="gain").to_dict("records")
    ]
    table = pd.DataFrame(rows, columns=[*names, "difference", "ci_low", "ci_high", "dagger"])
    return csv_text(table, names)


def _interval(row: dict) -> tuple[float, float]:
    return Estimate(row["gain"], row["error"], row["df"]).interval()


if __name__ == "__main__":
    for folder in sys.argv[1:] or sys.exit(__doc__):
        keep(Path(folder), REFERENCE)
