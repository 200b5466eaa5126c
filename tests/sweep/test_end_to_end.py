"""One real sweep on an embedded Ray, through the command line."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import torch
from support.processes import check_readable, harness, trials

from harness import api
from harness.data.datasets import load_dataset
from harness.evaluation.evaluator import evaluate
from harness.protocols.options import DataOptions
from harness.protocols.tasks import make_split
from harness.results.folder import ResultsFolder
from lightning_models.psjnet.model import PSJNet, PSJNetConfig

SWEEP = (
    "sweep demo --protocol accounts --address local "
    "--models pop,history,psjnet2,tiny,raise,diverge "
    "--trials 7 --seeds 2 --max-epochs 5 --set hidden_size=8 "
    "--set psjnet2.targets=last --set psjnet2.batch_size=256"
)


def test_a_sweep_runs_to_its_leaderboard(demo_split):
    done = harness(SWEEP, status=1)
    folder = Path("results/demo-accounts")
    check_readable(folder)
    assert done.stderr.startswith("Running on this machine")
    assert not any(word in done.stdout + done.stderr for word in ("INFO", "WARN", "GPU available"))
    assert "Started a local Ray" in (folder / "sweep.log").read_text()

    table = trials(folder)
    counts = {"pop": 1, "history": 2, "psjnet2": 7, "tiny": 7, "raise": 7, "diverge": 7}
    assert table["model"].value_counts().to_dict() == counts
    assert "pruned" in set(table["state"])
    assert set(table.query("state == 'failed'")["model"]) == {"raise", "diverge"}
    above_the_table = " ".join(done.stdout.partition("Domain V")[0].split())
    assert (
        "raise has no result: every trial failed. ValueError: scripted failure" in above_the_table
    )
    assert "diverge has no result: every trial failed. NotANumberError" in above_the_table
    assert "scripted failure" in harness(f"status {folder}").stdout

    run = folder / "runs/all/psjnet2/seed-2"
    config = PSJNetConfig(**json.loads((run / "run.json").read_text())["config"])
    model = PSJNet(config, demo_split.development.catalogue)
    model.restore(torch.load(run / "weights.pt", weights_only=True)["V"])
    cases = pd.read_parquet(run / "cases.parquet").query("domain == 'V'")
    again = evaluate(model, demo_split.test, ["mrr@20"], [0])
    assert list(again["mrr@20"]) == pytest.approx(list(cases["mrr@20"]))

    csv = (folder / "leaderboard.csv").read_text()
    assert harness(f"leaderboard {folder} --format csv").stdout == csv
    repeated = harness(SWEEP, status=1)
    assert repeated.stdout == done.stdout
    assert "Ray has" not in repeated.stderr


@pytest.mark.slow
def test_a_ratings_sweep_has_a_search_per_task_a_curve_and_a_usable_winner():
    flags = "--models pop,cdt,ngram --target books,music --train-share 0.1,0.5 --max-epochs 2"
    done = harness(f"sweep demo-ratings --address local --trials 2 --seeds 1 --out out {flags}")
    tasks = ["books@0.1", "books", "music@0.1", "music"]
    assert trials("out").query("model == 'cdt'")["task"].value_counts().to_dict() == dict.fromkeys(
        tasks, 2
    )
    assert "Domain music: NDCG@10 against the training share" in done.stdout
    assert "No row for ngram" in done.stdout
    table = pd.read_csv("out/leaderboard.csv")
    several = api.cases("out", "cdt").query("task == 'books'")
    assert [(ranks <= 10).mean() for ranks in several["rank"]] == list(several["recall@10"])
    assert set(table["metric"]) == {"recall@10", "ndcg@10"}
    assert list(table.groupby("domain")["n_cases"].nunique()) == [1, 1]

    api.export_cases("out", "cases")
    cases = list(map(json.loads, Path("cases/books/test.jsonl").read_text().splitlines()))
    columns = ["item", "domain", "rating"]
    events = [
        pd.DataFrame(case["history"]).set_axis(columns, axis=1).assign(account=case["account"])
        for case in cases
    ]
    advice = api.recommend("out", pd.concat(events), "cdt", top=40, domain="books")
    lists, scored = advice.groupby("account")["item"].apply(list), ResultsFolder(Path("out"))
    split = make_split(load_dataset("demo-ratings"), DataOptions(target=("books",)))
    test, expected = split.test, scored.cases(("books", "cdt"), 1)["recall@10"]
    for number, case in enumerate(cases):
        if case["history"]["items"]:
            top = [item for item in lists[case["account"]] if item not in case["excluded"]][:10]
            answers = test.log.item[test.answer_start[number] : test.answer_stop[number]]
            assert np.isin(split.item_ids[0][answers], top).mean() == pytest.approx(
                expected[number]
            )
