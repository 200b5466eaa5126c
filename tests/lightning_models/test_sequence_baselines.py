"""HGRU4Rec, SASRec and the softmax loss against literal versions."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from support.data import logged, whole_histories
from support.ratings import randomised
from torch.nn import functional as F

from lightning_models.baselines.hgru4rec import HGRU4Rec, HGRU4RecConfig
from lightning_models.baselines.sasrec import SASRec, SASRecConfig
from lightning_models.decoders import softmax_loss as chunked

LINES = ["A1 A2 B1 A3 A1 B2 B1 A2", "B1", "B2 A3 A3 A1"]


@pytest.mark.parametrize("timed", [False, True])
@pytest.mark.parametrize("propagate", [False, True])
def test_hgru4rec_starts_each_visit_from_the_earlier_ones(timed, propagate):
    log, catalogue, _ = logged(LINES)
    if timed:
        log = replace(log, time=np.cumsum(np.resize([60.0, 4000, 60], len(log))))
    model = randomised(HGRU4Rec(HGRU4RecConfig(hidden_size=5, propagate=propagate), catalogue))
    encoder = model.encoders[0]
    for sequence, score in enumerate(model.score(whole_histories(log), 0)):
        visits = []
        for at in np.flatnonzero((log.sequence == sequence) & (log.domain == 0)):
            last = visits[-1][-1] if visits else None
            if last is None or (log.time[at] - log.time[last] > 1800 if timed else at > last + 1):
                visits.append([])
            visits[-1].append(at)
        account = state = torch.zeros(5, dtype=torch.double)
        for visit in visits:
            state = encoder.opening(account).tanh()
            for at in visit:
                item = encoder.embedding.weight[log.item[at]]
                state = encoder.visit_cell(torch.cat([item, account]) if propagate else item, state)
            account = encoder.account_cell(state, account)
        torch.testing.assert_close(score, model.outputs[0](state))


@pytest.mark.parametrize("mixed", [False, True])
def test_sasrec_is_torchs_own_transformer_on_each_history(mixed):
    log, catalogue, _ = logged(LINES)
    model = randomised(SASRec(SASRecConfig(hidden_size=6, layers=1, mixed=mixed), catalogue))
    encoder = model.encoders[0]
    block, norm = encoder.layers[1:]
    layer = torch.nn.TransformerEncoderLayer(6, 2, 6, 0, norm_first=True).double()
    layer.self_attn.in_proj_weight, layer.self_attn.in_proj_bias = block.project[1].parameters()
    layer.norm1, layer.self_attn.out_proj = block.project[0], block.mix[0]
    layer.norm2, layer.linear1, _, layer.linear2, _ = block.feed
    for sequence, score in enumerate(model.score(whole_histories(log), 0)):
        events = np.flatnonzero((log.sequence == sequence) & ((log.domain == 0) | mixed))
        rows = [model.outputs[log.domain[at]].weight[log.item[at]] * 6**0.5 for at in events]
        inputs = torch.stack([torch.zeros(6), *rows]) + encoder.place.weight[: len(rows) + 1]
        torch.testing.assert_close(score, model.outputs[0](norm(layer(inputs)[-1])))


def test_the_sampled_loss_estimates_the_partition_without_bias():
    torch.manual_seed(0)
    given = torch.randn(1, 3), torch.randn(9, 3), torch.randn(9), torch.tensor([8])
    chances = torch.arange(1.0, 10)
    sampled = torch.stack(
        [chunked.sampled_softmax_loss(*given, chances, 6) for _ in range(3000)]
    ).exp()
    error = sampled.std() / len(sampled) ** 0.5
    assert (
        abs(sampled.mean() - chunked.softmax_loss(*given).exp()) < 3 * error < 0.05 * sampled.mean()
    )


def test_the_chunked_loss_is_cross_entropy_in_value_and_gradients(monkeypatch):
    monkeypatch.setattr(chunked, "SCORES", 1)
    monkeypatch.setattr(chunked, "MIN_ROWS", 4)
    torch.manual_seed(0)
    inputs = [
        (6 * torch.randn(shape)).double().requires_grad_() for shape in [(11, 3), (7, 3), (7,)]
    ]
    target = torch.randint(7, (11,))
    fast = chunked.softmax_loss(*inputs, target) / 3
    plain = F.cross_entropy(F.linear(*inputs), target, reduction="sum") / 3
    torch.testing.assert_close(fast, plain)
    torch.testing.assert_close(*(torch.autograd.grad(loss, inputs) for loss in (fast, plain)))
