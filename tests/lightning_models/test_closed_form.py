"""EASE, iALS and STAN against their formulas, written out."""

import math

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from support.data import lines, logged, whole_histories

from lightning_models.baselines.ease import EASE, EASEConfig
from lightning_models.baselines.ials import IALS, IALSConfig
from lightning_models.baselines.stan import STAN, STANConfig
from lightning_models.data.item_sets import Ratings

TEXTS = st.lists(lines(), min_size=1, max_size=12).map(lambda text: [*text, "A5 B5"])


def dense(log, catalogue):
    x = np.zeros((len(log.account), sum(catalogue.sizes)))
    x[log.sequence, catalogue.global_items(log.domain, log.item)] = 1
    return x


@given(TEXTS, st.sampled_from([0, 0.3, 1]), st.booleans())
def test_ease_is_the_closed_form_whichever_side_is_inverted(text, weight, roomy):
    log, catalogue, _ = logged(text)
    side = 100 if roomy else len(log.account)
    model = EASE(EASEConfig(l2=2, source_weight=weight, max_side=side), catalogue)
    model.prepare(log)
    rated = Ratings.of(log, catalogue).among(range(sum(catalogue.sizes))).toarray()
    for domain in 0, 1:
        own = np.repeat([0, 1], catalogue.sizes) == domain
        x, given = (each * np.where(own, 1, weight) for each in (rated, dense(log, catalogue)))
        p = np.linalg.inv(x.T @ x + 2 * np.eye(len(own)))
        b = -p / p.diagonal()
        np.fill_diagonal(b, 0)
        found = model.score(whole_histories(log), domain).numpy()
        assert found == pytest.approx((given @ b)[:, own], abs=1e-5)


def test_ease_inverts_nothing_larger_than_its_limit_and_stores_no_inverse(demo_split):
    data = demo_split.development
    model = EASE(EASEConfig(max_side=50), data.catalogue)
    model.prepare(data.train)
    assert {solution.inverse.shape for solution in model.solutions.values()} == {(50, 50)}
    assert max(tensor.dim() for tensor in model.state_dict().values()) == 1


@settings(max_examples=10)
@given(TEXTS, st.sampled_from([2, 8]))
def test_ials_is_the_alternating_solves(text, rank):
    log, catalogue, _ = logged(text)
    config = IALSConfig(factors=rank, items_per_factor=1, l2=0.5, power=0.7, rounds=3)
    model = IALS(config, catalogue)
    torch.manual_seed(0)
    model.prepare(log)

    def solve(x, y):
        return np.stack(
            [
                np.linalg.solve(
                    0.3 * y.T @ y
                    + (y.T * row) @ y
                    + 0.5 * (row.mean() + 0.3) ** 0.7 * np.eye(rank),
                    row @ y,
                )
                for row in x
            ]
        )

    torch.manual_seed(0)
    rated = Ratings.of(log, catalogue).among(range(sum(catalogue.sizes))).toarray()
    items = torch.randn(rated.shape[1], rank).double().numpy() * 0.1 / rank**0.5
    for _ in range(3):
        items = solve(rated.T, solve(rated, items))
    found = torch.cat([model.score(whole_histories(log), domain) for domain in (0, 1)], 1)
    assert found.numpy() == pytest.approx(solve(dense(log, catalogue), items) @ items.T, abs=1e-3)


@given(TEXTS, st.booleans())
def test_stan_is_the_neighbours_votes(text, cross_domain):
    log, catalogue, ids = logged(text)
    model = STAN(STANConfig(recency=2, nearness=3, cross_domain=cross_domain), catalogue)
    model.prepare(log)
    places = [{item: at for at, item in enumerate(line.split())} for line in text]
    for line, found in zip(text, model.votes(whole_histories(log), 0).toarray(), strict=True):
        read = [item for item in line.split() if cross_domain or item[0] == "A"]
        age, votes = (
            {item: len(read) - 1 - at for at, item in enumerate(read)},
            dict.fromkeys(ids[0], 0),
        )
        for neighbour in (each for each in places if each.keys() & age):
            shared = neighbour.keys() & age
            similarity = sum(math.exp(-age[item] / 2) for item in shared)
            similarity /= (len(age) * len(neighbour)) ** 0.5
            anchor = neighbour[min(shared, key=age.get)]
            for item in neighbour.keys() & votes:
                votes[item] += similarity * math.exp(-abs(neighbour[item] - anchor) / 3)
        assert found == pytest.approx(list(votes.values()), rel=1e-5)


def test_only_stans_nearest_neighbours_vote():
    log, catalogue, ids = logged(["A1 A2 B1", "A1 A3 A4 A5 B1"])
    model = STAN(STANConfig(neighbours=1), catalogue)
    model.prepare(log)
    votes = model.votes(whole_histories(log), 0).toarray()[0]
    assert sorted(ids[0][votes > 0]) == ["A1", "A2"]
