"""From a results folder's files to the leaderboard's numbers."""

import math
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np
import pandas as pd

from harness.errors import UserError, unknown
from harness.report import statistics
from harness.report.rivals import doubt, rivals
from harness.sweep.folder import ResultsFolder
from harness.sweep.manifest import Manifest
from harness.sweep.standing import Standing

ALPHA = 0.05
COLUMNS = [
    *("dataset", "protocol", "task", "domain", "model", "metric"),
    *("mean", "std", "ci_low", "ci_high", "valid_mean", "n_seeds", "n_cases"),
    *("reference", "p_value", "p_holm", "p_paired"),
]


@dataclass(frozen=True)
class Leaderboard:
    manifest: Manifest
    standings: list[Standing]
    table: pd.DataFrame
    """`COLUMNS`, then `gain` over the reference and `dagger`. Scores are fractions."""
    reference: str | None

    @property
    def failed(self) -> list[Standing]:
        """The models that ended without a result."""
        return [s for s in self.standings if s.finished and not s.scored_runs]


def build_leaderboard(path: Path, reference: str | None = None) -> Leaderboard:
    folder = ResultsFolder(path)
    manifest = folder.manifest()
    standings = list(folder.standings(manifest).values())
    scored = [standing for standing in standings if standing.scored_runs]
    if reference is not None and reference not in (names := [s.model for s in scored]):
        raise unknown("model with results to be the --reference:", reference, names)
    rows = []
    for task in manifest.tasks:
        rows += _task_rows(folder, {s.model: s for s in standings if s.task == task}, reference)
    table = pd.DataFrame(rows, columns=[*COLUMNS, "gain", "trusted", "ablation"])
    families = table.groupby(["task", "domain", "metric", "ablation"])["p_value"]
    table["p_holm"] = families.transform(lambda p: statistics.holm(p.to_numpy(float)))
    table["dagger"] = table["trusted"].eq(True) & (table["gain"] > 0) & (table["p_holm"] < ALPHA)
    return Leaderboard(manifest, standings, table.drop(columns=["trusted", "ablation"]), reference)


def _task_rows(
    folder: ResultsFolder, standings: dict[str, Standing], reference: str | None
) -> list[dict[str, Any]]:
    runs = {
        name: [folder.cases((s.task, name), run.seed) for run in s.scored_runs]
        for name, s in standings.items()
        if s.scored_runs
    }
    if not runs:
        return []
    first = next(iter(runs))
    cases = runs[first][0][["case", "account", "domain"]]
    for name, frames in runs.items():
        if not all(frame[cases.columns].equals(cases) for frame in frames):
            raise UserError(f"{name} and {first} were scored on other cases. Use --redo on them.")

    task = standings[first].manifest.tasks[standings[first].task]
    rows = []
    for domain in task.audit.domains:
        chosen = (cases["domain"] == domain).to_numpy()
        account = pd.factorize(cases["account"][chosen])[0]
        for metric in task.metrics:
            values = {
                name: np.stack([frame[metric].to_numpy()[chosen] for frame in frames])
                for name, frames in runs.items()
            }
            rows += [
                _score(standings[name], domain, metric, values[name], account)
                | _test(name, standings, values, account, reference)
                for name in values
            ]
    return rows


def _score(
    standing: Standing, domain: str, metric: str, values: np.ndarray, account: np.ndarray
) -> dict[str, Any]:
    estimate = statistics.score(values, account)
    low, high = np.clip(estimate.interval(), 0, 1)
    valid = [run.valid[domain][metric] for run in standing.scored_runs if domain in run.valid]
    return {
        "dataset": standing.manifest.dataset,
        "protocol": standing.manifest.data.protocol,
        "task": standing.task,
        "domain": domain,
        "model": standing.model,
        "metric": metric,
        "mean": estimate.mean,
        "std": values.mean(1).std(ddof=1) if len(values) > 1 else math.nan,
        "ci_low": low,
        "ci_high": high,
        "valid_mean": fmean(valid) if valid else math.nan,
        "n_seeds": len(values),
        "n_cases": len(account),
        "ablation": standing.entry.kind == "ablation",
    }


def _test(
    name: str,
    standings: dict[str, Standing],
    values: dict[str, np.ndarray],
    account: np.ndarray,
    reference: str | None,
) -> dict[str, Any]:
    """The model against the rival that it does worst against."""
    others = rivals(name, standings[name].manifest.models, reference)
    tests = {
        other: statistics.difference(values[name], values[other], account)
        for other in others
        if other in values
    }
    if not tests:
        return {}
    worst = min(tests, key=lambda other: (tests[other].t, tests[other].mean))
    return {
        "reference": worst,
        "gain": tests[worst].mean,
        "p_value": tests[worst].p,
        "p_paired": statistics.paired(values[name], values[worst]).p,
        "trusted": not any(doubt(standings[model]) for model in [name, *others]),
    }
