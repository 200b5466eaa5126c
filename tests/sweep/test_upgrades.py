"""What may change between two runs of a sweep without costing it, and what may not."""

import sys
from pathlib import Path
from unittest.mock import patch

import pytest
from support.pretend import DEMO, plan, sweep

from harness.errors import UserError
from harness.evaluation.metrics.mrr import ReciprocalRank
from harness.registry.resolve import resolve
from harness.sweep.plan import plan_sweep
from lightning_models.baselines.gru4rec import GRU4Rec, GRU4RecConfig
from lightning_models.sequential import SequenceRecommender

MODEL = """
from lightning_models.base import ModelConfig
from lightning_models.baselines.pop import Pop
{imports}

class Config(ModelConfig):
    vectors: str = "vectors.txt"

class Mine(Pop):
    Config = Config

    def score(self, histories, domain):
        return super().score(histories, domain) * helper.FACTOR
"""


def write(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text)


@pytest.fixture(params=["beside", "on the path", "a package"])
def project(request, monkeypatch):
    """A model, its helper module and the file that it reads. Gives the model and the helper."""
    monkeypatch.setattr(sys, "path", [str(Path("libs").resolve()), *sys.path])
    model, helper, imports = {
        "beside": ("mine/model.py", "mine/my_helper.py", "import my_helper as helper"),
        "on the path": ("mine/model.py", "libs/my_helper.py", "import my_helper as helper"),
        "a package": (
            "libs/my_lib/model.py",
            "libs/my_lib/my_helper.py",
            "from . import my_helper as helper",
        ),
    }[request.param]
    write(model, MODEL.format(imports=imports))
    write(helper, "FACTOR = 2\n")
    write("libs/my_lib/__init__.py", "")
    write("vectors.txt", "1 2 3")
    yield "my_lib.model:Mine" if request.param == "a package" else f"{model}:Mine", helper
    for name in [name for name in sys.modules if name.startswith(("my_helper", "my_lib"))]:
        del sys.modules[name]


def test_a_users_model_is_known_by_its_modules_and_files(project):
    model, helper = project
    sweep(plan(model))
    write(helper, '"""Tidied."""\n\nFACTOR = (2)  # As before.\n')
    assert sweep(plan(model))[1] == []
    write(helper, "FACTOR = 3\n")
    with pytest.raises(UserError, match=r"my_helper.py has changed. Pass --redo mine"):
        sweep(plan(model))
    assert sweep(plan(model, redo=("mine",)))[1]
    write("vectors.txt", "3 2 1")
    with pytest.raises(UserError, match=r": vectors.txt has changed"):
        sweep(plan(model))


def test_a_worker_without_the_files_gets_the_modules_beside_the_model():
    for folder, factor in ("a", 2), ("b", 3):
        write(f"{folder}/model.py", MODEL.format(imports="import my_helper as helper"))
        write(f"{folder}/my_helper.py", f"FACTOR = {factor}\n")
    with patch.object(sys, "path", list(sys.path)), patch.dict(sys.modules):
        entries = [resolve([f"{folder}/model.py:Mine"])["mine"] for folder in "ab"]
        moved = [entry.model_copy(update={"source": "gone/model.py:Mine"}) for entry in entries]
        used = [entry.model_class().score.__globals__["helper"].FACTOR for entry in moved]
    assert used == [2, 3]


def test_a_class_in_memory_is_known_by_its_code_and_what_that_uses():
    def cell(factor, comment=""):
        code = MODEL.format(imports=f"class helper:\n    FACTOR = {factor}  {comment}")
        exec(code, namespace := {"__name__": "notebook"})
        return plan_sweep(DEMO, resolve([namespace["Mine"]]), out=Path("out"))

    sweep(cell(2))
    assert sweep(cell(2, "# The cell is run again.\nscore = 'an unrelated variable'"))[1] == []
    with pytest.raises(UserError, match=r": helper has changed. Pass --redo mine"):
        sweep(cell(3))


def test_a_built_in_model_is_known_by_its_version_and_its_bases():
    assert resolve(["gru4rec"])["gru4rec"].content == {}
    sweep(plan("pop,gru4rec", trials=1))
    with (
        patch.object(SequenceRecommender, "version", 2, create=True),
        pytest.raises(
            UserError, match=r"of gru4rec: its version was 2, now 3. Pass --redo gru4rec "
        ),
    ):
        sweep(plan("pop,gru4rec", trials=1))


def test_a_new_setting_costs_nothing_until_it_is_set():
    class Config(GRU4RecConfig):
        novelty: float = 0

    sweep(plan("gru4rec", trials=1))
    with patch.object(GRU4Rec, "Config", Config):
        with pytest.raises(UserError, match="novelty=1"):
            sweep(plan("gru4rec", ["novelty=1"], trials=1))
        assert sweep(plan("gru4rec", trials=1))[1] == []


def test_trials_that_were_chosen_by_another_formula_are_not_extended():
    sweep(plan("gru4rec", trials=1))
    with (
        patch.object(ReciprocalRank, "per_case", lambda self, ranks: ranks.total(1 / ranks.rank)),
        pytest.raises(UserError, match="chosen by mrr@20, whose formula has changed"),
    ):
        sweep(plan("gru4rec", trials=2))
