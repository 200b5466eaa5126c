from dataclasses import replace
from math import inf, log2, nan
from types import SimpleNamespace
from unittest.mock import Mock

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from support.data import TEST, TRAIN, VALID, dataset

from harness.evaluation import batching, evaluator
from harness.evaluation.evaluator import NotANumberError, evaluate, rank_of
from harness.evaluation.metric import metric_named
from harness.evaluation.ranks import Ranks
from harness.protocols.tasks import make_split
from lightning_models.base import ModelConfig, Recommender
from lightning_models.data.log import Catalogue


def test_metrics_of_a_worked_example():
    case = np.array([0, 1, 2, 3, 3, 3, 4])
    rank = np.array([1, 5, 6, 4, 2, 30, inf])
    ideal = 1 + 1 / log2(3) + 1 / 2
    expected = {
        "recall@5": [1, 1, 0, 2 / 3, 0],
        "mrr@5": [1, 1 / 5, 0, 1 / 2, 0],
        "mrr@10": [1, 1 / 5, 1 / 6, 1 / 2, 0],
        "ndcg@5": [1, 1 / log2(6), 0, (1 / log2(3) + 1 / log2(5)) / ideal, 0],
        "mrr": [1, 1 / 5, 1 / 6, 1 / 2, 0],
        "recall": [1, 1, 1, 1, 0],
        "ndcg@2": [1, 0, 0, (1 / log2(3)) / (1 + 1 / log2(3)), 0],
    }
    for metric, values in expected.items():
        assert metric_named(metric).per_case(Ranks(case, rank)) == pytest.approx(values)


@given(st.lists(st.sampled_from([0.0, 1.0, 2.5, -inf, inf, nan]), min_size=1, max_size=12))
def test_ranks_are_those_of_a_stable_sort_of_the_candidates(scores):
    items = range(len(scores))
    order = sorted((i for i in items if not np.isnan(scores[i])), key=lambda i: -scores[i])
    for ranker in rank_of, evaluator.rank_in_parallel:
        ranks = ranker(torch.tensor([scores] * len(scores)), torch.tensor(items))
        assert ranks.tolist() == [order.index(i) + 1 if i in order else inf for i in items]


@given(
    st.lists(st.sampled_from([0.0, 1.0, 2.5, -inf, inf, nan]), min_size=1, max_size=12),
    st.integers(1, 14),
)
def test_the_top_items_are_those_of_the_same_sort(scores, count):
    order = sorted((i for i, s in enumerate(scores) if not np.isnan(s)), key=lambda i: -scores[i])
    top = evaluator.top_of(torch.tensor([scores, scores]), count)[1].tolist()
    assert top == (order + [-1] * len(scores))[: min(count, len(scores))]


class Fixed(Recommender):
    def __init__(self, split, score_of):
        super().__init__(ModelConfig(), split.development.catalogue)
        self.scores = [torch.tensor([float(score_of(i)) for i in ids]) for ids in split.item_ids]

    def score(self, histories, domain):
        return self.scores[domain].expand(len(histories.item), -1)


def split_with(*test_lines):
    catalogue = " ".join(f"A{i}" for i in range(1, 41))
    pairs = [(TRAIN[0], catalogue), (VALID[0], "A1"), *((TEST[0], line) for line in test_lines)]
    return make_split(dataset(pairs))


def test_a_constant_scorer_gets_chance():
    split = split_with(*(f"A{i}" for i in range(1, 41)))
    assert (
        evaluate(Fixed(split, lambda _: 0), split.test, ["recall@10"])["recall@10"].mean() == 0.25
    )


@pytest.mark.parametrize("max_scores", [1, batching.ON_CPU.scores])
def test_excluded_items_make_way_and_unseen_targets_count(monkeypatch, max_scores):
    monkeypatch.setattr(batching, "ON_CPU", batching.ON_CPU._replace(scores=max_scores))
    split = split_with("A1 A3 A4", "A2 A2", "A0", "A4")
    table = evaluate(Fixed(split, lambda name: -int(name[1:])), split.test, ["mrr@20"])
    assert list(table["mrr@20"]) == [1 / 3, 0, 1, 1 / 5]


def test_a_kept_case_has_its_target_rank_candidates_and_top_items():
    split = split_with("A1 A3 A1 A4", "A2 A2")
    model = Fixed(split, lambda name: -int(name[1:]))
    table = evaluate(model, split.test, ["mrr@20"], item_ids=split.item_ids)
    assert table[["target", "rank", "candidates"]].to_numpy().tolist() == [
        ["A4", 2, 38],
        ["A2", inf, 39],
    ]
    assert list(table["top"][0]) == [f"A{i}" for i in (2, *range(4, 41))]


def test_a_case_may_have_several_relevant_items():
    split = split_with("A1 A2 A9")
    first = np.array([0])
    cases = replace(split.test, cut=first, excluded_stop=first, answer_start=first)
    table = evaluate(Fixed(split, lambda name: -int(name[1:])), cases, ["recall@5"])
    assert list(table["recall@5"]) == [2 / 3]


def test_a_nan_score_is_an_error_even_on_an_excluded_item():
    split = split_with("A7 A1")
    with pytest.raises(NotANumberError):
        evaluate(Fixed(split, lambda name: nan if name == "A7" else 1), split.test, ["mrr@20"])


def test_a_gpus_batches_grow_with_its_memory_and_are_the_same_at_any_default_share(monkeypatch):
    catalogue = Catalogue(("A",), (126_547,), 1, (0,))
    model, length = Recommender(ModelConfig(), catalogue), np.full(10_000, 20)
    sizes = [len(next(batching.batches(length, model, 0)))]
    monkeypatch.setattr(Recommender, "device", torch.device("cuda:0"))
    for gigabytes, share in (24, 1), (80, 1), (80, 0.0833), (80, 0.02):
        card = SimpleNamespace(total_memory=gigabytes << 30)
        monkeypatch.setattr(torch.cuda, "get_device_properties", Mock(return_value=card))
        monkeypatch.setattr(torch.cuda, "get_per_process_memory_fraction", Mock(return_value=share))
        sizes.append(len(next(batching.batches(length, model, 0))))
    assert sizes == [33, 132, 441, 441, 127]


def test_a_batch_that_does_not_fit_is_halved_until_it_does():
    class Greedy(Fixed):
        most = 1

        def score(self, histories, domain):
            if len(histories.item) > self.most:
                raise torch.OutOfMemoryError
            return super().score(histories, domain)

    split = split_with("A1 A3 A4", "A2 A2", "A0", "A4", "A7 A9")
    greedy, plain = (kind(split, lambda name: -int(name[1:])) for kind in (Greedy, Fixed))
    assert evaluate(greedy, split.test, ["mrr"]).equals(evaluate(plain, split.test, ["mrr"]))
    greedy.most = 0
    with pytest.raises(torch.OutOfMemoryError):
        evaluate(greedy, split.test, ["mrr"])
