from dataclasses import replace
from pathlib import Path
from statistics import mean

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from support.data import TEST, TRAIN, VALID, named, write_hvideo

from harness.data.datasets import load_dataset
from harness.errors import UserError
from harness.protocols.audit import audit
from harness.protocols.options import DataOptions
from harness.protocols.tasks import make_split, make_splits

ROW = st.tuples(st.integers(0, 11), st.sampled_from("AAB"), st.integers(0, 14), st.integers(1, 5))
ROWS = st.lists(ROW, min_size=120, max_size=200)


def read(rows, header="user,domain,item,rating"):
    Path("ratings.csv").write_text("\n".join([header, *(",".join(map(str, row)) for row in rows)]))
    return load_dataset("ratings.csv")


def split_of(rows, **options):
    try:
        return make_split(read(rows), DataOptions(target=("A",), item_ids="shared", **options))
    except UserError:
        assume(False)


def triples(log, ids, account, start, stop):
    items = named(log, ids, start, stop)
    return {(int(account), "AB"[log.domain[i]], int(items[i - start])) for i in range(start, stop)}


def sections(cases, ids):
    """By user: the history, the excluded items and the relevant ones."""
    spans = [
        (cases.start, cases.cut),
        (cases.log.bounds[cases.sequence], cases.excluded_stop),
        (cases.answer_start, cases.answer_stop),
    ]
    return {
        int(user): [triples(cases.log, ids, user, start[i], stop[i]) for start, stop in spans]
        for i, user in enumerate(cases.account)
    }


@given(ROWS)
def test_each_pair_is_on_one_side_and_relevance_follows_the_training_mean(rows):
    split = split_of(rows)
    rating = {row[:3]: mean(r[3] for r in rows if r[:3] == row[:3]) for row in rows}
    target = {key for key in rating if key[1] == "A"}
    sources = {(u, d, i) for u, d, i in rating if d == "B" and (u, "A", i) not in target}
    train = split.development.train
    assert (train.domain == 0).sum() == (len(target) + 1) // 2
    assert (train.domain == 1).sum() == len(sources)
    assert audit(split).leak is None

    valid, test = (
        sections(cases, split.item_ids) for cases in (split.development.valid, split.test)
    )
    for user, (history, excluded, relevant) in test.items():
        assert {key for key in sources if key[0] == user} <= history <= excluded
        threshold = mean(rating[key] for key in history) if history else train.rating.mean()
        held_out = {key for key in target if key[0] == user} - excluded
        assert relevant == {key for key in held_out if rating[key] > threshold + 1e-6}
        if user in valid:
            assert valid[user][0] == valid[user][1] == history
            assert valid[user][2] <= excluded - history


@given(ROWS, st.randoms(use_true_random=False))
def test_a_smaller_share_only_shortens_histories_and_row_order_is_nothing(rows, random):
    full, small = split_of(rows), split_of(rows, train_share=(0.2,))
    assert split_of(random.sample(rows, len(rows))).digest() == full.digest()
    for part in lambda s: s.test, lambda s: s.development.valid:
        more, fewer = sections(part(full), full.item_ids), sections(part(small), small.item_ids)
        assert more.keys() == fewer.keys()
        assert all(fewer[u][0] <= more[u][0] and fewer[u][1:] == more[u][1:] for u in more)
    assert (small.development.train.domain == 0).sum() < (full.development.train.domain == 0).sum()


def test_users_without_sources_or_without_target_training_are_scored():
    split = make_split(load_dataset("demo-ratings"), DataOptions(target=("books",)))
    cases = split.test
    kinds = {
        frozenset(cases.log.domain[a:b] == 0) for a, b in zip(cases.start, cases.cut, strict=True)
    }
    assert kinds == set(map(frozenset, [[], [True], [False], [True, False]]))


def test_what_was_merged_or_dropped_is_counted():
    rows = [(u, d, f"{d}{i}", 1 + (u + i) % 5) for u in range(9) for d in "ABC" for i in range(9)]
    rows += [(0, "A", "A0", 5), (0, "B", "A1", 5), (1, "B", "A1", 5)]
    notes = " ".join(make_split(read(rows), DataOptions(domains=("a", "B"), target=("A",))).notes)
    assert "81 of 246 rows are dropped" in notes
    assert "1 rows repeat a user and item" in notes
    assert "2 source rows are dropped" in notes


def test_the_audit_would_see_a_held_out_pair_in_training():
    split = make_split(load_dataset("demo-ratings"), DataOptions(target=("books",)))
    leaky = replace(split, test=replace(split.test, answer_start=split.test.start))
    assert "leaks" in audit(leaky).leak


def test_tasks_are_targets_times_shares_under_safe_names():
    domains = ["../up", "=1", "all", "книги"]
    rows = [(u, d, f"{d}{i}", 1 + (u + i) % 5) for u in range(9) for d in domains for i in range(9)]
    splits = make_splits(read(rows), DataOptions(train_share=(0.5, 0.1)))
    assert [(s.target, s.train_share) for s in splits.values()] == [
        (domain, share) for domain in domains for share in (0.1, 0.5)
    ]
    assert list(splits)[-2:] == ["книги@0.1", "книги"]
    assert not any(name[0] in ".=" or "/" in name or name == "all" for name in splits)


def test_dropping_a_domain_keeps_the_rule_of_visibility(tmp_path):
    files = {
        f"{part}data_sess.txt": f"{account[0]} V1 E1 V2 E3 V3 E2 V4"
        for part, account in (("train", TRAIN), ("valid", VALID), ("test", TEST))
    }
    split = make_split(
        load_dataset(write_hvideo(tmp_path / "tv", files)), DataOptions(domains=("E",))
    )
    assert named(split.test.log, split.item_ids, split.test.start[0], split.test.cut[0]) == [
        "E1",
        "E3",
    ]


@pytest.mark.parametrize(
    ("name", "options", "problem"),
    [
        ("demo-ratings", {"target": ("book",)}, "Did you mean books"),
        ("demo-ratings", {"domains": ("films",), "target": ("books",)}, "Unknown domain"),
        ("demo-ratings", {"train_share": (0.6,)}, "at most 0.5"),
        ("demo-ratings", {"protocol": "accounts"}, "no order"),
        ("demo-ratings", {"max_history": 5}, "--max-history"),
        ("demo", {"target": ("V",)}, "--protocol ratings"),
    ],
)
def test_flags_that_make_no_sense_are_refused(name, options, problem):
    with pytest.raises(UserError, match=problem):
        make_splits(load_dataset(name), DataOptions(**options))
