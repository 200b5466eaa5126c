import random
import subprocess
import sys
from functools import cache

import pytest
import torch

from harness.contract import CHECKS, Contract
from harness.diagnostics.gpu_readiness import step_waits
from harness.diagnostics.mock_gpu import GPU, mock_gpu
from harness.evaluation.evaluator import evaluate
from harness.registry.resolve import resolve
from harness.registry.specs import load_specs, model_class
from lightning_models.base import ModelConfig
from lightning_models.baselines.gru4rec import GRU4Rec, GRU4RecConfig
from lightning_models.baselines.pop import Pop
from lightning_models.sequential import SequenceRecommender

QUICK = {
    "sequence": {"hidden_size": 32, "lr": 0.01, "batch_size": 32, "negatives": 64},
    "order-free": {"batch_size": 256, "pretrain_epochs": 4},
}
VARIANTS = [
    *load_specs(),
    *("gru4rec loss=bpr-max", "gru4rec loss=top1-max", "history skip_last=false"),
    *("cdt source_positives=false", "sasrec mixed=true", "hgru4rec propagate=true"),
    "psjnet2 softmax=sampled softmax_samples=32",
    "psjnet-plus adaptive=true encoder=gru tied=false variant=2 split=true",
    "gru4rec-repeat softmax=sampled softmax_samples=32",
    "psjnet-plus repeat=false cross_domain=false loss=bpr-max",
    "itemknn cross_domain=true itself=true",
    *("ease max_side=100", "ials cross_domain=false factors=4", "stan cross_domain=false"),
    *("lightgcn cross_domain=true", "bert4rec mixed=false", "c2dsr tied=false"),
    *("gru4rec item_features=true", "sasrec item_features=true"),
    "ranker network=sasrec item_features=true cross_domain=false",
]
ORDER_FREE = [
    v for v in VARIANTS if "order" not in model_class(load_specs()[v.split()[0]].source).needs
]
# These differ from `cdt` and `sconet` in one switch, which the run on sequences covers.
ON_RATINGS = [v for v in ORDER_FREE if not v.startswith(("cdt-", "cdt ", "conet"))]

WAITS = {
    **dict.fromkeys(["cdt", "cdt-no-translation", "ncf"], 12),
    **dict.fromkeys(["cdt-no-q", "cdt-no-sources", "conet", "sconet"], 7),
    **dict.fromkeys(["cml", "fm", "fnn"], 4),
    **{"bitgcf": 4, "bprmf": 3, "cdcf": 9, "cdt-seq": 14, "deepcdt": 11},
}
"""How often a training step may make the host wait for a GPU. The others never may."""


@cache
def contract(variant, ratings):
    name, *assignments = variant.split()
    entry = resolve([name], assignments)[name]
    model = model_class(entry.source)
    order_free = not issubclass(model, SequenceRecommender)
    quick = QUICK["order-free" if order_free else "sequence"]
    if name in ("fnn", "deepcdt"):
        quick = quick | {"lr": 0.005}
    if name in ("lightgcn", "bitgcf"):  # Each step propagates over the whole graph.
        quick = {"batch_size": 2048, "factors": 16, "lr": 0.03}
    if name == "ranker":
        quick = {"cases": 600, "folds": 2, "trees": 8, "candidates": 50, "network_epochs": 1}
    config = model.Config(**entry.base | {k: v for k, v in quick.items() if k in entry.base})
    return Contract(model, config, epochs=15 if order_free else 6, ratings=ratings)


@pytest.mark.parametrize("check", CHECKS)
@pytest.mark.parametrize("variant", VARIANTS)
def test_every_model_keeps_the_contract(variant, check):
    getattr(contract(variant, False), check)()


@pytest.mark.parametrize("check", CHECKS)
@pytest.mark.parametrize("variant", ON_RATINGS)
def test_order_free_models_keep_it_on_ratings_too(variant, check):
    getattr(contract(variant, True), check)()


@pytest.mark.parametrize("check", [check for check in CHECKS if check != "learning"])
@pytest.mark.parametrize(
    "variant", ["cbt feedback=ratings memberships=hard", "clfm feedback=ratings"]
)
def test_the_published_fits_to_ratings_keep_it_but_for_ranking_well(variant, check):
    getattr(contract(variant, True), check)()


@pytest.mark.parametrize("variant", VARIANTS)
def test_every_model_runs_on_the_mock_gpu_and_waits_no_more_than_its_ceiling(variant):
    made = contract(variant, False)
    waits = step_waits(made.model_class, made.config, made.data)
    assert len(waits) <= WAITS.get(variant.split()[0], 0), waits


@pytest.mark.parametrize("variant", VARIANTS)
def test_the_code_that_only_a_gpu_runs_scores_as_the_cpus_does(variant):
    made = contract(variant, False)
    model, cases = made.fitted.by_domain()["V"], made.cases
    expected = evaluate(model, cases, ["mrr"], [0])
    with mock_gpu():
        found = evaluate(model.to(GPU), cases, ["mrr"], [0])
    assert found["mrr"].tolist() == expected["mrr"].tolist()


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
        (ReadsPadding, "learning", "mrr@20"),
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
