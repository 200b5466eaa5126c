from copy import deepcopy
from itertools import islice

import pytest
import torch
from support import literal_psjnet as literal
from support import small_psjnets
from support.networks import VARIANTS, build

from harness.diagnostics.planted import part_of, planted
from harness.evaluation.evaluator import evaluate
from harness.training import cuda_graphs
from harness.training.cuda_graphs import CapturedSteps, can_capture
from harness.training.fit import fit
from harness.training.packed_batch import PackedBatch
from lightning_models.baselines.gru4rec import GRU4Rec, GRU4RecConfig
from lightning_models.baselines.ncf import NCF
from lightning_models.data.windows import Windows
from lightning_models.layers.gpu_mode import fast_paths
from lightning_models.layers.loss_terms import logging_apart, take_logged

GPU, CPU = torch.device("cuda:0"), torch.device("cpu")
NOTHING_DRAWN = {"dropout": 0, "softmax": "full", "batch_size": 8}
UNDRAWN = [variant for variant in VARIANTS if "bpr-max" not in variant]


@pytest.fixture(autouse=True)
def fast():
    with fast_paths(True):
        yield


class Penalised(GRU4Rec):
    def represent(self, histories, cuts):
        summaries = super().represent(histories, cuts)
        self.add_loss("events", histories.length.sum() * self.outputs[0].bias.square().mean())
        return summaries


def assert_same(steps, batch, model, loss, **tolerance):
    found = steps.run(batch)
    steps.model.zero_grad()
    steps.hand_over()
    gradients = [
        torch.zeros_like(p) if p.grad is None else p.grad for p in steps.model.parameters()
    ]
    expected = torch.autograd.grad(loss, [*model.parameters()], materialize_grads=True)
    torch.testing.assert_close(
        [found, *gradients], [loss, *expected], check_device=False, **tolerance
    )


@pytest.mark.parametrize("variant", ["psjnet-plus", "sasrec-repeat"])
def test_one_batchs_form_reads_the_bytes_of_the_next(variant):
    data = planted(False)
    model = build(variant, data.catalogue, data.train, **NOTHING_DRAWN)
    windows = Windows(data.train, "all", 16)
    chosen = [windows.batch(range(at, at + 8)) for at in (0, 8)]
    expected = model.training_step(model.index_batch(chosen[1]))
    model.captured = True
    first, second = (PackedBatch(model.index_batch(batch)) for batch in chosen)
    assert first.form == second.form and not first.data.equal(second.data)
    batch = first.unpacked(second.data)
    torch.testing.assert_close(model.training_step(model.with_targets(batch)), expected)
    batch.cuts.indices = [batch.cuts.indices, 1]
    one = PackedBatch(batch).form
    batch.cuts.indices[1] = 2
    assert PackedBatch(batch).form != one


def test_a_users_network_is_captured_only_if_it_asks_and_a_huge_batch_not_at_all():
    def captured(kind, device=GPU, **settings):
        return can_capture(kind(GRU4RecConfig(**settings), planted(False).catalogue), device)

    assert captured(GRU4Rec) and captured(Penalised, fixed_shapes=True)
    assert not (captured(Penalised) or captured(GRU4Rec, CPU) or captured(GRU4Rec, batch_size=9999))
    with fast_paths(False):
        assert not captured(GRU4Rec, fixed_shapes=True)


def test_what_is_logged_apart_counts_at_each_call_with_its_value_then():
    model = Penalised(GRU4RecConfig(), planted(False).catalogue)
    model.log("x", 1.0)
    with logging_apart(model) as count:
        model.log("x", torch.tensor(100.0))
        total = model._logged["x"][0]
    for value in 2, 6:
        total.fill_(value)
        count()
    assert take_logged(model) == {"x": 3}


@pytest.mark.gpu
@pytest.mark.parametrize("name", ["psjnet1", "psjnet2"])
def test_a_replay_has_the_loss_and_gradients_of_the_equations(name):
    model, log, sequences = small_psjnets.build(name, 3, "all", small_psjnets.LINES["two domains"])
    steps, windows = CapturedSteps(deepcopy(model).to(GPU), GPU), Windows(log, "all", 50)
    for chosen in [0, 1], [3, 4, 2]:
        batch = steps.model.index_batch(windows.batch(chosen))
        assert_same(steps, batch, model, literal.loss(model, [sequences[at] for at in chosen]))
    assert len(steps.graphs) == 1


@pytest.mark.gpu
@pytest.mark.parametrize("variant", [*UNDRAWN, "bert4rec"])
def test_replays_follow_the_batch_and_the_weights_as_the_cpu_does(variant):
    data = planted(False)
    model = build(variant, data.catalogue, data.train, **NOTHING_DRAWN)
    steps, windows = CapturedSteps(deepcopy(model).to(GPU), GPU), model.windows(data.train, 16)
    for at in range(0, 32, 8):
        batch = windows.batch(range(at, at + 7))
        loss = model.training_step(model.index_batch(batch))
        assert_same(steps, steps.model.index_batch(batch), model, loss, atol=2e-4, rtol=1e-3)
        for parameter in [*model.parameters(), *steps.model.parameters()]:
            parameter.detach().mul_(0.9)
    assert len(steps.graphs) < 4


@pytest.mark.gpu
@pytest.mark.parametrize("draws", [{"dropout": 0.5}, {"softmax": "sampled"}, {"loss": "bpr-max"}])
def test_each_replay_draws_anew(draws):
    data = planted(False)
    model = build("gru4rec", data.catalogue, data.train, **NOTHING_DRAWN | draws, softmax_samples=8)
    steps = CapturedSteps(model.to(GPU), GPU)
    (batch,) = islice(model.batches(data.train, 16), 1)
    assert len({float(steps.run(batch)) for _ in range(4)}) == 4


@pytest.mark.gpu
@pytest.mark.parametrize("most", [0, 16])
def test_a_fit_takes_the_cpus_course_with_its_added_losses_and_logs(monkeypatch, most):
    monkeypatch.setattr(cuda_graphs, "MAX_GRAPHS", most)
    config = GRU4RecConfig(**NOTHING_DRAWN, hidden_size=16, fixed_shapes=True)
    found, expected = (
        [
            (epoch.loss, epoch.logged["events"])
            for epoch in fit(
                Penalised, config, part_of(planted(False), 64), max_epochs=3, device=device
            ).best.epochs
        ]
        for device in (GPU, CPU)
    )
    torch.testing.assert_close(found, expected, rtol=1e-3, atol=0)


@pytest.mark.gpu
def test_an_order_free_network_trains_as_on_a_cpu_and_ranks_on_the_gpu():
    data, config = part_of(planted(False), 64), NCF.Config()
    found, expected = (fit(NCF, config, data, max_epochs=2, device=d) for d in (GPU, CPU))
    assert [e.loss for e in found.best.epochs] == [e.loss for e in expected.best.epochs]
    table = found.test(data.valid)
    assert found.model.device == GPU
    on_cpu = evaluate(found.by_domain()["V"], data.valid, data.metrics, [0])
    means = (each[each["domain"] == "V"][data.objective].mean() for each in (table, on_cpu))
    assert next(means) == pytest.approx(next(means), abs=1e-3)
