"""Validation by work done, the stopping rule, averaged weights and precision."""

from dataclasses import replace

import pytest
import torch

from harness import api
from harness.evaluation.case_table import domain_means
from harness.protocols.split import Refit
from harness.training import stopping
from harness.training.averaging import Average
from harness.training.fit import fit, refit
from harness.training.precision import choose_precision
from harness.training.progress import Epoch
from harness.training.stopping import checks_per_epoch, has_converged
from lightning_models.baselines.gru4rec import GRU4Rec, GRU4RecConfig
from lightning_models.layers.products import product_type

CPU = torch.device("cpu")


def stops_at(*curves, per_epoch=1, steps=50):
    epochs = []
    for count, scores in enumerate(zip(*curves, strict=True), start=1):
        valid = {str(domain): {"mrr": score} for domain, score in enumerate(scores)}
        record = {"seconds": 1, "loss": 1, "valid": valid, "objective": 0, "steps": count * steps}
        epochs.append(Epoch(number=count / per_epoch, **record))
        if has_converged(epochs, "mrr"):
            return count
    return None


def test_a_fit_stops_four_validations_after_any_domains_last_gain():
    flat, late = [1, 2, *[2.019] * 20], [1, 1, 1, 1, 3, *[1] * 17]
    assert stops_at(flat) == 6
    assert stops_at(flat, late) == 9
    assert stops_at([0] * 9) == 5


def test_small_gains_add_up():
    assert stops_at([1.004**count for count in range(14)]) is None


def test_a_fit_waits_longer_if_it_is_long_or_has_had_few_steps_or_not_all_its_data():
    assert stops_at([*range(1, 41), *[40] * 20]) == 50
    assert stops_at([1] * 30, steps=10) == 11
    assert stops_at([1] * 30, per_epoch=20) == 20


@pytest.mark.parametrize(
    ("targets", "cases", "checks"),
    [(1000, 100, 1), (357_000, 9420, 3), (2_400_000, 20_000, 10), (10**9, 10, 100)],
)
def test_validations_follow_the_work(targets, cases, checks):
    assert checks_per_epoch(targets, cases) == checks


@pytest.fixture
def four_checks(monkeypatch, demo_split):
    monkeypatch.setattr(stopping, "MIN_WORK", len(demo_split.development.train) // 4)
    monkeypatch.setattr(stopping, "WORK_PER_CASE", 0)


def test_a_fit_can_stop_and_be_refitted_within_an_epoch(demo_split, four_checks):
    data, config = demo_split.development, GRU4RecConfig(hidden_size=8, batch_size=4, lr=0.05)
    result = fit(GRU4Rec, config, data, seed=1)
    assert any(number % 1 for number in result.best.number.values())
    numbers = [epoch.number for epoch in result.best.epochs]
    assert numbers == [count / 4 for count in range(1, len(numbers) + 1)]
    assert has_converged(result.best.epochs, data.objective)
    assert not has_converged(result.best.epochs[:-1], data.objective)
    assert domain_means(result.test(data.valid)) == result.best.valid
    again = refit(result, Refit(data.catalogue, data.train, demo_split.train_accounts), seed=1)
    torch.testing.assert_close(again.best.weights, result.best.weights)


def test_train_still_gives_seconds_by_the_epoch(four_checks):
    result = api.train("gru4rec", "demo", protocol="accounts", max_epochs=2)
    assert len(result["epoch_seconds"]) == 2


def test_validating_and_averaging_do_not_disturb_training(demo_split, four_checks):
    def last_weights(data, **settings):
        config = GRU4RecConfig(hidden_size=8, **settings)
        return dict(fit(GRU4Rec, config, data, max_epochs=2).model.state_dict())

    data = demo_split.development
    other = replace(data, valid=data.valid.sample(10, 0))
    torch.testing.assert_close(last_weights(data), last_weights(other, averaging=0), rtol=0, atol=0)


@pytest.mark.parametrize("share", [0.1, 0.3, 1])
def test_the_mean_weighs_each_step_by_a_power_of_its_number(share):
    layer = torch.nn.Linear(1, 1, bias=False)
    average = Average(layer, share)
    for step in range(1, 2001):
        layer.weight.data.fill_(step)
        average.step()
    with average.in_place():
        assert layer.weight.item() == pytest.approx(2000 / (1 + share), rel=0.07)
    assert layer.weight.item() == 2000


@pytest.mark.parametrize(
    ("asked", "preset", "device", "has", "chosen"),
    [
        ("auto", None, "cpu", True, "bfloat16"),
        ("auto", None, "cpu", False, "float32"),
        ("auto", "paper", "cpu", True, "float32"),
        ("auto", None, "cuda", True, "float32"),
        ("bfloat16", None, "cuda", False, "bfloat16"),
        ("float32", None, "cpu", True, "float32"),
    ],
)
def test_auto_precision(monkeypatch, asked, preset, device, has, chosen):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {"avx512_bf16": has})
    assert choose_precision(asked, preset, torch.device(device)) == chosen


def test_only_training_is_in_bfloat16_and_scores_hold(demo_split):
    seen = set()

    class Watched(GRU4Rec):
        def represent(self, histories, cuts):
            seen.add((self.training, product_type(torch.ones(1))))
            return super().represent(histories, cuts)

    data, config = demo_split.development, GRU4RecConfig()
    low = fit(Watched, config, data, max_epochs=5, device=CPU, precision="bfloat16").best
    assert seen == {(True, torch.bfloat16), (False, torch.float32)}
    full = fit(GRU4Rec, config, data, max_epochs=5, device=CPU).best
    assert low.epochs[-1].loss != full.epochs[-1].loss
    assert low.objective == pytest.approx(full.objective, abs=0.01)
