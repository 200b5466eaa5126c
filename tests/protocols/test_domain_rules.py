"""Rules that hold for each domain by itself: repeats, rating scales and item numbers."""

import numpy as np
import pandas as pd
import pytest
from support.logs import load, rated_log, save, scores, timed_log

from harness.protocols.options import DataOptions
from harness.protocols.tasks import make_split, make_splits


def test_a_domain_that_repeats_keeps_its_repeats_beside_one_that_never_does():
    books = timed_log(users=900, items=600).assign(domain="books")
    tv = timed_log(users=6, seed=1).assign(domain="tv", item=lambda log: log["user"])
    tv["timestamp"] = np.quantile(books["timestamp"], np.tile(np.linspace(0.1, 1, 8), 6)).round()
    dataset = load(save(pd.concat([books, tv])))
    split = make_split(dataset)
    assert split.excludes_seen == (True, False)
    assert "are excluded in books (0.0%) and stay candidates in tv" in " ".join(split.notes)
    assert scores(dataset, "history", "skip_last=false")["tv"] == 100


@pytest.mark.parametrize("scale", [lambda r: 2 * r, lambda r: 25 * (r - 1), lambda r: 2 * r - 1])
def test_two_rating_scales_give_the_cases_and_ratings_of_one(scale):
    log = timed_log(users=100, length=20, items=200).drop(columns="timestamp")
    log["rating"] = np.random.default_rng(0).integers(1, 6, len(log))
    mixed = log.assign(rating=log["rating"].mask(log["domain"] == "books", scale(log["rating"])))
    one, two = (make_splits(load(save(table))) for table in (log, mixed))
    assert [s.digest() for s in two.values()] == [s.digest() for s in one.values()]
    assert not one["books"].scales and "brought to the scale 1 to 5" in two["books"].notes[0]


def source_rows(books, music, **options):
    table = pd.concat([books.assign(domain="books"), music.assign(domain="music")])
    dataset = load(save(table.drop(columns="timestamp")))
    split = make_split(dataset, DataOptions(target=("books",), **options))
    return int((split.development.train.domain == 1).sum())


def test_equal_numbers_are_different_items_where_each_domain_numbers_its_own():
    books, music = rated_log(), rated_log(seed=1)
    same_pairs = len(books.merge(music, on=["user", "item"]))
    assert source_rows(books, music) == 320
    assert source_rows(books, music, item_ids="shared") == 320 - same_pairs < 280


def test_one_item_under_two_domains_is_still_kept_out_of_training():
    books, music = rated_log(), rated_log(seed=1)
    coded = [log.assign(item=log["item"].map("B00{:X}Q".format)) for log in (books, music)]
    assert source_rows(*coded) < 280 and source_rows(*coded, item_ids="own") == 320
    assert (
        source_rows(books, pd.concat([books[:100], music.assign(item=music["item"] + 30)])) == 320
    )
