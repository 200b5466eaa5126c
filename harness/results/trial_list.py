"""`trials.csv`: every ended trial, for readers that do without Optuna."""

import csv
import io
import json
from collections.abc import Iterable

import pandas as pd

from harness.results.run_state import TrialRecord


def trials_text(trials: Iterable[TrialRecord]) -> str:
    rows = [trial.model_dump() | {"params": json.dumps(trial.params)} for trial in trials]
    table = pd.DataFrame(rows, columns=list(TrialRecord.model_fields))
    return table.to_csv(index=False, lineterminator="\n")


def parse_trials(text: str) -> list[TrialRecord]:
    rows = csv.DictReader(io.StringIO(text))
    if rows.fieldnames != list(TrialRecord.model_fields) or not text.endswith("\n"):
        raise ValueError("it is cut short, or has other columns")
    return [
        TrialRecord.model_validate(
            {name: cell or None for name, cell in row.items()}
            | {"params": json.loads(row["params"])}
        )
        for row in rows
    ]
