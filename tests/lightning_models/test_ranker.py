from collections import Counter
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from support.data import lines, logged, whole_histories

from harness.data.simulators.accounts import Simulation, simulate
from harness.diagnostics.planted import planted
from harness.protocols.options import DataOptions
from harness.protocols.tasks import make_split
from harness.serving.reasons import explain
from harness.training.fit import fit
from lightning_models.baselines.ngram import NGramConfig
from lightning_models.data.histories import Histories
from lightning_models.ranker.config import RankerConfig
from lightning_models.ranker.folds import folds
from lightning_models.ranker.model import Ranker
from lightning_models.ranker.own_history import OwnPast
from lightning_models.ranker.transitions import Transitions, TransitionsConfig
from lightning_models.ranker.views import AccountNGram


@cache
def development(protocol):
    if protocol == "ratings":
        data = planted(ratings=True)
        return replace(data, train=data.train.sample(600))
    simulated = simulate(Simulation(accounts=40, length=8, items=(24, 20)))
    return make_split(simulated, DataOptions(protocol=protocol, max_history=6)).development


def described(train, catalogue, **settings):
    """By its target's offset, each training case's candidates and all of their features."""
    model, found = Ranker(RankerConfig(folds=2, candidates=12, **settings), catalogue), {}
    for cases, proposal in model.training_cases(train, seed=0):
        table = proposal.table(np.arange(len(cases.targets)), proposal.features["place"])
        joined = np.concatenate([proposal.candidates[..., None], table], 2)
        found |= dict(zip(cases.targets.tolist(), joined, strict=True))
    return found


def with_other_items(train, catalogue, changed):
    sizes = np.array(catalogue.sizes)[train.domain]
    return replace(train, item=np.where(changed, (train.item + 7) % sizes, train.item))


def same(one, other):
    return np.array_equal(one, other, equal_nan=True)


@pytest.mark.parametrize(
    ("protocol", "network"),
    [
        *((name, "none") for name in ("accounts", "leave-one-out", "paper", "time", "ratings")),
        *(("accounts", "gru4rec-repeat"), ("time", "sasrec")),
    ],
)
def test_no_feature_knows_a_cases_target_or_its_accounts_later_events(protocol, network):
    data, settings = development(protocol), {"network": network, "network_epochs": 1}
    train, catalogue = data.train, data.catalogue
    before, account = described(train, catalogue, **settings), train.account[data.train.sequence]
    for target in np.random.default_rng(0).choice(list(before), 3):
        changed = np.arange(len(train)) == target
        if protocol != "ratings":
            changed |= (account == account[target]) & (train.time >= train.time[target])
        after = described(with_other_items(train, catalogue, changed), catalogue, **settings)
        assert same(after[target], before[target])


def test_those_events_do_reach_other_accounts_cases():
    data = development("accounts")
    train, own = data.train, data.train.account[data.train.sequence] == 0
    before = described(train, data.catalogue)
    after = described(with_other_items(train, data.catalogue, own), data.catalogue)
    assert sum(not same(after[at], before[at]) for at in before if not own[at]) > len(before) / 4


def test_under_time_no_feature_knows_any_accounts_later_events():
    data = development("time")
    train, catalogue = data.train, data.catalogue
    before = described(train, catalogue)
    for target in np.random.default_rng(0).choice(list(before), 3):
        later = with_other_items(train, catalogue, train.time >= train.time[target])
        assert same(described(later, catalogue)[target], before[target])
    for fold in folds(train, catalogue, 4, 1000, seed=0):
        assert fold.counted.time.max() < train.time[fold.cases[0].targets].min()


def test_the_protocol_says_what_is_asked_and_typical_cases_come_first():
    asked = {name: development(name).train.asked for name in ("accounts", "time", "leave-one-out")}
    assert asked == {"accounts": "finals", "time": "later", "leave-one-out": "any"}
    data = development("accounts")
    finals = data.train.finals()
    found = folds(data.train, data.catalogue, 3, 2 * (len(finals) + 9), 0)
    parts = [cases for fold in found for cases in fold.cases]
    typical, others = (np.hstack([c.targets for c in parts if c.typical == t]) for t in (1, 0))
    assert sorted(typical) == list(finals) and len(set(others) - set(finals)) == 9


def by_account(texts):
    """Two lines for each account."""
    log, catalogue, ids = logged(texts)
    return replace(log, account=np.arange(len(texts)) // 2), catalogue, ids


@settings(max_examples=40)
@given(
    st.lists(lines(), min_size=1, max_size=6),
    st.integers(1, 3),
    st.sampled_from(["forwards", "backwards", "across", "new", "repeats"]),
)
def test_transitions_count_accounts(texts, steps, kind):
    log, catalogue, ids = by_account(texts)
    switches = {"backwards": kind == "backwards", "cross_domain": kind == "across"}
    repeats = {"new": False, "repeats": True}.get(kind)
    model = Transitions(TransitionsConfig(steps=steps, repeats=repeats, **switches), catalogue)
    model.prepare(log)
    pairs, found = set(), Counter()
    for line, items in enumerate(map(str.split, texts)):
        for at, item in enumerate(items):
            earlier = [each for each in items[:at] if (each[0] != item[0]) == (kind == "across")]
            for other in earlier[-steps:] if repeats in (None, item in earlier) else ():
                pairs.add((line // 2, *((item, other) if kind == "backwards" else (other, item))))
    for domain, names in enumerate(ids):
        for (row, column), count in model.similar[domain].matrix(len(names)).todok().items():
            found[np.concatenate(ids)[row], names[column]] = count
    assert found == Counter(pair[1:] for pair in pairs)


def test_contexts_count_accounts():
    log, catalogue, ids = by_account(["A1 A2 A3 A1 A2 A3", "A1 A2 A3", "A1 A2 A3 A1 A2 A4 A1 A2"])
    model = AccountNGram(NGramConfig(context=2), catalogue)
    model.prepare(log)
    *_, (table, row, entry) = model.matches(whole_histories(log), 0)
    last = entry[row == 2]
    counts = zip(ids[0][table.item[last]], table.accounts[last].tolist(), strict=True)
    assert dict(counts) == {"A3": 2, "A4": 1}


def test_a_historys_patterns():
    log, _, ids = logged(["A1 A2 A3 B1 B1 A1 A2 B1 A1", "A4"])
    candidates = np.array([[list(ids[0]).index(f"A{n}") for n in (1, 2, 3, 4)]] * 2)
    found = OwnPast(whole_histories(log), 0).patterns(candidates)
    expected = {
        "times": [3, 2, 1, 0],
        "age": [0, 1, 3, np.nan],
        "second age": [2, 4, np.nan, np.nan],
        "after last": [0, 2, 0, 0],
        "before last": [0, 1, 1, 0],
        "distinct since": [1, 2, 3, np.nan],
        "others since": [0, 1, 3, np.nan],
        "opened a visit": [3, 0, 0, 0],
        "distinct": [3],
        "last's gap": [2],
    }
    np.testing.assert_equal({name: found[name][0].tolist() for name in expected}, expected)


@cache
def fitted(**settings):
    config = RankerConfig(cases=3000, folds=3, candidates=30, lr=0.2, **{"trees": 30} | settings)
    return fit(Ranker, config, planted(False))


def some_histories(count=20):
    cases = planted(False).valid.take(np.arange(count))
    return Histories.gather(cases.log, cases.sequence, cases.start, cases.cut)


def test_the_trees_improve_on_the_order_proposed():
    assert fitted().best.objective > 1.2 * fitted(trees=0).best.objective


def test_the_other_items_follow_the_candidates_in_the_order_proposed():
    model, histories = fitted().model, some_histories()
    ranked = model.score(histories, 0).argsort(1, descending=True).numpy()
    proposal = model.proposer.propose(histories, 0)
    assert same(np.sort(ranked[:, :30]), np.sort(proposal.candidates))
    assert (np.diff(np.take_along_axis(proposal.chance, ranked[:, 30:], 1)) <= 0).all()


def test_restoring_other_weights_drops_what_came_of_the_old():
    data, config = planted(False), fitted().model.config
    other = fit(Ranker, config, replace(data, train=data.train.sample(1000))).by_domain()["V"]
    other.score(some_histories(), 0)
    other.restore(fitted().model.state_dict())
    assert other.score(some_histories(), 0).equal(fitted().model.score(some_histories(), 0))


def test_without_the_other_domain_its_events_change_nothing():
    histories = some_histories()
    alone = histories.keeping(histories.domain == 0)
    for model, uses in (fitted(cross_domain=False, trees=5).model, False), (fitted().model, True):
        assert model.score(alone, 0).equal(model.score(histories, 0)) != uses


def test_its_best_item_is_explained():
    model, history = fitted().model, some_histories(1)
    scores = model.score(history, 0).log_softmax(1)[0]
    best, nothing = scores.argmax()[None], torch.zeros(0, dtype=torch.long)
    place, effect = explain(model, history, 0, best, nothing)[0].reasons[0]
    items = history.global_items(model.catalogue)
    without = model.score(history.keeping(items != items[0, place]), 0).log_softmax(1)[0]
    assert effect == pytest.approx(float((scores - without)[best])) and effect > 0.1
