"""What a release has stored must open, whole, in every later one. Never regenerate `stored/`."""

import shutil
from pathlib import Path

import pandas as pd
import pytest
import torch

from harness.data.datasets import load_dataset
from harness.protocols.named import make_splits
from harness.report.leaderboard import COLUMNS, build_leaderboard
from harness.sweep.folder import ResultsFolder
from harness.sweep.studies import Study
from harness.sweep.study_file import open_storage

STORED = Path(__file__).parent / "stored"


@pytest.mark.parametrize("name", ["accounts", "ratings"])
def test_format_1(name):
    shutil.copytree(STORED / "format-1", "copy")
    folder = ResultsFolder(Path("copy", f"results-{name}"))
    manifest = folder.manifest()

    written = pd.read_csv(folder.path / "leaderboard.csv")
    table = build_leaderboard(folder.path).table[COLUMNS]
    scores = [*COLUMNS[: COLUMNS.index("ci_low")], "valid_mean", "n_seeds", "n_cases"]
    pd.testing.assert_frame_equal(table[scores], written[scores], check_dtype=False)

    storage = open_storage(folder.studies_file)
    for key, standing in folder.standings(manifest).items():
        assert standing.finished
        assert Study(storage, key, standing.entry).records() == standing.trials
        assert torch.load(folder.run_folder(key, 1) / "weights.pt", weights_only=True)
    storage.engine.dispose()

    splits = make_splits(load_dataset(Path("copy", f"data-{name}")), manifest.data)
    assert {task: split.digest() for task, split in splits.items()} == {
        task: stored.digest for task, stored in manifest.tasks.items()
    }
