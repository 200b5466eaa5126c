"""Logs as files, the scores that they give, and a user who follows the reader's advice."""

import re
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from harness.data.datasets import load_dataset
from harness.data.hints import Hints
from harness.errors import UserError
from harness.evaluation.case_table import domain_means
from harness.protocols.options import DataOptions
from harness.protocols.tasks import make_split
from harness.registry.resolve import resolve
from harness.registry.specs import model_class
from harness.training.fit import fit

START, DAY = 1_650_000_000, 86_400


def timed_log(users=40, length=8, items=30, seed=0):
    """Each user takes distinct items at distinct times. Odd items are films."""
    rng = np.random.default_rng(seed)
    item = np.concatenate([rng.permutation(items)[:length] for _ in range(users)]) + 1
    gaps = rng.integers(4000, 9 * DAY, (users, length))
    return pd.DataFrame(
        {
            "user": np.repeat(np.arange(1, users + 1), length),
            "item": item,
            "domain": np.where(item % 2, "films", "books"),
            "timestamp": (START + rng.integers(90 * DAY, size=(users, 1)) + gaps.cumsum(1)).ravel(),
        }
    )


def rated_log(seed=0, **shape):
    log = timed_log(seed=seed, **shape).drop(columns="domain")
    log.insert(2, "rating", np.random.default_rng(seed).integers(1, 6, len(log)))
    return log


def spelt(log, form):
    return pd.to_datetime(log["timestamp"], unit="s").dt.strftime(form)


def save(table, name="log.csv", **options):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    table.to_csv(name, index=False, **options)
    return name


def load(path, *flags):
    """`flags` as a user would type them."""
    words = shlex.split(" ".join(flags))
    typed = [f"{name}={value}" for name, value in zip(words[::2], words[1::2], strict=True)]
    return load_dataset(path, hints=Hints.from_flags(typed))


def advice(path, about, *flags):
    """The flags that the reader's question offers. Each of them must make the data load."""
    with pytest.raises(UserError, match=about) as asked:
        load(path, *flags)
    offered = re.findall(r"(?:[Pp]ass|, or) (--[a-z-]+ (?:'[^']*'|\S*[^\s.]))", str(asked.value))
    assert offered
    for each in offered:
        load(path, *flags, each)
    return offered


def assert_same(dataset, log, columns=("account", "item", "domain", "known", "time")):
    """As the same events give when they are saved plainly."""
    clean = load(save(log, "clean/log.csv")).events
    columns = [name for name in columns if name in clean]
    pd.testing.assert_frame_equal(dataset.events[columns], clean[columns])


def scores(dataset, model, *settings, epochs=50, **options):
    """Test MRR@20 in percent, by domain."""
    split = make_split(dataset, DataOptions(**options))
    entry = resolve([model], settings)[model]
    kind = model_class(entry.source)
    result = fit(kind, kind.Config(**entry.base), split.development, max_epochs=epochs)
    return {d: 100 * each["mrr@20"] for d, each in domain_means(result.test(split.test)).items()}
