"""A model with files of its own and ablations of its own, as in `examples/graph_gru`."""

import shutil
import subprocess
import sys
from contextlib import chdir
from pathlib import Path

import pytest
from support.pretend import plan, sweep

from harness import api
from harness.data.datasets import load_dataset
from harness.errors import UserError
from harness.registry.model_files import contents, laid_out
from harness.registry.resolve import resolve
from harness.registry.variants import with_variants
from harness.report.rivals import rivals
from harness.report.tables.commands import command
from harness.sweep.plan import plan_sweep

EXAMPLE = Path(__file__).parents[2] / "examples/graph_gru"
MODEL = """
from lightning_models.baselines.gru4rec import GRU4Rec, GRU4RecConfig

class Config(GRU4RecConfig):
    files: list[str] = []

class Mine(GRU4Rec):
    Config = Config

class Other(Mine):
    pass
"""


def project(space="mine: {}"):
    Path("work/vocabulary").mkdir(parents=True)
    for name, text in {"mine.py": MODEL, "mine.yaml": space, "vocabulary/a.txt": "a"}.items():
        Path("work", name).write_text(text)
    Path("work/near.txt").write_text("near")
    Path("far.txt").write_text("far")


def test_the_example_keeps_the_contract_on_its_own_data():
    subprocess.run([sys.executable, EXAMPLE / "make_data.py"], check=True)
    model, settings = f"{EXAMPLE}/model.py:GraphGRU", {"related": "data/media-related.csv"}
    table = api.check(model, "data/media", settings=settings, max_epochs=3)
    assert table["ok"].all() and set(table["data"]) == {"media"}
    with pytest.raises(UserError, match="no item table"):
        api.check(model, "demo")


def test_a_worker_elsewhere_finds_every_file_that_a_setting_names():
    project()
    with chdir("work"):
        paths = f"./near.txt,../far.txt,{Path('near.txt').resolve()},vocabulary,no-file"
        entry = resolve(["mine.py:Mine"], [f"files={paths}"])["mine"]
        sent = contents(entry, None)
    shutil.rmtree("work")
    Path("far.txt").unlink()
    with laid_out(sent, entry.base) as config:
        *files, folder, other = map(Path, config["files"])
        assert [file.read_text() for file in (*files, folder / "a.txt")] == [
            "near",
            "far",
            "near",
            "a",
        ]
        assert other == Path("no-file")


def test_a_moved_project_resumes_and_its_commands_name_the_new_place():
    project()
    sweep(plan("work/mine.py:Mine", [f"files={Path('work/near.txt').resolve()}"]))
    Path("work").rename("moved")
    board, jobs = sweep(plan("moved/mine.py:Mine", ["files=moved/near.txt"], seeds=3))
    assert [(job.stage, job.number) for job in jobs] == [("seed", 3)]
    assert list(contents(jobs[0].entry, None).values()) == [b"near"]
    assert "moved/near.txt" in command(board.standings[0])
    with pytest.raises(UserError, match=r"far\.txt"):
        sweep(plan("moved/mine.py:Mine", ["files=far.txt"]))


def test_own_ablations_take_the_best_config_and_are_no_rivals_of_their_model():
    project(
        "mine: {search: {lr: [0.1, 0.004], dropout: [0.1, 0.2]}}\n"
        "Mine-Bare: {ablation_of: [Mine], fixed: {dropout: 0, averaging: 0}}\n"
        "other: {ablation_of: mine}"
    )
    entries = with_variants(resolve(["work/mine.py:Mine", "work/mine.py:Other", "pop"]), [], True)
    board, _ = sweep(plan_sweep(load_dataset("demo"), entries, seeds=2, out=Path("out")))
    full, bare = (board.standing("all", name) for name in ("mine", "mine-bare"))
    assert bare.config == full.config | {"dropout": 0, "averaging": 0} and not bare.trials
    assert "mine.py:Mine" in command(bare) and "--set dropout=0.0" in command(bare)
    found = {name: rivals(name, entries, None) for name in ("mine", "mine-bare", "other")}
    assert found == {"mine": ["pop"], "mine-bare": ["mine"], "other": ["mine"]}
    searched = resolve(["work/mine.py:Mine", "mine-bare"])["mine-bare"]
    assert list(searched.search) == ["lr"]


def test_a_space_may_name_an_ablation_that_is_a_class():
    project("mine: {}\nother: {ablation_of: mine}")
    space = {"other": {"search": {"lr": [0.1, 0.2]}}}
    entries = resolve(["work/mine.py:Mine", "work/mine.py:Other"], space=space)
    assert with_variants(entries, [], True, space) == entries


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ("x: {ablation_of: mien, fixed: {dropout: 0}}", "x.ablation_of: 'mien'"),
        ("x: {ablation_of: mine, fixed: {droput: 0}}", "Did you mean dropout"),
        ("x: {ablation_of: mine, set: {dropout: 0}}", "x.set: extra inputs"),
        ("x: {ablation_of: mine}", "must change settings"),
        ("x: {fixed: {dropout: 0}}", "Add ablation_of"),
        ("pop: {ablation_of: mine, fixed: {dropout: 0}}", "called pop already"),
    ],
)
def test_no_mistake_in_an_ablation_is_ignored(entry, cause):
    project("mine: {}\n" + entry)
    with pytest.raises(UserError, match=cause):
        with_variants(resolve(["work/mine.py:Mine"]), [], True)
