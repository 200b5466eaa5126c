from dataclasses import fields
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from harness.data.datasets import load_dataset
from harness.data.recipe import Recipe
from harness.data.shared_accounts import build_dataset
from harness.errors import UserError
from harness.protocols.tasks import make_split

FILES = ["movies.csv", "books.csv"]


@pytest.fixture
def logs():
    """In Amazon's layout, over 2009 to 2011, which two of the paper's intervals share."""
    rng, frames = np.random.default_rng(0), []
    for name in FILES:
        frame = pd.DataFrame(
            {
                "member": [f"u{n}" for n in (60 * rng.random(2500) ** 2).astype(int)],
                "item": [f"i{n}" for n in (400 * rng.random(2500) ** 3).astype(int)],
                "rating": 5,
                "time": 1_230_768_000 + rng.choice(3 * 365 * 86400, 2500, replace=False),
            }
        )
        frame.to_csv(name, header=False, index=False)
        frames.append(frame.assign(domain=name[:-4]))
    with Path(FILES[0]).open("a") as file:
        file.writelines(f"only-movies,i{n % 5},5,{1_240_000_000 + n}\n" for n in range(30))
    return pd.concat(frames)


def test_the_papers_recipe(logs):
    dataset = build_dataset("hamazon", FILES, Recipe(min_sequence_events=(0,)))
    events = dataset.events

    rows = logs.sort_values("time")
    rows = rows[rows["item"] != rows.groupby(["member", "domain"])["item"].shift()]
    count = rows.groupby(["domain", "item"])["time"].transform("size")
    rows = rows[count > rows["domain"].map({"movies": 5, "books": 10})]
    users = rows.groupby("member")["domain"]
    rows = rows[(users.transform("size") > 10) & (users.transform("nunique") == 2)]
    keys = ["member", "domain", "item", "time"]
    assert sorted(map(tuple, events[keys].to_numpy())) == sorted(map(tuple, rows[keys].to_numpy()))

    events = events.assign(year=pd.to_datetime(events["time"], unit="s").dt.year)
    assert set(events.groupby("account")["member"].nunique()) == {2, 3, 4}
    assert (events.groupby(["member", events["year"] > 2009])["account"].nunique() == 1).all()
    assert (events["year"].gt(2009).groupby(events["account"]).nunique() == 1).all()
    sequences = events.groupby("sequence")
    assert (sequences[["account", "year"]].nunique() == 1).all(axis=None)
    assert 50 < sequences.size().max() <= 60
    assert sequences["time"].is_monotonic_increasing.all()
    assert (events["order"] == sequences.cumcount()).all()


def test_short_sequences_go_and_the_seed_decides_the_accounts(logs):
    one, again, other = (
        build_dataset(name, FILES, Recipe(seed=seed, max_length=12))
        for name, seed in [("a", 1), ("b", 1), ("c", 2)]
    )
    counts = pd.crosstab(one.events["sequence"], one.events["domain"])
    assert counts.min().to_dict() == {"movies": 5, "books": 2}
    assert one.events.equals(again.events) and not one.events.equals(other.events)
    assert "not the authors' HAmazon" in one.notes[-1]


def test_members_are_stored_and_never_reach_a_model(logs):
    build_dataset("built", FILES, Recipe())
    dataset = load_dataset("built")
    split = make_split(dataset)
    assert dataset.events["member"].nunique() > 20
    assert "member" not in [field.name for field in fields(split.development.train)]
    del dataset.events["member"]
    assert make_split(dataset).digest() == split.digest()


def test_logs_that_are_too_thin_name_the_step_and_store_nothing(logs):
    with pytest.raises(UserError, match="lower --min-user-events"):
        build_dataset("thin", FILES, Recipe(min_user_events=10_000))
    with pytest.raises(UserError, match="thin"):
        load_dataset("thin")
