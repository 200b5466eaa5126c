from math import exp, log

import pytest
import torch

from lightning_models.decoders.ranking_losses import bpr_max, top1_max


def sigmoid(x):
    return 1 / (1 + exp(-x))


def test_losses_match_their_formulas_and_skip_the_target_among_the_samples():
    positive, negatives = 0.7, [1.5, -0.3]
    shares = [(exp(n) / sum(map(exp, negatives)), n) for n in negatives]
    bpr = -log(sum(s * sigmoid(positive - n) for s, n in shares))
    bpr += 0.5 * sum(s * n**2 for s, n in shares)
    top1 = sum(s * (sigmoid(n - positive) + sigmoid(n**2)) for s, n in shares)
    arguments = (
        torch.tensor([positive] * 2),
        torch.tensor([[*negatives, positive]] * 2),
        torch.tensor([[True, True, False], [False] * 3]),
    )
    assert bpr_max(*arguments, 0.5).tolist() == pytest.approx([bpr, 0], rel=1e-5)
    assert top1_max(*arguments).tolist() == pytest.approx([top1, 0], rel=1e-5)
