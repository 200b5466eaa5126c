from collections import Counter
from itertools import combinations

import numpy as np
import pytest
import torch
from scipy.sparse import csr_array
from support.ratings import randomised, small_ratings
from torch.nn import functional as F

from harness.registry.specs import load_specs, model_class
from harness.training.fit import fit
from lightning_models.baselines.tri_factorisation import Cells, Factors
from lightning_models.data.item_sets import Ratings
from lightning_models.layers import pair_mlp
from lightning_models.per_target import bpr


def build(name, known=True, **settings):
    data, kind = small_ratings(known), model_class(load_specs()[name].source)
    model = kind(kind.Config(**settings), data.catalogue)
    model.prepare(data.train)
    return model, data, Ratings.of(data.train, data.catalogue)


@pytest.mark.parametrize("name", ["fm", "cdt", "sconet"])
def test_an_epoch_has_each_positive_once_and_only_unrated_negatives(name):
    model, data, ratings = build(name, batch_size=20)
    rated = set(zip(ratings.accounts.tolist(), ratings.matrix.indices.tolist(), strict=True))
    first_source, seen = data.catalogue.sizes[0], Counter()
    batches = model.batches(data.train, 50)
    assert len(list(batches)) == len(batches)
    for _, bags, entry, candidates, _ in batches:
        accounts = bags.account[bags.owner[entry]].tolist()
        for account, (positive, *negatives) in zip(accounts, candidates.tolist(), strict=True):
            seen[account, positive] += 1
            assert not {(account, item) for item in negatives} & rated
            in_target = name != "sconet" or positive < first_source
            assert all((item < first_source) == in_target for item in negatives)
    target_users = {account for account, item in rated if item < first_source}
    expected = {
        "fm": [(account, item) for account, item in rated if item < first_source],
        "cdt": [(account, item) for account, item in rated if account in target_users],
        "sconet": rated,
    }
    assert seen == Counter(expected[name])


@pytest.mark.parametrize("name", ["fm", "cdcf"])
def test_a_factorisation_machine_ranks_as_its_sum_over_pairs_does(name):
    model, data, ratings = build(name, factors=3)
    ranker, offsets = randomised(model).rankers[0], data.catalogue.offsets
    for account in range(6):
        bags, _ = ratings.bags(np.array([account]))
        domain = np.searchsorted(offsets, bags.item.numpy(), "right") - 1
        features = [ranker.account.table.weight[1 + account]] + [
            ranker.sources.weight[item] * rating / 5 / (domain == d).sum()
            for item, rating, d in zip(bags.item, bags.rating, domain, strict=True)
            if d > 0 and name == "cdcf"
        ]
        expected = torch.stack(
            [
                row[0] + sum(a @ b for a, b in combinations([row[1:], *features], 2))
                for row in ranker.item.weight
            ]
        )
        offset = ranker.score(bags)[0] - expected
        torch.testing.assert_close(offset, offset[0].expand_as(offset))


@pytest.mark.parametrize("known", [True, False])
@pytest.mark.parametrize("name", ["fm", "cdcf", "fnn", "deepcdt", "sconet"])
def test_training_scores_what_ranking_does_on_the_bag_without_the_positive(
    monkeypatch, name, known
):
    monkeypatch.setattr(pair_mlp, "PAIRS", 7)
    settings = {"l1": 0, "l2": 0} if name == "sconet" else {"l2": 0}
    settings |= (
        {"target_clusters": 1} if name == "deepcdt" else {}
    )  # Or the positive could move it.
    model, data, _ = build(name, known, batch_size=10_000, **settings)
    ranker, pairs = randomised(model).rankers[0], next(iter(model.batches(data.train, 50)))
    chosen = (pairs.candidates[:, 0] < ranker.items.stop).nonzero()[:12, 0]
    pairs = pairs._replace(entry=pairs.entry[chosen], candidates=pairs.candidates[chosen])
    bags, scores = pairs.bags, []
    for entry, items in zip(pairs.entry, pairs.candidates, strict=True):
        rest = torch.arange(len(bags.item)) != entry
        without = bags._replace(
            owner=bags.owner[rest], item=bags.item[rest], rating=bags.rating[rest]
        )
        with torch.no_grad():
            scores.append(ranker.score(without)[bags.owner[entry], items])
    scores = torch.stack(scores)
    labels = F.one_hot(torch.zeros(len(scores), dtype=torch.long), scores.shape[1]).double()
    expected = (
        F.binary_cross_entropy_with_logits(scores, labels) if name == "sconet" else bpr(scores)
    )
    torch.testing.assert_close(ranker.loss(pairs), expected)


def test_sconet_predicts_through_its_cross_connections_and_l1_thins_them():
    model, data, ratings = build("sconet")
    ranker, (bags, _) = randomised(model).rankers[0], ratings.bags(np.arange(5))
    with torch.no_grad():
        before = ranker.score(bags)
        ranker.item.weight[ranker.items.stop :] += 1
        assert not torch.allclose(ranker.score(bags), before)

    def cross(l1):
        config = type(model).Config(l1=l1, batch_size=16)
        layers = fit(type(model), config, data, max_epochs=3).model.rankers[0].layers
        return sum(layer.cross.abs().sum() for layer in layers)

    assert cross(0.01) < cross(0) / 5


def test_cml_weights_the_hinge_by_rank_and_stays_in_the_unit_ball():
    model, data, _ = build("cml", factors=3, margin=0.2, negatives=4, batch_size=8)
    ranker, pairs = randomised(model).rankers[0], next(iter(model.batches(data.train, 50)))
    terms = []
    for entry, items in zip(pairs.entry, pairs.candidates, strict=True):
        account = ranker.account.table.weight[1 + pairs.bags.account[pairs.bags.owner[entry]]]
        near, *others = ((account - ranker.item.weight[i]).square().sum().item() for i in items)
        impostors = sum(near + 0.2 > other for other in others)
        terms.append(
            np.log(len(ranker.items) * impostors // 4 + 1) * max(0, near + 0.2 - min(others))
        )
    assert ranker.loss(pairs).item() == pytest.approx(np.mean(terms))

    trained = fit(type(model), type(model).Config(lr=0.5), data, max_epochs=3).model
    lengths = torch.cat([table.norm(dim=1) for table in trained.parameters()])
    assert lengths.max().item() == pytest.approx(1, abs=1e-5)


@pytest.mark.parametrize("implicit", [True, False])
def test_tri_factorisation_updates_descend_the_dense_squared_error(implicit):
    rng = np.random.default_rng(0)
    x = rng.random((30, 20)) * (rng.random((30, 20)) < 0.3)
    core, counted = rng.random((3, 4)), (x > 0) | implicit
    factors, errors = Factors.random(Cells(csr_array(x), implicit), core, rng), []
    for _ in range(20):
        factors.improve(core, l2=0)
        towards, back = factors.pull_on(core)
        residual = (factors.users @ core @ factors.items.T - x) * counted
        np.testing.assert_allclose(
            back - towards, factors.users.T @ residual @ factors.items, atol=1e-9
        )
        errors.append(np.square(residual).sum())
        core *= towards / back
    assert errors == sorted(errors, reverse=True)
    assert errors[-1] < 0.9 * errors[0]


def test_clfm_shares_one_block_of_its_core():
    model, _, ratings = build("clfm", item_clusters=4, shared=0.5, l2=0.01)
    model.catalogue = type(model.catalogue)(**vars(model.catalogue) | {"targets": (0, 1)})
    domains = [Cells(ratings.rated(domain), True) for domain in range(3)]
    (_, one), (_, other) = model.factorise(domains, np.random.default_rng(0)).values()
    np.testing.assert_array_equal(one[:, :2], other[:, :2])
    assert not np.allclose(one[:, 2:], other[:, 2:])


def test_cbt_finds_a_planted_codebook_and_fills_in_the_target_with_it():
    rng, book = np.random.default_rng(0), np.array([[1, 0.2], [0.2, 0.8]])
    settings = {"user_clusters": 2, "item_clusters": 2, "l2": 0.01, "iterations": 200}
    model, _, _ = build("cbt", feedback="ratings", memberships="hard", **settings)

    def domain():
        full = book[rng.integers(2, size=60)][:, rng.integers(2, size=40)]
        return full, Cells(csr_array(full * (rng.random(full.shape) < 0.6)), implicit=False)

    found = model.codebook(domain()[1], rng)
    assert sorted(found.flat) == pytest.approx(sorted(book.flat), abs=0.01)
    full, target = domain()
    factors, _ = model.transfer(target, found, rng)
    assert np.abs(factors.users @ found @ factors.items.T - full).mean() < 0.11  # Blind: 0.35.
