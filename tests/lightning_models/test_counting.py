from collections import Counter

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import rankdata
from support.data import lines, logged, whole_histories

from lightning_models.baselines.history import History, HistoryConfig
from lightning_models.baselines.ngram import NGram, NGramConfig


def check_order(model_class, config, texts, key):
    """The model orders items, ties included, as `key(own history, domain's streams, item)` does."""
    log, catalogue, ids = logged(texts)
    model = model_class(config, catalogue)
    model.prepare(log)
    for domain, letter in enumerate(catalogue.domains):
        streams = [[item for item in text.split() if item[0] == letter] for text in texts]
        for own, scores in zip(streams, model.score(whole_histories(log), domain), strict=True):
            keys = [key(own, streams, item) for item in ids[domain]]
            expected = [sorted(set(keys)).index(k) + 1 for k in keys]
            np.testing.assert_array_equal(rankdata(scores, "dense"), expected)


@given(st.lists(lines(items=3), min_size=1, max_size=8), st.integers(1, 4))
def test_ngram_backs_off_from_the_longest_context(texts, context):
    def key(own, streams, item):
        grams = Counter(
            tuple(s[i:j]) for s in streams for i in range(len(s)) for j in range(i + 1, len(s) + 1)
        )
        lengths = range(min(context, len(own)), -1, -1)
        return tuple(grams[(*own[len(own) - n :], item)] for n in lengths)

    check_order(NGram, NGramConfig(context=context), texts, key)


@given(st.lists(lines(items=6), min_size=1, max_size=5), st.booleans())
def test_history_replays_newest_first_then_pop(texts, skip_last):
    def key(own, streams, item):
        if item in own and not (skip_last and item == own[-1]):
            return 1, -own[::-1].index(item)
        return 0, sum(stream.count(item) for stream in streams)

    check_order(History, HistoryConfig(skip_last=skip_last), texts, key)
