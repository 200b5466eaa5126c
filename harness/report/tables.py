"""The leaderboard as tables of text, ready for any format."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import pandas as pd

from harness.report.leaderboard import Leaderboard


@dataclass(frozen=True)
class TextTable:
    title: str
    header: list[str]
    rows: list[list[str]]
    """Best first."""


def summaries(board: Leaderboard) -> Iterator[TextTable]:
    """Per domain: the objective with its interval and test, and other metrics at its cut-off."""
    for title, objective, models in _domains(board):
        cutoff = objective[objective.index("@") :]
        others = [m for m in next(iter(models.values())) if m.endswith(cutoff) and m != objective]
        header = ["model", label(objective), "95% CI", *map(label, others), "vs", "p Holm"]
        rows = []
        for name, metrics in models.items():
            main = metrics[objective]
            known = not math.isnan(main["ci_low"])
            rows.append(
                [
                    name,
                    _score(main),
                    f"{100 * main['ci_low']:.2f}-{100 * main['ci_high']:.2f}" if known else "-",
                    *(_score(metrics[metric]) for metric in others),
                    "-" if pd.isna(main["reference"]) else main["reference"],
                    _p(main["p_holm"]),
                ]
            )
        yield TextTable(title, header, rows)


def details(board: Leaderboard) -> Iterator[TextTable]:
    """Per domain: every metric."""
    for title, _, models in _domains(board):
        header = ["model", *map(label, next(iter(models.values())))]
        rows = [[name, *map(_score, metrics.values())] for name, metrics in models.items()]
        yield TextTable(title, header, rows)


def curves(board: Leaderboard) -> Iterator[TextTable]:
    """Per target with several training shares: the objective against the share."""
    tasks = board.manifest.tasks
    for domain, rows in board.table.groupby("domain", sort=False):
        names = list(dict.fromkeys(rows["task"]))
        if len(names) < 2:
            continue
        objective = tasks[names[0]].objective
        rows = rows[rows["metric"] == objective].sort_values("mean", ascending=False)
        cells = {(row["model"], row["task"]): _score(row) for row in rows.to_dict("records")}
        models = dict.fromkeys([*rows[rows["task"] == names[-1]]["model"], *rows["model"]])
        yield TextTable(
            f"Domain {domain}: {label(objective)} against the training share",
            ["model", *(f"{100 * (tasks[name].train_share or 0):g}%" for name in names)],
            [[model, *(cells.get((model, name), "-") for name in names)] for model in models],
        )


def label(metric: str) -> str:
    return metric.capitalize() if metric.startswith("recall") else metric.upper()


def _domains(board: Leaderboard) -> Iterator[tuple[str, str, dict[str, dict[str, Any]]]]:
    """A title, the objective, and each model's rows by metric, best model first."""
    for (task, domain), rows in board.table.groupby(["task", "domain"], sort=False):
        objective = board.manifest.tasks[str(task)].objective
        models: dict[str, dict[str, Any]] = {}
        for row in rows.to_dict("records"):
            models.setdefault(row["model"], {})[row["metric"]] = row
        ranked = dict(sorted(models.items(), key=lambda pair: -pair[1][objective]["mean"]))
        share = board.manifest.tasks[str(task)].train_share
        trained = f", {100 * share:g}% for training" if share else ""
        yield f"Domain {domain}{trained}, {rows['n_cases'].iloc[0]:,} cases", objective, ranked


def _score(row: dict[Any, Any]) -> str:
    return f"{100 * row['mean']:.2f}{'†' if row['dagger'] else ' '}"


def _p(p: float) -> str:
    if math.isnan(p):
        return "-"
    return "<0.001" if p < 0.001 else f"{p:.3f}"
