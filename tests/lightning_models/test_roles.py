"""Roles that adapt, and how roles are compared with members."""

from itertools import combinations

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from support.data import logged, whole_histories

from harness.evaluation.roles import compare
from harness.training.fit import fit
from lightning_models.base import ModelConfig
from lightning_models.baselines.pop import Pop
from lightning_models.data.windows import Windows
from lightning_models.psjnet.model import PSJNet, PSJNetConfig
from lightning_models.psjnet.plus import PSJNetPlus, PSJNetPlusConfig
from lightning_models.psjnet.roles import AdaptiveRoles


def test_an_account_opens_a_role_only_for_events_that_its_own_explain_badly():
    log, _, _ = logged(["A1 A1 A1 A1", "A1 A1 A2 A2"])
    histories, roles = whole_histories(log), AdaptiveRoles(size=2, roles=2)
    first, second = histories.item[1, 0], histories.item[1, 2]
    embeddings = torch.zeros(2, 2)
    embeddings[first, 0] = embeddings[second, 1] = 1
    roles.taste.data = torch.tensor([[9.0, 0], [0, 9]])
    casting = roles(histories.domain >= 0, histories.item, [embeddings], torch.ones(2))
    assert casting.acted.argmax(-1).tolist() == [[0, 0, 0, 0], [0, 0, 1, 1]]
    assert casting.next_in(0, torch.tensor([[4], [4]])).argmax(-1).tolist() == [[0], [1]]


def test_without_tastes_roles_explain_nothing():
    log, _, _ = logged(["A1 A2 A1", "A2"])
    histories, roles = whole_histories(log), AdaptiveRoles(size=2, roles=3)
    casting = roles(
        histories.domain >= 0, histories.item, [torch.zeros(2, 2)], torch.tensor([3, 1])
    )
    assert casting.loss.item() == pytest.approx(0, abs=1e-5)


@given(st.lists(st.tuples(st.integers(0, 2), st.integers(0, 2)), min_size=2, max_size=9))
def test_agreement_is_the_share_of_pairs_that_are_right(events):
    role, member = np.array(events).T

    def literal(role):
        pairs = combinations(range(len(role)), 2)
        return np.mean([(role[a] == role[b]) == (member[a] == member[b]) for a, b in pairs])

    chance = np.mean([literal(np.roll(role, steps)) for steps in range(len(role))])
    assert compare(role, member)[:2] == pytest.approx((literal(role), chance))


def test_planted_members_are_found(demo_split):
    data = demo_split.development
    config = PSJNetPlusConfig(adaptive=True, hidden_size=32, lr=0.01, batch_size=32)
    matches = fit(PSJNetPlus, config, data, max_epochs=6).roles(data.valid)
    assert set(matches) == {"V", "E"}
    for match in matches.values():
        assert match.agreement > match.chance + 0.1
        assert abs(match.roles - match.members) < 0.5
    assert fit(Pop, ModelConfig(), data).roles(data.valid) == {}


@pytest.mark.parametrize("variant", [1, 2])
def test_psjnet_gives_roles_to_the_other_domains_events(variant):
    log, catalogue, _ = logged(["A1 B1 A2 B2", "B1"])
    model = PSJNet(PSJNetConfig(hidden_size=4, roles=3, variant=variant), catalogue).eval()
    split = model.transfers[0].split
    with torch.no_grad():
        split.roles.copy_(torch.tensor([0.0, 50, -50])[:, None])
        split.gate_role.weight.copy_(torch.eye(4))
        assert model.roles(whole_histories(log), 0).tolist() == [[-1, 1, -1, 1], [1, -1, -1, -1]]


@pytest.mark.parametrize("encoder", ["attention", "gru"])
def test_without_the_other_domain_psjnet_plus_neither_reads_it_nor_learns_from_it(encoder):
    log, catalogue, _ = logged(["A1 B1 A2 B2 B3 A3 B1", "A1 A2 A3", "B3 B3 A1 A2 B2 A3"])
    torch.manual_seed(0)
    config = PSJNetPlusConfig(hidden_size=8, adaptive=True, cross_domain=False, encoder=encoder)
    model = PSJNetPlus(config, catalogue).eval()
    model.prepare(log)
    scores = model.score(whole_histories(log), 0)
    torch.testing.assert_close(scores, scores[1].expand_as(scores))

    batch = Windows(log, "all", 50).batch([0, 1, 2])
    used = []
    for domain in 0, 1:
        model.zero_grad()
        alone = model.index_batch(batch._replace(cuts={domain: batch.cuts[domain]}))
        model.training_step(alone).backward()
        used.append({n for n, p in model.named_parameters() if p.grad is not None and p.grad.any()})
    assert used[0] & used[1] <= {"direct", "norm.weight", "norm.bias"}
