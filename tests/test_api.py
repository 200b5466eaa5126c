"""The Python interface, as a notebook uses it."""

import inspect
import json
import shutil
import sys
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
import typer.main

from harness import api
from harness.cli.app import app
from harness.evaluation import metric, metrics
from harness.evaluation.metrics.ndcg import NDCG
from harness.protocols import kinds, protocol

CELL = (Path(__file__).parents[1] / "examples/my_model.py").read_text()
SETTINGS = {"hidden_size": 8, "lr": 0.02}
DATA = {"protocol": "accounts", "seen": "exclude"}
pytestmark = pytest.mark.filterwarnings("ignore::harness.errors.HarnessWarning")


@pytest.fixture(scope="module")
def notebook_model():
    exec(CELL, namespace := {"__name__": "__main__"})
    return namespace["MyModel"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory, notebook_model):
    out = tmp_path_factory.mktemp("api") / "out"
    space = {"mymodel": {"search": {"fade": [0.5, 0.9]}}}
    budget = {"trials": 2, "seeds": 1, "max_epochs": 2, "address": "local", "time_budget": "1h"}
    models = [notebook_model, "pop"]
    table = api.sweep("demo", models, settings=SETTINGS, space=space, out=out, **budget, **DATA)
    assert (set(table["model"]), table.attrs["failed"]) == ({"mymodel", "pop"}, [])
    return out


def test_a_notebooks_class_trains_alike_alone_and_in_a_sweep(folder, notebook_model):
    _, best = api.status(folder)["best"]["mymodel"]
    fit = {"settings": SETTINGS | best, "seed": 1, "max_epochs": 2, "threads": 1}
    result = api.train(notebook_model, "demo", test=True, metrics="mrr@20,NDCG", **fit, **DATA)
    rows = api.leaderboard(folder, metrics=["mrr@20", "ndcg"]).query("model == 'mymodel'")
    for row in rows.itertuples():
        assert result["test"][row.domain][row.metric] == pytest.approx(row.mean)
    stored = api.load(folder, notebook_model).models["V"].state_dict()
    assert all(stored[name].allclose(own) for name, own in result.models["V"].state_dict().items())
    assert "pickled" not in (folder / "sweep.json").read_text()
    with pytest.raises(api.UserError, match="Pass the class"):
        api.load(folder, "mymodel")


def test_a_loaded_model_scores_every_item_and_recommends_the_best(folder, notebook_model):
    model = api.load(folder, notebook_model)
    histories = {"ann": ["V3", "E17", "V40"], "bob": ["E2"]}
    scores, best = model.scores(histories, "V"), model.recommend(histories, top=4, domain="V")
    assert list(scores.loc["ann"].index[scores.loc["ann"].isna()].sort_values()) == ["V3", "V40"]
    for account, rows in best.groupby("account"):
        assert list(rows["item"]) == list(scores.loc[account].nlargest(4).index)


def test_each_case_keeps_its_rank_target_and_top_fifty(folder):
    cases = api.cases(folder)
    assert list(cases.columns[:10]) == [
        *("task", "model", "seed", "case", "account", "domain"),
        *("target", "rank", "candidates", "top"),
    ]
    for case in cases.itertuples():
        assert len(case.top) == 50 <= case.candidates <= {"V": 120, "E": 80}[case.domain]
        assert (
            (case.top[int(case.rank) - 1] == case.target)
            if case.rank <= 50
            else (case.target not in case.top)
        )
    assert (cases["rank"] > 50).any() and np.isinf(cases["rank"]).any()
    assert list(cases["mrr@20"]) == list(np.where(cases["rank"] <= 20, 1 / cases["rank"], 0))
    stored = pd.read_parquet(folder / "runs/all/pop/seed-1/cases.parquet")
    pd.testing.assert_frame_equal(api.cases(folder, "pop", 1).iloc[:, 3:], stored)


def test_a_changed_formula_reaches_old_runs_too(folder):
    with patch.object(NDCG, "per_case", lambda self, ranks: ranks.total(ranks.within(1))):
        table = api.leaderboard(folder, metrics="ndcg@20,recall@1").set_index("metric")
    assert list(table["mean"]["ndcg@20"]) == list(table["mean"]["recall@1"])


def test_another_tools_row_is_as_deep_as_its_lists(folder):
    folder = Path(shutil.copytree(folder, "out"))
    api.export_cases(folder, "cases")
    top = api.cases(folder, "pop").set_index("case")["top"]
    names = [json.loads(line)["case"] for line in Path("cases/test.jsonl").read_text().splitlines()]
    lists = [{"case": name, "items": list(top[at][:10])} for at, name in enumerate(names)]
    Path("ten.jsonl").write_text("\n".join(map(json.dumps, lists)))
    table = api.add_predictions(folder, "ten", "ten.jsonl", deterministic=True)
    mean = table.pivot(index=["domain", "metric"], columns="model", values="mean")
    deep = mean.index.get_level_values("metric").str.endswith("@20")
    assert mean["external:ten"][deep].isna().all()
    assert list(mean["external:ten"][~deep]) == list(mean["pop"][~deep])
    assert "external:ten kept its ranks down to 10" in " ".join(table.attrs["notes"])


@pytest.mark.parametrize(
    ("package", "look_up", "text"),
    [
        (
            metrics,
            metric.metric_named,
            "from harness.evaluation.metric import Metric\n"
            "class Odd(Metric):\n"
            "    name, title, needs = 'odd', 'Odd', frozenset({'candidates'})\n"
            "    def per_case(self, ranks):\n"
            "        return ranks.candidates % 2\n",
        ),
        (
            kinds,
            protocol.protocols,
            "from harness.protocols.next_item import split_events\n"
            "from harness.protocols.protocol import Protocol\n"
            "class Odd(Protocol):\n"
            "    name = 'odd'\n"
            "    def split(self, dataset, options):\n"
            "        part = (dataset.events['order'].to_numpy() - 13).clip(0)\n"
            "        return [split_events(dataset.events, part, options, self.metrics(dataset))]\n",
        ),
    ],
    ids=["metric", "protocol"],
)
def test_a_metric_or_a_protocol_takes_one_new_file(folder, package, look_up, text):
    Path("odd.py").write_text(text)
    look_up.cache_clear()
    with patch.object(package, "__path__", [*package.__path__, str(Path.cwd())]):
        if package is metrics:
            expected = (api.cases(folder, "pop").query("domain == 'V'")["candidates"] % 2).mean()
            assert f"{100 * expected:.2f}" in api.report(folder, metrics="odd")
            assert api.train("pop", "demo", metrics="odd", test=True, **DATA)["test"]["V"] == {
                "odd": pytest.approx(expected)
            }
        else:
            assert api.audit("demo", protocol="odd")["total"]["cases"] == 1000
            assert api.train("pop", "demo", protocol="odd")["valid"]["V"]["mrr@20"] > 0
    del sys.modules[f"{package.__name__}.odd"]
    look_up.cache_clear()


def test_a_dry_run_returns_the_plan():
    plan = api.sweep("demo", "history,gru4rec", dry_run=True, trials=3, address="local")
    assert plan[["model", "trials", "seeds"]].to_numpy().tolist() == [
        ["history", 2, 1],
        ["gru4rec", 3, 5],
    ]
    assert plan.attrs["notes"][0].startswith("Would run") and not list(Path().iterdir())


@pytest.mark.parametrize(
    ("call", "words", "arguments"),
    [
        (api.sweep, ["sweep"], ["nowhere"]),
        (api.train, ["train"], ["pop", "nowhere"]),
        (api.audit, ["data", "audit"], ["nowhere"]),
        (api.bench, ["bench"], ["nowhere"]),
        (api.report, ["leaderboard"], ["nowhere"]),
        (api.import_data, ["data", "import"], ["name", "nowhere"]),
        (api.build_data, ["data", "build"], ["name", "nowhere"]),
        (api.check, ["check"], ["nowhere"]),
    ],
)
def test_every_flag_is_a_keyword_and_no_other_keyword_is(call, words, arguments):
    command = typer.main.get_command(app)
    for word in words:
        command = command.commands[word]
    flags = {
        p.name: None for p in command.params if p.opts[0].startswith("--") and p.name != "as_json"
    }
    flags = {name: None for name in flags if name not in inspect.signature(call).parameters}
    assert flags
    with pytest.raises(api.UserError, match="nowhere"):
        call(*arguments, **flags)
    with pytest.raises(api.UserError, match="Unknown argument 'colour'"):
        call(*arguments, colour="red")


def test_every_exported_name_exists():
    assert [name for name in api.__all__ if not hasattr(api, name)] == []
