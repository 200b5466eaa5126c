from dataclasses import replace

import numpy as np
import pytest
import torch
from support.data import TEST, TRAIN, VALID, dataset

from harness.data.datasets import load_dataset
from harness.data.sequences import as_sequences
from harness.data.simulators.ratings import simulate_ratings
from harness.evaluation.case_table import domain_means
from harness.evaluation.evaluator import NotANumberError
from harness.protocols.options import DataOptions
from harness.protocols.tasks import make_split
from harness.training.fit import fit, refit
from lightning_models.baselines.gru4rec import GRU4Rec, GRU4RecConfig
from lightning_models.cdt.model import CDT, CDTConfig
from lightning_models.psjnet.model import PSJNet, PSJNetConfig


def test_each_domain_keeps_its_best_epoch(demo_split):
    data = demo_split.development
    result = fit(GRU4Rec, GRU4RecConfig(hidden_size=16, lr=0.03, targets="last"), data)
    best = result.best
    curves = {d: [epoch.valid[d]["mrr@20"] for epoch in best.epochs] for d in "VE"}
    assert best.number == {d: curve.index(max(curve)) + 1 for d, curve in curves.items()}
    assert best.number["V"] != best.number["E"]
    assert best.objective == pytest.approx((max(curves["V"]) + max(curves["E"])) / 2)
    assert domain_means(result.test(data.valid)) == best.valid


def test_the_other_domain_helps_where_the_simulator_planted_a_link(demo_split):
    def objective(**switches):
        config = PSJNetConfig(hidden_size=48, lr=0.01, variant=1, **switches)
        return fit(PSJNet, config, demo_split.development, max_epochs=20).best.objective

    assert objective() > objective(cross_domain=False) + 0.02


def test_a_refit_is_a_fit_on_more_data_stopped_at_each_domains_chosen_epoch():
    split = make_split(load_dataset("demo"), DataOptions(refit=True))
    config = GRU4RecConfig(hidden_size=8, lr=0.01, averaging=0)
    first = fit(GRU4Rec, config, split.development, seed=3, max_epochs=2)
    first.best.number = {"V": 1, "E": 2}
    again = refit(first, split.refit, seed=3)
    assert again.best.valid == first.best.valid
    more = replace(split.development, catalogue=split.refit.catalogue, train=split.refit.train)
    for domain, epochs in first.best.number.items():
        expected = fit(GRU4Rec, config, more, seed=3, max_epochs=epochs).model.state_dict()
        torch.testing.assert_close(again.best.weights[domain], dict(expected))


def test_cudnn_may_not_use_tf32_in_training_or_ranking(demo_split):
    seen = set()

    class Watches(GRU4Rec):
        def represent(self, *arguments):
            seen.add((self.training, torch.backends.cudnn.rnn.fp32_precision == "tf32"))
            return super().represent(*arguments)

    torch.backends.cudnn.allow_tf32 = True
    fitted = fit(Watches, GRU4RecConfig(hidden_size=4), demo_split.development, max_epochs=1)
    fitted.test(demo_split.test)
    assert seen == {(True, False), (False, False)}


def test_a_nan_loss_is_an_error(demo_split):
    class Diverges(GRU4Rec):
        def loss(self, *arguments):
            return super().loss(*arguments) * torch.nan

    with pytest.raises(NotANumberError, match="epoch 1"):
        fit(Diverges, GRU4RecConfig(hidden_size=4), demo_split.development)


def test_a_domain_without_validation_cases_is_still_scored():
    split = make_split(dataset([(TRAIN[0], "A1 B1 A2"), (VALID[0], "A1 A2"), (TEST[0], "A1 B1")]))
    result = fit(PSJNet, PSJNetConfig(hidden_size=4), split.development, max_epochs=1)
    assert list(result.best.valid) == ["A"]
    assert list(result.test(split.test)["domain"]) == ["A", "B"]


@pytest.mark.gpu
def test_a_gpu_scores_as_the_cpu_does(demo_split):
    result = fit(PSJNet, PSJNetConfig(hidden_size=16), demo_split.development, max_epochs=1)
    assert result.course.device.type == "cuda"
    on_cpu = type(result)(
        result.model, result.best, replace(result.course, device=torch.device("cpu"))
    )
    scores = [each.test(demo_split.test)["mrr@20"].mean() for each in (result, on_cpu)]
    assert scores[0] == pytest.approx(scores[1], abs=0.005)


def test_cdt_gains_from_its_sources_unless_their_users_are_shuffled():
    real = simulate_ratings()
    events = real.events.drop(columns=["sequence", "order"])
    users = events["account"].cat.categories
    strangers = dict(zip(users, np.random.default_rng(0).permutation(users), strict=True))
    source = events["domain"] != "books"
    events.loc[source, "account"] = events.loc[source, "account"].astype(str).map(strangers)
    shuffled = replace(real, events=as_sequences(events, ordered=False))

    def score(dataset, sources):
        """Each side is tuned on validation, over the same grid."""
        split = make_split(dataset, DataOptions(target=("books",)))
        configs = [
            CDTConfig(sources=sources, source_positives=False, batch_size=256, lr=0.01, l2=l2)
            for l2 in (0.02, 0.15)
        ]
        fits = [fit(CDT, config, split.development) for config in configs]
        return max(fits, key=lambda each: each.best.objective).test(split.test)["ndcg@10"].mean()

    alone = score(real, False)
    gains = [score(dataset, True) - alone for dataset in (real, shuffled)]
    assert gains[0] > 0.02, gains
    assert gains[1] < 0.01, gains
