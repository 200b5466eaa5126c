"""What a release has stored must open, whole, in every later one. Never regenerate `stored/`.

Each format's `recommendations.csv` holds what its own release recommended from those weights.
"""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support.pretend import sweep

from harness import api
from harness.data.datasets import load_dataset
from harness.errors import UserError
from harness.protocols.tasks import make_splits
from harness.registry.resolve import resolve
from harness.registry.specs import load_specs
from harness.report.leaderboard import COLUMNS
from harness.results.folder import ResultsFolder
from harness.results.study_file import read_studies
from harness.sweep.plan import plan_sweep

STORED = Path(__file__).parent / "stored"
FOLDERS = sorted(f"{path.parent.name}/{path.name}" for path in STORED.glob("*/results-*"))
SCORES = [*COLUMNS[: COLUMNS.index("ci_low")], "valid_mean", "n_seeds", "n_cases"]
pytestmark = pytest.mark.filterwarnings("ignore::harness.errors.HarnessWarning")


def copied(name):
    """The folder and its data. Any model file is put back where the user had it."""
    folder = Path(shutil.copytree(STORED / name, "out"))
    for entry in ResultsFolder(folder).manifest().models.values():
        for file, text in entry.texts.items():
            Path(file).write_text(text)
    kind = "ratings" if "ratings" in name else "accounts"
    return folder, load_dataset((STORED / name).with_name(f"data-{kind}"))


@pytest.mark.parametrize("name", FOLDERS)
def test_the_same_scores_trials_and_splits(name):
    path, data = copied(name)
    folder, written = ResultsFolder(path), pd.read_csv(path / "leaderboard.csv")
    table, manifest = api.leaderboard(path), folder.manifest()
    pd.testing.assert_frame_equal(table[SCORES], written[SCORES], check_dtype=False)
    assert (api.status(path)["state"], api.status(path)["damage"]) == ("finished", [])
    assert sorted(map(repr, read_studies(folder.studies_file))) == sorted(
        map(repr, folder.trials())
    )
    digests = {task: split.digest() for task, split in make_splits(data, manifest.data).items()}
    assert digests == {task: stored.digest for task, stored in manifest.tasks.items()}


@pytest.mark.parametrize("name", FOLDERS)
def test_the_same_recommendations_from_every_models_weights(name):
    path, data = copied(name)
    events = data.events[data.events["account"].isin(data.events["account"].unique()[:2])]
    history = events.drop(columns=["sequence", "order", "known", "member"], errors="ignore")
    expected = pd.read_csv((STORED / name).with_name("recommendations.csv"), dtype={"account": str})
    expected = expected[expected["folder"] == name.rpartition("-")[2]]
    assert set(expected["model"]) == set(ResultsFolder(path).manifest().models)
    for model, rows in expected.groupby("model"):
        table = api.recommend(path, history, model.replace("mymodel", "my_model.py:MyModel"), top=4)
        rows = rows[table.columns].reset_index(drop=True)
        pd.testing.assert_frame_equal(
            table, rows, check_dtype=False, rtol=1e-4, atol=1e-5, obj=model
        )


def test_every_model_has_stored_weights():
    manifests = (ResultsFolder(STORED / name).manifest() for name in FOLDERS)
    assert set(load_specs()) <= {name for manifest in manifests for name in manifest.models}


def test_format_1_knows_twenty_ranks_and_nothing_deeper():
    path = STORED / "format-1/results-accounts"
    cases = api.cases(path, "psjnet2", 1, metrics="recall@12,recall@21,mrr")
    stored = pd.read_parquet(path / "runs/all/psjnet2/seed-1/cases.parquet")
    assert list(cases["recall@12"]) == list(stored["mrr@20"] > 0.08) and cases["recall@12"].any()
    assert cases[["recall@21", "mrr", "target"]].isna().all(axis=None)
    assert cases["rank"].max() <= 20 and list(cases["rank"].isna()) == list(
        stored["recall@20"] == 0
    )
    for form in "table", "markdown", "latex", "html":
        assert "n/a" in api.report(path, metrics="recall@21,mrr@20", format=form)
    ratings = api.leaderboard(STORED / "format-1/results-ratings", metrics="ndcg@10,ndcg@5")
    assert list(np.isnan(ratings["mean"])) == list(ratings["metric"] == "ndcg@5")


def test_format_1_is_extended_but_for_a_model_whose_scores_have_changed():
    path, data = copied("format-1/results-models")
    manifest = ResultsFolder(path).manifest()
    shutil.copy(STORED.parents[1] / "examples/my_model.yaml", ".")
    pins = {f"{k}={v}" for entry in manifest.models.values() for k, v in entry.pinned.items()}
    names = [*(name for name in manifest.models if name in load_specs()), "my_model.py:MyModel"]
    entries = resolve(names, sorted(pins), max_epochs=2)
    counting = {name: entry for name, entry in entries.items() if not entry.trained}
    _, jobs = sweep(plan_sweep(data, counting, manifest.data, trials=1, seeds=1, out=path))
    assert jobs == [] and json.loads((path / "sweep.json").read_text())["format"] > 1
    with pytest.raises(UserError, match=r"its version was 1, now 2.*--redo bprmf,.*,mymodel"):
        sweep(plan_sweep(data, entries, manifest.data, trials=1, seeds=1, out=path))
    assert manifest.models["psjnet-plus@cross_domain=false"].version == 0
