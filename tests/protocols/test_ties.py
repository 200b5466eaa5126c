"""Events with one time give nothing to learn, however they were listed or stored."""

import json

import numpy as np
import pandas as pd
import pytest
from support.data import write_hvideo
from support.logs import DAY, START, load, save, scores

from harness.data import store
from harness.data.datasets import import_dataset, load_dataset
from harness.protocols.options import DataOptions
from harness.protocols.tasks import make_split


def noise(moment="timestamp"):
    """Each account takes 16 of 80 items on two days, and lists each day's in rising order."""
    rng = np.random.default_rng(0)
    item = np.sort([rng.permutation(80)[:16].reshape(2, 8) for _ in range(1500)]).ravel()
    user, place = np.divmod(np.arange(len(item)), 16)
    when = START + DAY * (user // 20 + place // 8)
    return pd.DataFrame({"user": user, "item": item, moment: when})


def as_format_1(name):
    """Tied events in one order of the items, as that format stored them."""
    folder = store.root() / name
    events = pd.read_parquet(folder / "events.parquet")
    laid = events.sort_values(["sequence", "known", "item"], ignore_index=True)
    laid.assign(order=events["order"]).to_parquet(folder / "events.parquet")
    about = json.loads((folder / "dataset.json").read_text()) | {"format": 1}
    del about["published_ties"]
    (folder / "dataset.json").write_text(json.dumps(about))


@pytest.mark.parametrize("protocol", ["paper", "accounts", "time"])
def test_counting_scores_chance_on_noise(protocol):
    assert scores(load(save(noise())), "ngram", protocol=protocol)["log"] < 8  # Chance is near 5.


def test_a_network_cannot_learn_which_item_comes_last():
    settings = "targets=last", "hidden_size=8", "lr=0.05"
    found = scores(load(save(noise())), "gru4rec", *settings, epochs=4, protocol="accounts")
    assert found["log"] < 8


@pytest.mark.parametrize("moment", ["timestamp", "order"])
def test_a_stored_dataset_gives_the_split_of_its_files(moment):
    fresh = import_dataset("old", [save(noise(moment))])
    as_format_1("old")
    paper = DataOptions(protocol="paper")
    assert make_split(load_dataset("old"), paper).digest() == make_split(fresh, paper).digest()


def test_hvideos_targets_are_no_ties(tmp_path):
    fresh = import_dataset("tv", [write_hvideo(tmp_path / "tv")])
    file = store.root() / "tv/dataset.json"
    file.write_text(json.dumps(json.loads(file.read_text()) | {"format": 1}))
    pd.testing.assert_frame_equal(load_dataset("tv").events, fresh.events)
