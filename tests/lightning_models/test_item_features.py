"""The shared switch that adds item features to the sequence networks' embeddings."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
import torch

from harness import api
from harness.data.datasets import load_dataset
from harness.data.items.options import ItemOptions
from harness.errors import UserError
from harness.protocols.tasks import make_split
from harness.registry.resolve import resolve
from harness.training.fit import fit
from lightning_models.data.histories import Histories
from lightning_models.data.item_vectors import centred, text_vectors

NETWORKS = [
    *("gru4rec", "gru4rec loss=bpr-max", "hgru4rec", "gru4rec-repeat", "psjnet1", "psjnet-plus"),
    *(
        "psjnet-plus adaptive=true tied=false",
        "sasrec",
        "bert4rec",
        "c2dsr",
        "c2dsr tied=false",
        "abxi",
        "dagcn",
    ),
]


@cache
def shop(shuffled=False):
    """An account keeps to one of ten topics, and the catalogue is new after training."""
    rng = np.random.default_rng(0)
    rows = [
        (who, who % 10 + 10 * (rng.integers(8) + 8 * (day >= 8)), "AB"[day % 2], 86400.0 * day)
        for who in range(150)
        for day in range(10)
    ]
    events = pd.DataFrame(rows, columns=["user", "item", "domain", "time"])
    topics = rng.permutation(160) if shuffled else np.arange(160)
    items = pd.DataFrame({"item": range(160), "title": [f"All on topic{n % 10}" for n in topics]})
    asked = ItemOptions.parse(items=items, item_columns="domain=")
    return make_split(load_dataset(events, items=asked)).development


def fitted(network, data, epochs, *settings):
    name, *own = network.split()
    (entry,) = resolve([name], ["hidden_size=16", "batch_size=16", *own, *settings]).values()
    kind = entry.model_class()
    return fit(kind, kind.Config(**entry.base), data, max_epochs=epochs)


@pytest.mark.parametrize("network", ["gru4rec", "sasrec"])
def test_unseen_items_are_ranked_by_what_their_titles_say(network):
    cases = shop().valid
    assert not shop().counts[0][cases.log.item[cases.answer_start]].any()
    told, misled = (
        fitted(network, data, 12, "item_features=true").best.valid["A"]["recall@20"]
        for data in (shop(), shop(True))
    )
    assert told > 0.9 and misled < 0.4


@pytest.mark.parametrize("network", NETWORKS)
def test_features_reach_both_what_is_read_and_what_is_ranked(network):
    model = fitted(network, shop(), 1, "item_features=true").by_domain()["A"]
    cases = shop().valid
    histories = Histories.gather(cases.log, cases.sequence[:1], cases.start[:1], cases.cut[:1])
    read, unseen = histories.item[histories.domain == 0], np.flatnonzero(shop().counts[0] == 0)

    def scores(changed):
        weights = {name: value.clone() for name, value in model.state_dict().items()}
        weights["_item_features.values"][changed] += 1
        other = type(model)(model.config, model.catalogue).eval()
        other.restore(weights)
        with torch.no_grad():
            return other.score(histories, 0)[0, unseen]

    before = scores([])
    assert not torch.allclose(scores(read).diff(), before.diff(), atol=1e-5)
    moved = (scores(unseen[:1]).diff() - before.diff()).abs()
    assert moved[0] > 1e-4 and moved[1:].max() < 1e-5


def test_without_a_table_it_is_refused_and_ids_are_still_given():
    with pytest.raises(UserError, match="no item table, which --items gives"):
        api.train("sasrec", "demo", settings={"item_features": True})
    split = make_split(load_dataset("demo"))
    assert list(split.development.catalogue.items.ids) == [*split.item_ids[0], *split.item_ids[1]]


def test_text_that_shares_words_is_close_and_missing_text_is_the_mean():
    vectors = text_vectors(["red apple pie", "apple pie", "steel knife", "", "绿茶", "红茶"])
    near = vectors @ vectors.T
    assert near[0, 1] > 0.5 > near[0, 2] and near[4, 5] > 0.2 > near[4, 0]
    moved = centred(vectors)
    assert not moved[3].any() and np.abs(moved.sum(0)).max() < 1e-5
