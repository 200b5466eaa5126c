"""A change to a model's scores must raise its `version`, or sweeps would mix the two.

After raising it, run this file as a script. That records the new scores in `versions.json`.
"""

import json
from functools import cache
from pathlib import Path

import numpy as np
import pytest
import torch

from harness.data.simulators.accounts import Simulation, simulate
from harness.protocols.tasks import make_split
from harness.registry.resolve import resolve
from harness.registry.specs import load_specs
from harness.training.fit import fit
from lightning_models.data.histories import Histories

FILE = Path(__file__).with_name("versions.json")
SMALL = {"hidden_size": 6, "factors": 4, "pretrain_epochs": 1, "softmax_samples": 8, "trees": 3}
MODELS = [
    *load_specs(),
    *("gru4rec loss=bpr-max", "gru4rec loss=top1-max", "gru4rec-repeat softmax=sampled"),
    *("psjnet-plus adaptive=true cross_domain=false", "psjnet2 targets=last", "sasrec mixed=true"),
]


@cache
def data():
    return make_split(simulate(Simulation(accounts=60, length=8, items=(24, 20)))).development


def record(model):
    """Its version, and some weighted sums of its scores after one seeded epoch."""
    name, *settings = model.split()
    entry = resolve([name], settings)[name]
    kind, cases = entry.model_class(), data().valid
    config = kind.Config(**entry.base | {k: v for k, v in SMALL.items() if k in entry.base})
    fitted = fit(
        kind, config, data(), seed=1, max_epochs=1, device=torch.device("cpu")
    ).model.eval()
    with torch.no_grad():
        histories = Histories.gather(cases.log, cases.sequence, cases.start, cases.cut)
        scores = torch.cat([fitted.score(histories, d) for d in (0, 1)], 1).double().numpy().ravel()
    weights = np.random.default_rng(0).normal(size=(3, len(scores)))
    sums = weights @ (scores - scores.mean()) / scores.std() / len(scores) ** 0.5
    return {"version": entry.version, "scores": sums.round(6).tolist()}


def alike(model, ours, recorded):
    """The pretrained MLPs move by up to 0.005 with the CPU's kernels: try ATEN_CPU_CAPABILITY."""
    tolerance = 1e-2 if model in ("fnn", "deepcdt") else 2e-4
    return ours["scores"] == pytest.approx(recorded["scores"], abs=tolerance)


@pytest.mark.parametrize("model", MODELS)
def test_scores_change_only_with_the_version(model):
    ours, recorded = record(model), json.loads(FILE.read_text())[model]
    assert ours["version"] == recorded["version"], f"Run {__file__} to record the new version."
    assert alike(model, ours, recorded), "Its scores have changed: raise `version` in its class."


if __name__ == "__main__":
    records = json.loads(FILE.read_text())
    for model in MODELS:
        if (ours := record(model))["version"] != records.get(model, {}).get("version"):
            records[model] = ours
    lines = (f" {json.dumps(model)}: {json.dumps(records[model])}" for model in MODELS)
    FILE.write_text("{\n" + ",\n".join(lines) + "\n}\n")
