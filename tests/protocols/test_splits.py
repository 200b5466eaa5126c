from zlib import crc32

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import spearmanr
from support.data import LINES, TEST, TRAIN, VALID, account_lines, dataset, named, write_hvideo

from harness.data.datasets import load_dataset
from harness.errors import UserError
from harness.protocols.options import DataOptions
from harness.protocols.tasks import make_split


def asked(cases, ids):
    """(account, history, target) of each case, in the data's own ids."""
    return [
        (account, named(cases.log, ids, start, cut), named(cases.log, ids, at, at + 1)[0])
        for account, start, cut, at in zip(
            cases.account, cases.start, cases.cut, cases.answer_start, strict=True
        )
    ]


def finals(items):
    return [i for i, item in enumerate(items) if all(x[0] != item[0] for x in items[i + 1 :])]


@given(account_lines(domains="ABC"), st.integers(1, 20))
def test_accounts_keeps_accounts_apart_and_histories_before_their_targets(pairs, max_history):
    split = make_split(dataset(pairs), DataOptions(max_history=max_history))
    train, ids = split.development.train, split.item_ids

    def lines_in(low, high):
        return [(a, line.split()) for a, line in pairs if low <= crc32(a.encode()) % 100 < high]

    assert named(train, ids, 0, len(train)) == [x for _, items in lines_in(0, 75) for x in items]
    for cases, lines in (
        (split.development.valid, lines_in(75, 90)),
        (split.test, lines_in(90, 100)),
    ):
        assert asked(cases, ids) == [
            (account, items[:i][-max_history:], items[i])
            for account, items in lines
            for i in finals(items)
        ]
        assert (cases.log.account == -1).all()


@given(account_lines(domains="ABC"))
def test_paper_gives_every_target_the_rest_of_its_line(pairs):
    split = make_split(dataset(pairs), DataOptions(protocol="paper"))
    possible = [
        (account, [x for j, x in enumerate(items) if j not in finals(items)], items[i])
        for account, items in ((account, line.split()) for account, line in pairs)
        for i in finals(items)
    ]
    valid = split.development.valid
    cases = asked(split.test, split.item_ids) + asked(valid, split.item_ids)
    assert all(case in possible for case in cases)
    assert len(cases) + len(split.development.train.finals()) == len(possible)


def test_paper_deals_out_sequences_where_the_data_has_no_split():
    split = make_split(load_dataset("demo"), DataOptions(protocol="paper"))
    logs = split.development.train, split.development.valid.log, split.test.log
    assert [len(log.account) for log in logs] == [750, 150, 100]


def test_an_hvideo_line_under_both_protocols(tmp_path):
    files = [f"{TRAIN[0]} V1 E1 V1", f"{VALID[0]} V1 E1 V1", f"{TEST[0]} V1 E1 V2 V3 E2 V4"]
    data = load_dataset(write_hvideo(tmp_path / "tv", dict(zip(LINES, files, strict=True))))
    line = ["V1", "E1", "V2", "V3"]
    for protocol, for_e in ("accounts", line[:2]), ("paper", line):
        split = make_split(data, DataOptions(protocol=protocol))
        assert asked(split.test, split.item_ids) == [(TEST[0], for_e, "E2"), (TEST[0], line, "V4")]


@pytest.mark.parametrize(("events", "excluded"), [(100, False), (101, True)])
def test_the_history_is_excluded_below_one_percent_of_repeats(events, excluded):
    line = " ".join(f"A{i}" for i in [0, *range(events - 1)])
    pairs = [(TRAIN[0], line), (VALID[0], "A1 A2"), (TEST[0], "A1 A2 A3")]
    split = make_split(dataset(pairs), DataOptions(max_history=1))
    assert list(split.test.excluded_stop) == [2 if excluded else 0]
    assert ("are excluded" in split.notes[0]) == excluded


def test_validation_is_one_fixed_sample_and_test_is_whole(demo_split):
    options = DataOptions(protocol="accounts", valid_cases=20)
    one, other = (make_split(load_dataset("demo"), options) for _ in range(2))
    assert list(np.bincount(one.development.valid.domain)) == [10, 10]
    assert one.digest() == other.digest() != demo_split.digest()
    assert len(one.test) == len(demo_split.test)


def test_item_numbers_follow_neither_ids_nor_first_appearance():
    line = " ".join(f"A{i:04}" for i in range(2000))
    (ids,) = make_split(
        dataset([(TRAIN[0], line), (VALID[0], "A0001"), (TEST[0], "A0002")])
    ).item_ids
    assert abs(spearmanr([int(name[1:]) for name in ids], range(2000)).statistic) < 0.06


def test_an_empty_part_is_refused():
    with pytest.raises(UserError, match="no test data"):
        make_split(dataset([(TRAIN[0], "A1 A2"), (VALID[0], "A1 A2")]))
