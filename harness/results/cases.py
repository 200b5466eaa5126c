"""A results folder's per-case results, as one table."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from harness.errors import UserError, unknown
from harness.evaluation.case_table import COLUMNS
from harness.results.externals import with_externals
from harness.results.folder import ResultsFolder
from harness.results.run_state import public


def read_cases(
    folder: ResultsFolder, model: str | None, seed: int | None, metrics: Sequence[str]
) -> pd.DataFrame:
    """Of every confirmed run, or of those of one model or seed. What a run did not keep is NaN."""
    manifest = with_externals(folder, folder.manifest())
    scored = [standing for standing in folder.standings(manifest).values() if standing.scored_runs]
    if model is not None and model not in (names := [standing.model for standing in scored]):
        raise unknown("model with results:", model, dict.fromkeys(names))
    tables = []
    for standing in (standing for standing in scored if model in (None, standing.model)):
        wanted = list(metrics or manifest.metrics or manifest.tasks[standing.task].metrics)
        task, name = public(standing.key)
        for run in (run for run in standing.scored_runs if seed in (None, run.seed)):
            table = folder.scores(standing.key, run, wanted, every_column=True)
            table = table.reindex(columns=[*COLUMNS, *wanted], fill_value=np.nan)
            about = pd.DataFrame({"task": task, "model": name, "seed": run.seed}, table.index)
            tables.append(pd.concat([about, table], axis=1))
    if not tables:
        raise UserError(
            f"{Path(folder.path)} has no such confirmed run. `harness status` lists them."
        )
    return pd.concat(tables, ignore_index=True)
