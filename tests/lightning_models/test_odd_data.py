"""Every model runs on the shapes that real logs have."""

from functools import cache

import numpy as np
import pandas as pd
import pytest

from harness.data.events import Dataset
from harness.data.sequences import as_sequences
from harness.protocols.tasks import make_split
from harness.registry.resolve import resolve
from harness.registry.specs import load_specs, model_class
from harness.training.fit import fit

SMALL = {"hidden_size": 4, "factors": 16, "pretrain_epochs": 1, "lr": 0.1, "batch_size": 32}


@cache
def split_of(shape):
    rng, size = np.random.default_rng(0), 600
    account, time = rng.integers(40, size=size), np.sort(rng.integers(10**6, size=size))
    domain = np.zeros(size, int)
    if shape == "four domains":
        domain = np.where(account < 20, account % 3, rng.integers(3, size=size))  # Half have one.
        domain[-20::2] = 3  # It opens after the last cut.
        account[:150], time[:150] = 0, 0  # A bulk import.
    # Four items in five are among the first five, which is enough for any model to learn.
    item = np.where(
        rng.random(size) < 0.8, rng.integers(5, size=size), rng.integers(400, size=size)
    )
    columns = {"account": account, "item": item, "domain": domain}
    events = pd.DataFrame(columns).astype(str).astype("category").assign(time=time * 1.0)
    return make_split(Dataset(shape, as_sequences(events, ordered=True)))


@pytest.mark.parametrize("shape", ["one domain", "four domains"])
@pytest.mark.parametrize("name", load_specs())
def test_every_case_gets_a_score(name, shape):
    split, entry = split_of(shape), resolve([name])[name]
    if why := split.lacks(entry.needs):
        assert (shape, why) == ("one domain", "the data has no other domain")
        return
    model = model_class(entry.source)
    config = model.Config(**entry.base | {k: v for k, v in SMALL.items() if k in entry.base})
    scores = fit(model, config, split.development, max_epochs=2).test(split.test)
    assert sorted(scores["case"]) == list(range(len(split.test)))
    learnt = scores[scores["domain"] != "3"]  # That domain opens too late.
    chance = 10 / min(split.development.catalogue.sizes[:3])
    assert learnt["recall@10"].mean() > 0.5 > 1.5 * chance
