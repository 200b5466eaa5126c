"""Indices that are built at collation, and the few fixed shapes that a step can be given."""

from itertools import islice

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from support.data import lines, logged
from support.networks import VARIANTS, build
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

from harness.diagnostics.mock_gpu import GPU, mock_gpu
from harness.diagnostics.planted import planted
from lightning_models.data.windows import Windows
from lightning_models.decoders.softmax_loss import sampled_softmax_loss


@pytest.mark.parametrize("variant", VARIANTS)
@settings(max_examples=5)
@given(text=st.lists(lines(), min_size=1, max_size=3), targets=st.sampled_from(["all", "last"]))
def test_fixed_shapes_change_neither_the_loss_nor_its_gradients(variant, text, targets):
    log, catalogue, _ = logged([*text, "A5 B5", "A6"])
    windows, found = Windows(log, targets, catalogue.max_history), []
    for chosen in range(len(windows)), [len(windows) - 1]:
        for fixed in False, True:
            model = build(variant, catalogue, log, dropout=0, batch_size=7, fixed_shapes=fixed)
            loss = model.double().training_step(model.index_batch(windows.batch(chosen)))
            gradients = torch.autograd.grad(loss, [*model.parameters()], materialize_grads=True)
            found.append([loss, *gradients])
    torch.testing.assert_close(found[::2], found[1::2], atol=1e-6, rtol=1e-6)


class Shapes(TorchDispatchMode):
    def __init__(self):
        super().__init__()
        self.seen = []

    def __torch_dispatch__(self, func, types, args=(), kwargs=None):
        result = func(*args, **(kwargs or {}))
        self.seen += [(func, leaf.shape) for leaf in tree_leaves(result) if torch.is_tensor(leaf)]
        return result


@pytest.mark.parametrize("variant", VARIANTS)
def test_with_fixed_shapes_each_step_is_the_same_operations_and_never_waits(variant):
    data, steps = planted(False), set()
    log = data.train.take(torch.arange(7).numpy())
    changes = {"batch_size": 3, "softmax_samples": 16, "fixed_shapes": True}
    model = build(variant, data.catalogue, log, **changes)
    with mock_gpu() as waits:
        model.to(GPU)
        waits.clear()
        for batch in islice(model.batches(log, 16), 3):
            model.zero_grad()
            batch = batch.to(GPU)
            with Shapes() as shapes:
                model.training_step(batch).backward()
            steps.add(tuple(shapes.seen))
    assert (len(steps), waits) == (1, [])


def test_indices_are_built_anew_for_other_histories_or_cuts():
    log, catalogue, _ = logged(["A1 B1 A2 B2 A3", "B2 A1 A2"])
    model = build("psjnet2", catalogue, log).eval()
    batch = model.index_batch(Windows(log, "all", 50).batch([0, 1]))
    swapped = batch.histories._replace(domain=batch.histories.domain.clamp_max(0))
    assert model.indices_for(batch.histories, batch.cuts) is batch.cuts.indices
    torch.testing.assert_close(
        model.represent(swapped, batch.cuts), model.represent(swapped, dict(batch.cuts))
    )


def test_a_gpus_padded_sample_gives_the_cpus_loss_and_gradients():
    def loss_on(device):
        torch.manual_seed(0)
        shapes = (5, 4), (200, 4), (200,)
        given = [torch.randn(shape).to(device).requires_grad_() for shape in shapes]
        target, chances = torch.tensor([0, 3, 199, -1, 7]).to(device), torch.rand(200).to(device)
        loss = sampled_softmax_loss(*given, target, chances, 40)
        loss.backward()
        return [each.detach().cpu() for each in (loss, *(part.grad for part in given))]

    with mock_gpu():
        found = loss_on(GPU)
    torch.testing.assert_close(found, loss_on("cpu"))
