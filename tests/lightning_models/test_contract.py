import random
import subprocess
import sys
from functools import cache

import pytest
import torch

from harness.contract import CHECKS, Contract
from harness.registry.resolve import resolve
from harness.registry.specs import load_specs, model_class
from lightning_models.base import ModelConfig
from lightning_models.baselines.gru4rec import GRU4Rec, GRU4RecConfig
from lightning_models.baselines.pop import Pop

SMALL = {"hidden_size": 32, "lr": 0.01, "batch_size": 32, "negatives": 64}
VARIANTS = ["gru4rec loss=bpr-max", "gru4rec loss=top1-max", "history skip_last=false"]


@cache
def contract(variant):
    name, *assignments = variant.split()
    entry = resolve([name], assignments)[name]
    model = model_class(entry.source)
    small = {key: value for key, value in SMALL.items() if key in entry.base}
    return Contract(model, model.Config(**entry.base | small))


@pytest.mark.parametrize("check", CHECKS)
@pytest.mark.parametrize("variant", [*load_specs(), *VARIANTS])
def test_every_model_keeps_the_contract(variant, check):
    getattr(contract(variant), check)()


class NormalisesOverTheBatch(Pop):
    def score(self, histories, domain):
        return super().score(histories, domain) / len(histories.item)


class ReadsPadding(Pop):
    def score(self, histories, domain):
        return super().score(histories, domain) + histories.item.sum(1, keepdim=True)


class KeepsStateOutsideItsWeights(Pop):
    offset = 0

    def prepare(self, train):
        super().prepare(train)
        self.offset = 1

    def score(self, histories, domain):
        return super().score(histories, domain) + self.offset


class IgnoresTheSeed(Pop):
    def prepare(self, train):
        self.counts.counts += random.SystemRandom().randrange(2**40)


class Peeks(GRU4Rec):
    def represent(self, histories, cuts):
        ahead = {d: torch.minimum(cut + 1, histories.length[:, None]) for d, cut in cuts.items()}
        return super().represent(histories, ahead)


@pytest.mark.parametrize(
    ("model", "check", "problem"),
    [
        (NormalisesOverTheBatch, "batching", "depend on the batch"),
        (ReadsPadding, "padding", "depend on the padding"),
        (KeepsStateOutsideItsWeights, "checkpoint", "reloaded"),
        (IgnoresTheSeed, "seed", "same seed"),
        (Peeks, "later_events", "training target sees later events"),
        (ReadsPadding, "learning", "MRR@20"),
    ],
)
def test_each_check_catches_its_fault(model, check, problem):
    config = GRU4RecConfig(hidden_size=8) if model is Peeks else ModelConfig()
    with pytest.raises(AssertionError, match=problem):
        getattr(Contract(model, config, epochs=1), check)()


def test_models_import_nothing_of_the_harness():
    code = """
import importlib, pkgutil, sys, lightning_models
for module in pkgutil.walk_packages(lightning_models.__path__, "lightning_models."):
    importlib.import_module(module.name)
print(sorted({"harness", "ray", "optuna", "torch"} & set(sys.modules)))
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "['torch']\n"
