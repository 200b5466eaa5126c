"""The nearest-neighbour models against dense, literal versions."""

from itertools import combinations
from unittest.mock import patch

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from support.data import lines, logged, whole_histories

from harness.data.simulators.accounts import Simulation, simulate
from harness.protocols.tasks import make_split
from lightning_models.baselines.itemknn import ItemKNN, ItemKNNConfig
from lightning_models.baselines.vuiknn import VUIKNN, VUIKNNConfig
from lightning_models.data.histories import Histories
from lightning_models.layers import sparse_rows


@given(st.lists(lines(items=6), min_size=2, max_size=8), st.booleans(), st.booleans())
def test_itemknn(sequences, cross_domain, itself):
    log, catalogue, ids = logged(sequences)
    config = ItemKNNConfig(
        neighbours=3, shrinkage=2, decay=0.5, cross_domain=cross_domain, itself=itself
    )
    model = ItemKNN(config, catalogue)
    with patch.object(sparse_rows, "BLOCK", 5):
        model.prepare(log)
    sets = [set(line.split()) for line in sequences]

    def similar(a):
        def support(*items):
            return sum(each >= set(items) for each in sets)

        row = [support(a, b) / ((support(a) * support(b)) ** 0.5 + 2) for b in ids[0]]
        row = np.round(row, 6) * [itself or a != b for b in ids[0]]
        row[np.argsort(-row, kind="stable")[3:]] = 0
        return row

    scores = model.score(whole_histories(log), 0).numpy()
    for line, score in zip(sequences, scores, strict=True):
        voters = [x for x in line.split() if cross_domain or x in ids[0]]
        votes = sum((0.5**age * similar(x) for age, x in enumerate(voters[::-1])), 0 * score)
        assert score.clip(0) == pytest.approx(votes, abs=1e-5)
        unvoted = model.counts(0).numpy()[votes == 0]
        assert (np.diff(unvoted[score[votes == 0].argsort()]) >= 0).all()


@pytest.mark.parametrize("merge_from", [0.1, 0.45])
def test_vuiknn(merge_from):
    data = make_split(simulate(Simulation(accounts=30, items=(20, 12)))).development
    model = VUIKNN(VUIKNNConfig(periods=6, merge_from=merge_from, neighbours=999), data.catalogue)
    model.prepare(data.train)

    def cosine(a, b):
        return a @ b / np.sqrt((a @ a) * (b @ b))

    def latent(log, offsets):
        """By period, the item counts of the latent user that it belongs to."""
        virtual = {}
        for at in offsets:
            counts = virtual.setdefault(
                log.time[at] % 86400 // 14400, np.zeros(sum(data.catalogue.sizes))
            )
            counts[data.catalogue.offsets[log.domain[at]] + log.item[at]] += 1
        group = {period: frozenset([period]) for period in virtual}
        for a, b in combinations(virtual, 2):
            if cosine(virtual[a], virtual[b]) >= merge_from - 1e-9:
                group |= dict.fromkeys(group[a] | group[b], group[a] | group[b])
        return {periods: sum(virtual[p] for p in periods) for periods in group.values()}

    train, cases = data.train, data.valid.take(np.flatnonzero(data.valid.cut > data.valid.start))
    owner = train.account[train.sequence]
    users = [u for a in set(owner) for u in latent(train, np.flatnonzero(owner == a)).values()]
    scores = model.score(Histories.gather(cases.log, cases.sequence, cases.start, cases.cut), 0)
    for start, cut, score in zip(cases.start, cases.cut, scores, strict=True):
        newest = cases.log.time[cut - 1] % 86400 // 14400
        (query,) = (u for p, u in latent(cases.log, range(start, cut)).items() if newest in p)
        votes = sum(cosine(query, user) * (user[: len(score)] > 0) for user in users)
        torch.testing.assert_close(score.clamp_min(0), torch.tensor(votes), atol=1e-4, rtol=1e-4)
