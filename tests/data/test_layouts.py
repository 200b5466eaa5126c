"""Files with no header, a sequence on each line, and the benchmarks' folders."""

import gzip
import json
import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support.logs import advice, assert_same, load, rated_log, save, scores

from harness.errors import UserError
from harness.protocols.audit import audit
from harness.protocols.options import DataOptions
from harness.protocols.tasks import make_split, make_splits

LOG = rated_log()
PAIRS = LOG[["user", "item"]]
EVENTS = ["account", "item", "known", "time", "rating"]
PAPER = DataOptions(protocol="paper")


def write(name, rows, separator=" ", title=""):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(title + "".join(separator.join(map(str, row)) + "\n" for row in rows))
    return name


def lines_of(log, field="{0.item}"):
    return [[user, *map(field.format, rows.itertuples())] for user, rows in log.groupby("user")]


@pytest.mark.parametrize("separator", ["::", "\t", " ", "   ", ";", "|"])
@pytest.mark.parametrize("columns", [[], ["rating"], ["timestamp"], ["rating", "timestamp"]])
@pytest.mark.parametrize("title", ["", "Ratings of 2022\n\n"])
def test_rows_with_no_header(separator, columns, title):
    log = LOG[["user", "item", *columns]]
    assert_same(load(write("ratings.dat", log.to_numpy(), separator, title)), log, EVENTS)


def test_rows_that_could_mean_several_things_are_asked_about():
    advice(write("swapped.txt", PAIRS.to_numpy()[:, ::-1]), "no header")
    advice(write("counts.txt", PAIRS.assign(count=LOG["rating"] * 37).to_numpy()), "no header")
    file = save(PAIRS.set_axis(["wer", "was"], axis=1))
    assert_same(load(file, "--columns account=1,item=2"), PAIRS, EVENTS)


@pytest.mark.parametrize("separator", [" ", "\t", ","])
@pytest.mark.parametrize("title", ["", "user items\n"])
@pytest.mark.parametrize("log", [LOG, LOG.sample(frac=0.7, random_state=0).sort_index()])
def test_a_sequence_on_each_line(separator, title, log):
    plain = write("plain.txt", lines_of(log), separator, title)
    assert_same(load(plain), log[["user", "item"]], EVENTS)
    timed = write("timed.txt", lines_of(log, "{0.item}|{0.timestamp}"), separator, title)
    assert_same(load(timed), log.drop(columns="rating"), EVENTS)


def test_lines_are_never_read_as_columns_or_without_their_user_in_silence():
    file = write("timed.txt", lines_of(LOG, "{0.item}|{0.timestamp}"))
    with pytest.raises(UserError, match=r"a sequence on each line.* Drop --columns"):
        load(file, "--columns account=1,item=2")
    file = write("items.txt", [line[1 : 4 + at % 5] for at, line in enumerate(lines_of(LOG))])
    assert len(load(file, advice(file, "not clearly a user")[1]).events) == 200
    assert "time" not in load("timed.txt", "--columns time=").events
    write("two/Beauty.txt", lines_of(LOG))
    write("two/LastFM.txt", lines_of(rated_log(seed=1)))
    advice("two", "separate datasets")


@pytest.mark.parametrize("name", ["items", "item"])
def test_a_list_of_items_in_one_cell(name):
    table = pd.DataFrame([(u, items) for u, *items in lines_of(LOG)], columns=["user", name])
    table.to_parquet("log.parquet")
    for file in save(table), "log.parquet":
        assert_same(load(file), PAIRS, EVENTS)


@pytest.mark.parametrize("window", [9, 2])
def test_recboles_lists_are_histories_and_train_each_event_once(window):
    header = "user_id:token\titem_id_list:token_seq\titem_id:token\n"
    for part, ends in ("train", range(1, 5)), ("valid", [5]), ("test", [6]):
        rows = [
            (user, " ".join(str((user + k) % 25) for k in range(end)[-window:]), (user + end) % 25)
            for user in range(50)
            for end in ends
        ]
        write(f"log/a.{part}.inter", rows, "\t", header)
    split = make_split(load("log"), PAPER)
    assert (len(split.development.train), len(split.test)) == (250, 50)
    assert audit(split).leak is None
    assert scores(load("log"), "ngram", protocol="paper") == {"a": 100}


def abxi_folder():
    """Each user's items are listed in rising order, on two days."""
    rng = np.random.default_rng(0)
    items = [sorted(rng.permutation(40)[:8] + 1) for _ in range(200)]
    lines = [
        [u, *(f"{i}|{86400 * (u + k // 4)}" for k, i in enumerate(own))]
        for u, own in enumerate(items)
    ]
    write("afk/afk_50_preprocessed.txt", lines)
    products = {f"B{item:02}": [item, item % 2] for item in range(1, 41)}
    Path("afk/map_item_50.txt").write_text(json.dumps(products))
    return [f"B{own[-1]:02}" for own in items]


@pytest.mark.parametrize("path", ["afk", "afk/afk_50_preprocessed.txt"])
def test_abxis_order_of_ties_is_used_by_paper_alone_which_says_so(path):
    last = abxi_folder()

    def final_items(split):
        test = split.test
        ends = test.log.bounds[1:] - 1
        ids = [split.item_ids[test.log.domain[at]][test.log.item[at]] for at in ends]
        return dict(
            zip(map(int, test.account[np.unique(test.sequence, True)[1]]), ids, strict=True)
        )

    dataset = load(path)
    assert dataset.domains == ("food", "kitchen")
    paper, accounts = (make_split(dataset, DataOptions(protocol=p)) for p in ("paper", "accounts"))
    assert final_items(paper) == dict(enumerate(last)) and set(
        paper.test.cut - paper.test.start
    ) == {7}
    assert np.mean([last[user] == item for user, item in final_items(accounts).items()]) < 0.5
    for split, said in (paper, "in which they were published"), (accounts, "in a random order"):
        assert said in " ".join(split.notes)


def test_disencdrs_folders_are_two_domains_that_number_their_own_items():
    for folder, log in ("a_b", LOG), ("b_a", rated_log(seed=1)):
        pairs, held = log[["user", "item"]].assign(one=1), np.arange(len(log)) % 8 == 0
        write(f"pairs/{folder}/train.txt", pairs[~held].to_numpy(), "\t")
        write(f"pairs/{folder}/test.txt", pairs[held].to_numpy(), "\t")
    splits = make_splits(load("pairs"), PAPER)
    assert list(splits) == ["a", "b"] and load("pairs/a_b").domains == ("a",)
    for target, split in enumerate(splits.values()):
        train = split.development.train
        assert (len(split.test), len(split.development.valid)) == (40, 40)
        assert ((train.domain == target).sum(), (train.domain != target).sum()) == (240, 240)


@pytest.mark.parametrize("start", [b"", b"user,item\n" + b"1,2\n" * 9000])
@pytest.mark.parametrize("name", ["log.csv.gz", "log.jsonl.gz"])
def test_an_endless_line_is_refused_unread(name, start):
    start = start if "csv" in name else b'{"user": 1, "item": 2}\n' * len(start)
    Path(name).write_bytes(gzip.compress(start) + gzip.compress(b"a" * 10**7) * 200)
    tracemalloc.start()
    with pytest.raises(UserError, match="a line of over"):
        load(name)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2e8
