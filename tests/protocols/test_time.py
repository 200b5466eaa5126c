from collections import Counter

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.data.datasets import load_dataset
from harness.data.events import Dataset
from harness.data.sequences import as_sequences
from harness.errors import UserError
from harness.protocols.audit import audit
from harness.protocols.options import DataOptions
from harness.protocols.tasks import make_split
from lightning_models.data.windows import Windows

SEEDS = st.integers(0, 10_000)


def timed(seed, size=120, items=12):
    """Many events share a time. Accounts and items are of very unequal activity."""
    rng = np.random.default_rng(seed)
    columns = {
        "account": (30 * rng.random(size) ** 4).astype(int).astype(str),
        "item": (items * rng.random(size) ** 2).astype(int).astype(str),
        "domain": rng.choice(list("ABC"), size),
    }
    events = pd.DataFrame(columns, dtype="category")
    events = events.assign(time=rng.integers(60, size=size) * 1.0, rating=rng.integers(1, 6, size))
    events["time"] += (
        60 * events.groupby([*columns, "time"], observed=True).cumcount()
    )  # No copies.
    return Dataset("timed", as_sequences(events, ordered=True))


@given(SEEDS, st.integers(1, 40), st.booleans())
def test_nothing_of_the_future_reaches_a_history_or_training(seed, max_history, refit):
    dataset = timed(seed)
    split = make_split(dataset, DataOptions(max_history=max_history, refit=refit))
    events, development = dataset.events, split.development
    clock = sorted(events["time"])
    first, second = clock[len(clock) * 8 // 10], clock[len(clock) * 9 // 10]

    assert sorted(development.train.time) == [t for t in clock if t < first]
    assert development.valid.log.time.max() < second
    if refit:
        assert sorted(split.refit.train.time) == [t for t in clock if t < second]
    for cases, start, stop in (development.valid, first, second), (split.test, second, np.inf):
        time = cases.log.time
        assert sorted(time[cases.answer_start]) == [t for t in clock if start <= t < stop]
        for case in range(len(cases)):
            own = events["time"][events["account"] == cases.account[case]]
            earlier = sorted(own[own < time[cases.answer_start[case]]])
            assert list(time[cases.start[case] : cases.cut[case]]) == earlier[-max_history:]

    train = development.train
    windows = Windows(train, "all", max_history)
    begun = windows.target_cut > train.first[windows.target]
    assert (train.time[windows.target_cut - 1] < train.time[windows.target])[begun].all()


@given(SEEDS, st.booleans())
def test_the_unseen_share_is_a_warning_and_shared_accounts_are_not(seed, refit):
    dataset = timed(seed, items=60)
    found, events = audit(make_split(dataset, DataOptions(refit=refit))), dataset.events
    clock = sorted(events["time"])
    pairs = events["domain"].astype(str) + events["item"].astype(str)
    trained = set(pairs[events["time"] < clock[108 if refit else 96]])
    share = (~pairs[events["time"] >= clock[108]].isin(trained)).mean()
    (warning,) = found.warnings
    assert warning.startswith(f"{share:.1%} of test targets are unseen in training")


@given(SEEDS, st.integers(1, 4), st.integers(1, 3))
def test_minimum_counts_hold_after_filtering_and_are_reported(seed, per_account, per_item):
    dataset = timed(seed, size=300, items=30)
    options = DataOptions(min_account_events=per_account, min_item_events=per_item, min_rating=2)
    split = make_split(dataset, options)

    rated = [(e.account, (e.domain, e.item)) for e in dataset.events.itertuples() if e.rating >= 2]
    kept = rated
    for _ in range(20):
        accounts, items = map(Counter, zip(*kept, strict=True))
        kept = [(a, i) for a, i in kept if accounts[a] >= per_account and items[i] >= per_item]
    assert len(split.development.train) + len(split.development.valid) + len(split.test) == len(
        kept
    )
    assert split.notes[0] == f"{300 - len(rated)} of 300 rows are dropped: they are rated below 2."
    if len(kept) < len(rated):
        lost = len({a for a, _ in rated}) - len(accounts)
        assert split.notes[1].startswith(
            f"{len(rated) - len(kept)} of 300 rows are dropped: {lost} a"
        )


def test_seen_overrides_the_rule_and_ratings_are_said_to_be_ignored():
    for seen, excluded in (None, False), ("keep", False), ("exclude", True):
        split = make_split(timed(0), DataOptions(seen=seen))
        test = split.test
        assert (
            test.excluded_stop == (test.cut if excluded else test.log.bounds[test.sequence])
        ).all()
        assert split.notes[0].startswith("Ratings are ignored")


@pytest.mark.parametrize(
    ("data", "flags"),
    [
        ("demo", {"protocol": "accounts"}),
        ("demo", {"protocol": "paper"}),
        ("demo-ratings", {"target": ("books",)}),
    ],
)
def test_a_split_seed_draws_another_split_and_repeats(data, flags):
    splits = [make_split(load_dataset(data), DataOptions(**flags, split_seed=s)) for s in (0, 1, 1)]
    assert splits[1].digest() == splits[2].digest()
    assert set(splits[0].test.account) != set(splits[1].test.account)


def test_times_of_day_are_needed_and_whole_days_have_none():
    dataset = load_dataset("demo")
    assert make_split(dataset).lacks(["time of day"]) is None
    dataset.events["time"] = dataset.events["time"] // 86400 * 86400
    assert make_split(dataset).lacks(["time of day"]) == "the data has no time of day"


def test_one_time_for_all_cannot_be_cut():
    dataset = timed(0)
    dataset.events["time"] = 5.0
    with pytest.raises(UserError, match="too few distinct times"):
        make_split(dataset)
