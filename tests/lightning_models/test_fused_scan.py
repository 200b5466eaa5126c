"""Triton's scans: on a GPU if there is one, and otherwise in Triton's interpreter."""

from copy import deepcopy

import pytest
import torch
from support import literal_psjnet as literal
from support.data import whole_histories
from support.small_psjnets import LINES, build

from lightning_models.data.windows import Windows
from lightning_models.layers import fused_scan, streams
from lightning_models.layers.gpu_mode import fast_paths
from lightning_models.layers.streams import Stream
from lightning_models.psjnet import split

DEVICE = torch.device("cuda:0" if torch.cuda.is_available() else "cpu")
pytest.importorskip("triton")


@pytest.fixture
def launched(monkeypatch):
    if DEVICE.type == "cpu":
        for module in streams, split:
            monkeypatch.setattr(module, "can_fuse", lambda like, *_: True)
    found, launch = set(), fused_scan._launch

    def noting(name, cell, *given, **more):
        found.add((name, cell))
        launch(name, cell, *given, **more)

    monkeypatch.setattr(fused_scan, "_launch", noting)
    with fast_paths(True):
        yield found


@pytest.mark.parametrize(
    ("name", "cell", "roles", "fixed"),
    [
        ("psjnet1", "SPLIT_BY_JOIN", 3, False),
        ("psjnet2", "SPLIT", 3, True),
        ("psjnet2", "SPLIT", 1, False),
    ],
)
def test_loss_and_gradients_are_those_of_the_equations(launched, name, cell, roles, fixed):
    model, log, sequences = build(name, roles, "all", LINES["two domains"][1:4])
    fast, windows = deepcopy(model).to(DEVICE), Windows(log, "all", max_history=50)
    fast.config = fast.config.model_copy(update={"fixed_shapes": fixed, "batch_size": 4})
    batch = fast.index_batch(windows.batch(range(len(windows)))).to(DEVICE)
    found, expected = (
        [loss, *torch.autograd.grad(loss, [*each.parameters()], materialize_grads=True)]
        for each, loss in (
            (fast, fast.training_step(batch)),
            (model, literal.loss(model, sequences)),
        )
    )
    torch.testing.assert_close(found, expected, check_device=False)
    assert launched == {(way, each) for way in ("forward", "backward") for each in ("GRU", cell)}


def test_scores_are_those_of_the_equations(launched):
    model, log, sequences = build("psjnet2", 2, "all", LINES["three domains"][1:])
    expected = torch.stack([literal.logits(model, events, 1) for events in sequences])
    with torch.no_grad():
        found = model.to(DEVICE).score(whole_histories(log).to(DEVICE), 1)
    torch.testing.assert_close(found.cpu(), expected)
    assert ("forward", "SPLIT") in launched


@pytest.mark.gpu
@pytest.mark.parametrize(("size", "roles"), [(30, 1), (90, 4), (180, 5), (256, 8), (257, 2)])
@pytest.mark.parametrize("unit", [split.Split, split.SplitByJoin])
def test_float32_at_real_sizes_is_as_exact_as_float32(launched, unit, size, roles):
    """TF32 would be a hundred times further off. Past 256 units, cuDNN and the loops take over."""
    torch.manual_seed(0)
    torch.backends.cudnn.allow_tf32 = False
    parts = torch.nn.ModuleList([unit(size, roles), torch.nn.GRU(size, size)])
    torch.nn.init.normal_(parts[0].roles)
    stream = Stream(torch.rand(200, 50) < torch.rand(200, 1))
    given = torch.randn(3, len(stream.row), size)

    def run(device, dtype):
        (splitting, gru), on = deepcopy(parts).to(device, dtype), stream.to(device)
        source, target, weight = given.to(device, dtype)
        states = on.run(gru, splitting(source.requires_grad_(), target, on))
        wanted = [source, *splitting.parameters(), *gru.parameters()]
        return [states, *torch.autograd.grad((states[1:] * weight[:, None]).sum(), wanted)]

    pairs = zip(run(DEVICE, torch.float32), run(torch.device("cpu"), torch.float64), strict=True)
    for found, exact in pairs:
        assert (found.cpu() - exact).norm() < 1e-5 * exact.norm()
    assert bool(launched) == (size <= 256)
