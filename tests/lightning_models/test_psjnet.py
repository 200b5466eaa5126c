import pytest
import torch
from support import literal_psjnet as literal
from support.data import whole_histories
from support.small_psjnets import LINES, NAMES, build

from harness.bench.plain_psjnet import plain_loss
from lightning_models.data.windows import Windows


@pytest.mark.parametrize("data", LINES)
@pytest.mark.parametrize("roles", [1, 3])
@pytest.mark.parametrize("name", NAMES)
def test_scores_are_those_of_the_equations(name, roles, data):
    model, log, sequences = build(name, roles, "all", LINES[data])
    for domain in range(len(model.catalogue.domains)):
        expected = torch.stack([literal.logits(model, events, domain) for events in sequences])
        torch.testing.assert_close(model.score(whole_histories(log), domain), expected)


@pytest.mark.parametrize("data", LINES)
@pytest.mark.parametrize("targets", ["all", "last"])
@pytest.mark.parametrize("name", NAMES)
def test_loss_and_gradients_are_those_of_the_equations(name, targets, data):
    model, log, sequences = build(name, 3, targets, LINES[data])
    windows = Windows(log, targets, max_history=50)
    batch = model.index_batch(windows.batch(range(len(windows))))
    losses = model.training_step(batch), literal.loss(model, sequences)
    torch.testing.assert_close(*losses)
    parameters = list(model.parameters())
    torch.testing.assert_close(
        *(torch.autograd.grad(loss, parameters, materialize_grads=True) for loss in losses)
    )


@pytest.mark.parametrize("data", LINES)
@pytest.mark.parametrize("name", ["psjnet1", "psjnet2"])
def test_the_benchmarks_plain_version_has_the_same_loss_and_gradients(name, data):
    model, log, _ = build(name, 3, "last", LINES[data])
    windows = Windows(log, "last", max_history=50)
    batch = model.index_batch(windows.batch(range(len(windows))))
    parameters = list(model.parameters())
    losses = model.training_step(batch), plain_loss(model, batch)
    torch.testing.assert_close(*losses)
    torch.testing.assert_close(
        *(torch.autograd.grad(loss, parameters, materialize_grads=True) for loss in losses)
    )


def test_the_target_domain_steers_the_join():
    """With Eq. 12 as printed, it would not."""
    join = build("psjnet2", 3, "all", LINES["two domains"])[0].transfers[0].join
    transferred, count = torch.randn(1, 5, 3, 5).double(), torch.tensor([[4]])
    one, other = (join(transferred, torch.randn(1, 5, 5).double(), count, count) for _ in range(2))
    assert not torch.allclose(one, other)
