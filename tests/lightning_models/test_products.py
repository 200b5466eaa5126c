"""The quick products, losses and dropout against torch's plain ones."""

import pytest
import torch
from torch.nn import functional as F

from lightning_models.decoders import item_scores
from lightning_models.decoders.softmax_loss import sampled_softmax_loss, softmax_loss
from lightning_models.layers.dropout import Dropout
from lightning_models.layers.pair_mlp import PairMLP
from lightning_models.layers.products import in_bfloat16, linear, weight_gradient


def tensors(*shapes):
    torch.manual_seed(0)
    return [torch.randn(shape).requires_grad_() for shape in shapes]


def error(ours, plain):
    return float((ours - plain).norm() / plain.norm())


def with_gradients(value, inputs):
    return [value.detach(), *torch.autograd.grad(value.sin().sum(), inputs)]


def test_a_bfloat16_layer_is_close_to_float32_and_keeps_the_types():
    inputs = tensors((5, 111, 64), (70, 64), (70,))
    plain = with_gradients(F.linear(*inputs) / 20, inputs)
    assert torch.equal(linear(*inputs), F.linear(*inputs))
    with in_bfloat16(True):
        low = linear(*inputs)
    for ours, expected in zip(with_gradients(low / 20, inputs), plain, strict=True):
        assert ours.dtype == torch.float32
        assert 0 < error(ours, expected) < 0.01


def test_a_bfloat16_weight_gradient_is_close_to_float32():
    left, right = (each.detach() for each in tensors((555, 70), (555, 64)))
    assert 0 < error(weight_gradient(left, right, torch.bfloat16), left.T @ right) < 0.01


@pytest.mark.parametrize(("low", "tolerance"), [(False, 1e-5), (True, 0.02)])
def test_the_softmax_loss_in_each_precision(low, tolerance):
    inputs = summary, weight, bias = tensors((300, 9), (3000, 9), (3000,))
    target, barred = torch.randint(3000, (300,)), torch.randint(3000, (300, 40))
    scores = F.linear(summary / 2, weight, bias - 20)
    out = torch.zeros_like(scores, dtype=torch.bool).scatter_(1, barred, True)
    out.scatter_(1, target[:, None], False)
    plain = F.cross_entropy(scores.masked_fill(out, -torch.inf), target, reduction="sum")
    with in_bfloat16(low):
        ours = softmax_loss(summary / 2, weight, bias - 20, target, barred)
    gradients = (torch.autograd.grad(loss, inputs) for loss in (ours, plain))
    for found, expected in [(ours.detach(), plain.detach()), *zip(*gradients, strict=True)]:
        assert error(found, expected) < tolerance * (1 + 2 * low)


def test_a_sample_estimates_the_rivals_sum_without_bias():
    summary, weight, bias = (each.detach() for each in tensors((1, 4), (200, 4), (200,)))
    given, chances = (summary / 2, weight, bias, torch.tensor([3])), torch.rand(200) ** 3 + 0.05
    odds = [sampled_softmax_loss(*given, chances, 60).expm1() for _ in range(2000)]
    assert error(torch.stack(odds).mean(), softmax_loss(*given).expm1()) < 0.02


@pytest.mark.parametrize("share", [0.1, 0.35, 0.9])
def test_dropout_drops_its_share_and_keeps_the_mean(share):
    torch.manual_seed(0)
    ones, layer = torch.ones(401, 499), Dropout(share)
    dropped = layer(ones)
    assert dropped.unique().tolist() == pytest.approx([0, 1 / (1 - share)], rel=1e-3)
    for part in dropped.flatten()[:-3].view(-1, 4).unbind(1):
        assert (part == 0).float().mean() == pytest.approx(share, abs=0.01)
    assert torch.equal(layer.eval()(ones), ones)


@torch.no_grad()
def test_ranking_products_are_exact_to_float32(monkeypatch):
    monkeypatch.setattr(item_scores, "MIN_WORK", 0)
    inputs = tensors((33, 20), (500, 20), (500,))
    torch.testing.assert_close(item_scores.item_scores(*inputs), F.linear(*inputs))
    mlp, (account, items) = PairMLP(6, 5, 32, 3, 0), tensors((3, 6), (5000, 5))
    torch.testing.assert_close(mlp.score_all(account, items), mlp(account, items.expand(3, -1, -1)))
