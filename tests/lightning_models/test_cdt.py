"""CDT against its equations, read literally on small inputs."""

from itertools import product

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import block_diag, csr_array
from support.ratings import randomised, small_ratings

from lightning_models.base import Workshop
from lightning_models.cdt import spectral
from lightning_models.cdt.coclustering import cocluster, overlaps
from lightning_models.cdt.deep import DeepCDT, DeepCDTConfig
from lightning_models.cdt.model import CDT, CDTConfig
from lightning_models.cdt.spectral import spectral_clusters
from lightning_models.data.item_sets import Ratings

seeds = st.integers(0, 10_000).map(np.random.default_rng)


def equation_1(source, target, y, sparsity):
    """With the dense O that the model never builds."""
    users_p, users_t = np.flatnonzero(source >= 0), np.flatnonzero(target >= 0)
    same_user = users_p[:, None] == users_t
    c_p, c_t = np.eye(len(y))[source[users_p]], np.eye(y.shape[1])[target[users_t]]
    c_p, c_t = c_p / np.linalg.norm(c_p, axis=0), c_t / np.linalg.norm(c_t, axis=0)
    return np.square(same_user - c_p @ y @ c_t.T).sum() + sparsity * np.linalg.norm(y, axis=1).sum()


@given(seeds, st.sampled_from([0, 0.1, 0.5, 3]))
def test_y_is_feasible_and_no_feasible_matrix_tried_does_better(rng, sparsity):
    source = np.append(range(4), rng.integers(-1, 4, 20))
    target = rng.permutation(np.append(range(2), rng.integers(-1, 2, 22)))
    y = cocluster(overlaps(source, target), sparsity)
    assert (y >= 0).all()
    np.testing.assert_allclose(y.T @ y, np.eye(2), atol=1e-12)
    best = equation_1(source, target, y, sparsity)
    for columns in product(range(3), repeat=4):  # Each row's column; 2 leaves the row empty.
        for weights in np.ones(4), rng.random(4), y.sum(1) + rng.random(4) / 20:
            other = (np.eye(3)[list(columns)] * weights[:, None])[:, :2]
            if other.any(0).all():
                other /= np.linalg.norm(other, axis=0)
                assert best <= equation_1(source, target, other, sparsity) + 1e-9


def test_y_recovers_a_planted_matching_between_clusters_of_unequal_size():
    rng = np.random.default_rng(0)
    target = np.repeat(range(4), [2000, 200, 60, 30])
    matching = np.array([2, 0, 3, 1])
    source = matching[target]
    strays = rng.random(len(target)) < 0.15  # By count, the big cluster's strays swamp the small.
    source[strays] = rng.integers(-1, 4, strays.sum())
    np.testing.assert_allclose(cocluster(overlaps(source, target), 0.01), np.eye(4)[matching].T)


@pytest.mark.parametrize("limit", [{}, {"CANDIDATES": 1}, {"MAX_USERS": 350}])
def test_planted_clusters_are_found_in_a_disconnected_graph(monkeypatch, limit):
    for name, value in limit.items():
        monkeypatch.setattr(spectral, name, value)
    monkeypatch.setattr(spectral, "CHUNK", 5000)
    rng, taste = np.random.default_rng(0), np.repeat(range(3), [400, 200, 100])
    main = rng.random((700, 60)) < np.where(taste[:, None] == np.arange(60) % 3, 0.35, 0.02)
    islands = [np.ones((size, 1)) for size in (1, 2, 3, 3, 12)]
    rated = csr_array(block_diag([csr_array(main), *islands, np.zeros((2, 1))]).toarray())
    labels = spectral_clusters(rated, 3, 10)
    assert list(labels[-2:]) == [-1, -1]
    assert set(labels[:-2]) == {0, 1, 2}
    found = [np.bincount(labels[:700][taste == t]) for t in range(3)]
    assert len({counts.argmax() for counts in found}) == 3
    assert sum(counts.max() for counts in found) > 0.95 * 700


@pytest.mark.parametrize("rows", [[[0, 0]], [[1, 0]], [[1, 0], [0, 1]], [[1, 1]] * 5])
def test_clustering_survives_next_to_no_data(rows):
    labels = spectral_clusters(csr_array(np.array(rows, float)), 4, 3)
    assert list(labels >= 0) == [any(row) for row in rows]


def prepared(known=True, kind=CDT, config=CDTConfig, **settings):
    data = small_ratings(known)
    model = kind(
        config(factors=3, source_clusters=4, target_clusters=3, **settings), data.catalogue
    )
    model.prepare(data.train)
    return model, data, Ratings.of(data.train, data.catalogue)


@pytest.mark.parametrize("known", [True, False])
def test_q_is_that_of_equation_2(known):
    model, data, ratings = prepared(known)
    bags, _ = ratings.bags(np.arange(data.catalogue.accounts))
    values = model.rankers[0].source_values(bags)
    rated = [ratings.rated(domain).toarray() > 0 for domain in range(3)]
    labels = [spectral_clusters(ratings.rated(d), 4 if d else 3, 10) for d in range(3)]
    y = {p: cocluster(overlaps(labels[p], labels[0]), 0.01) for p in (1, 2)}
    unit = rated[0] / np.sqrt(np.maximum(rated[0].sum(1, keepdims=True), 1))
    centres = np.array([unit[labels[0] == c].sum(0) for c in range(3)])
    nearest = (rated[0] @ (centres.T / np.linalg.norm(centres, axis=1))).argmax(1)
    assert (labels[0] < 0).any()
    for u, item, value in zip(bags.owner.tolist(), bags.item.tolist(), values, strict=True):
        p = np.searchsorted(data.catalogue.offsets, item, "right") - 1
        if p == 0:
            assert value == 0
            continue
        raters = np.flatnonzero(rated[p][:, item - data.catalogue.offsets[p]])
        clusters = range(3) if labels[0][u] < 0 else [labels[0][u] if known else nearest[u]]
        expected = np.mean([y[p][labels[p][k], c] for k in raters for c in clusters])
        assert value == pytest.approx(expected, abs=1e-6)


def equation_4(features, q):
    """From (row, x) pairs in order. A row is [w, v, v'], or [w, v] without translations."""
    total = sum(row[0] * x for row, x in features)
    for place, (a, x_a) in enumerate(features):
        translated = a[1 : 1 + q] + (a[1 + q :] if len(a) > 1 + q else 0)
        for b, x_b in features[place + 1 :]:
            total = total + (translated - b[1 : 1 + q]).square().sum() * x_a * x_b
    return total


def literal(ranker, bags, bag, item, without=None):
    own = [e for e in (bags.owner == bag).nonzero()[:, 0].tolist() if e != without]
    table, x = ranker.account.table.weight, ranker.source_values(bags)
    in_target = [bags.item[e] for e in own if int(bags.item[e]) in ranker.items]
    if ranker.catalogue.known_accounts:
        account = table[1 + bags.account[bag]]
    else:
        account = sum((table[i] / len(in_target) for i in in_target), 0 * table[0])
    sources = [(ranker.item.weight[bags.item[e]], x[e]) for e in own if x[e]]
    return equation_4([(account, 1), (ranker.item.weight[item], 1), *sources], q=3)


SWITCHES = [{}, {"weighted": False}, {"translations": False}, {"sources": False}]


@pytest.mark.parametrize("switches", SWITCHES, ids=str)
@pytest.mark.parametrize("known", [True, False])
def test_scores_loss_and_gradients_are_those_of_the_double_sum(known, switches):
    model, data, ratings = prepared(known, l2=0, batch_size=24, negatives=2, **switches)
    ranker = randomised(model).rankers[0]
    bags, _ = ratings.bags(np.arange(4))
    expected = torch.tensor(
        [[literal(ranker, bags, b, i).item() for i in ranker.items] for b in range(4)]
    )
    offset = ranker.score(bags) - expected  # The pairs without the item: one number per bag.
    torch.testing.assert_close(offset, offset[:, :1].expand_as(offset), atol=1e-4, rtol=0)

    pairs = next(iter(model.batches(data.train, 50)))
    assert (pairs.candidates[:, 0] >= ranker.items.stop).any() == model.config.sources
    terms = []
    for entry, items in zip(pairs.entry.tolist(), pairs.candidates, strict=True):
        y = [literal(ranker, pairs.bags, pairs.bags.owner[entry], i, without=entry) for i in items]
        terms += [-torch.sigmoid(y[0] - negative).log() for negative in y[1:]]  # Eq. 6
    losses = ranker.loss(pairs), torch.stack(terms).mean()
    torch.testing.assert_close(*losses)
    gradients = [torch.autograd.grad(loss, list(ranker.parameters())) for loss in losses]
    torch.testing.assert_close([g.to_dense() for g in gradients[0]], list(gradients[1]))


def test_deepcdt_starts_from_a_trained_cdt_and_has_five_hidden_layers():
    def tables(epochs):
        torch.manual_seed(0)
        ranker = prepared(kind=DeepCDT, config=DeepCDTConfig, pretrain_epochs=epochs)[0].rankers[0]
        assert 1 + len(ranker.mlp.hidden) == 5
        return ranker.cdt.account.table.weight

    assert not tables(0).any()
    assert tables(1).any()


def test_fits_that_agree_on_the_clustering_share_it():
    data, workshop, kept = small_ratings(True), Workshop(), []
    for settings in {}, {"factors": 5, "sparsity": 0.2}, {"target_clusters": 2}:
        model = CDT(
            CDTConfig(**{"source_clusters": 4, "target_clusters": 3} | settings), data.catalogue
        )
        model.workshop = workshop
        model.prepare(data.train)
        kept.append(len(workshop.kept))
    assert kept == [3, 3, 4]
