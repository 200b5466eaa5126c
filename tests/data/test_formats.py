"""Every way of storing the same log gives the same events."""

import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from harness.data.datasets import import_dataset, load_dataset
from harness.data.hints import Hints
from harness.data.readers import delimited, files
from harness.errors import UserError
from harness.protocols.options import DataOptions
from harness.protocols.tasks import make_split

RNG = np.random.default_rng(0)
LOG = pd.DataFrame(
    {
        "user": RNG.choice(["007", "7", "NA", "Жанна", "客户"], 200),
        "item": RNG.integers(30, size=200),
        "domain": RNG.choice(["a", "b", "c"], 200),
        "ts": 1_700_000_000 + 3600 * RNG.integers(400, size=200),
    }
)
DATES = pd.to_datetime(LOG["ts"], unit="s")


def same_as_the_csv(path, *columns):
    LOG.to_csv("clean.csv", index=False)
    dataset = load_dataset(path, hints=Hints.parse(columns=columns))
    expected = load_dataset("clean.csv").events
    pd.testing.assert_frame_equal(dataset.events, expected, check_like=True)
    return dataset


@pytest.mark.parametrize("packed", ["", ".gz", ".bz2", ".xz", ".zip"])
def test_text_formats_compressed_or_not(packed):
    LOG.to_csv(f"log.tsv{packed}", sep="\t", index=False)
    LOG.to_json(f"log.jsonl{packed}", orient="records", lines=True)
    assert same_as_the_csv(f"log.tsv{packed}").name == "log"
    assert same_as_the_csv(f"log.jsonl{packed}").name == "log"


def test_zstandard():
    with pa.output_stream("log.csv.zst") as file:
        file.write(LOG.to_csv(index=False).encode())
    same_as_the_csv("log.csv.zst")


@pytest.mark.parametrize(
    "changed",
    [
        {},
        {"ts": DATES},
        {"ts": DATES.dt.tz_localize("UTC").dt.tz_convert("Asia/Tokyo")},
        {"ts": LOG["ts"] * 1000.0, "item": LOG["item"].astype(float)},
        {"domain": LOG["domain"].astype("category")},
    ],
)
def test_parquet_with_typed_columns(changed):
    LOG.assign(**changed).to_parquet("log.parquet")
    same_as_the_csv("log.parquet")


def test_the_order_of_the_rows_has_no_say():
    LOG.sample(frac=1, random_state=1).to_csv("shuffled.csv", index=False)
    same_as_the_csv("shuffled.csv")


def test_date_and_time_in_two_columns():
    parts = {"Date": DATES.dt.date, "Time": DATES.dt.time}
    LOG.drop(columns="ts").assign(**parts).to_csv("two.csv", index=False)
    assert "time = Time, day = Date" in same_as_the_csv("two.csv").reading[0]


def test_recbole_files_one_per_domain():
    Path("log").mkdir()
    header = ["user_id:token", "item_id:token", "timestamp:float"]
    for name, rows in LOG.groupby("domain"):
        rows.drop(columns="domain").to_csv(
            f"log/{name}.inter", sep="\t", header=header, index=False
        )
    Path("log/a.item").write_text("item_id:token\ttitle:token_seq\n")
    same_as_the_csv("log")


def test_columns_by_name_or_number():
    LOG.assign(score="x").to_csv(
        "odd.csv", header=["Wer", "was", "user", "a, b", "score"], index=False
    )
    dataset = same_as_the_csv("odd.csv", "user=wer,item=was,domain=user", '"time=a, b",rating=')
    assert dataset.reading == (
        "odd.csv: account = Wer, item = was, domain = user, time = a, b; not used: score",
    )
    LOG.to_csv("bare.csv", header=False, index=False)
    same_as_the_csv("bare.csv", "account=1,item=2,domain=3,time=4")
    with pytest.raises(UserError, match=r"no column 'who'. It has: Wer, was"):
        load_dataset("odd.csv", hints=Hints(columns={"account": "who"}))
    with pytest.raises(UserError, match="meaning"):
        Hints.parse(columns="wer=account")


def test_line_numbers_hold_across_blocks_and_ragged_rows(monkeypatch):
    monkeypatch.setattr(delimited, "BLOCK_CHARACTERS", 256)
    rows = [f"u,{n}" + ["", ",x", ",x,", ",x"][n % 4] if n % 7 else "" for n in range(2, 400)]
    Path("log.csv").write_text("user,item,note\n" + "\n".join(rows))
    assert list(load_dataset("log.csv").events["item"]) == [str(n) for n in range(2, 400) if n % 7]
    Path("log.csv").write_text("user,item,note\n" + "\n".join(rows).replace("u,333", ",333"))
    with pytest.raises(UserError, match="line 333: the account is empty"):
        load_dataset("log.csv")


def test_order_and_sequence_columns():
    Path("log.csv").write_text("user,sequence,order,item\nu,s,10,c\nu,t,1,d\nu,s,9,b\nu,s,2,a\n")
    events = load_dataset("log.csv").events
    assert list(events["item"]) == list("abcd")
    assert events[["sequence", "known"]].to_numpy().tolist() == [[0, 0], [0, 1], [0, 2], [1, 0]]


def test_train_valid_and_test_files_are_a_split_and_not_three_domains():
    Path("log").mkdir()
    for time, part in enumerate(["train", "valid", "test"]):
        Path(f"log/books.{part}.inter").write_text(f"user\titem\tts\nu\t{part}\t{time}\n")
    dataset = load_dataset("log")
    test = make_split(dataset, DataOptions(protocol="paper")).test
    assert dataset.domains == ("books",)
    assert (list(test.start), list(test.cut), list(test.answer_start)) == ([0], [2], [2])


@pytest.mark.parametrize(
    ("name", "text", "problem"),
    [
        ("a.jsonl", '{"user": 1, "item": 2}\n\n{"item": 3}', "line 3: the account is empty"),
        ("a.jsonl", '{"user": 1, "item": 2}\n{"user": 1,', "line 2: it is not one JSON object"),
        ("a.jsonl", '{"user": 1, "item": [2]}', "line 1: the item is neither text"),
        ("a.json", '[{"user": 1, "item": 2}]', "one per line"),
        ("a.parquet", "user,item\n1,2\n", "damaged"),
        ("a.csv.xz", "user,item\n1,2\n", "damaged"),
    ],
)
def test_a_bad_file_is_explained(name, text, problem):
    Path(name).write_text(text)
    with pytest.raises(UserError, match=problem):
        load_dataset(name)


def test_nothing_is_dropped_in_silence():
    LOG.assign(ts=DATES.mask(LOG.index == 4)).to_parquet("log.parquet")
    with pytest.raises(UserError, match="row 5: the time is empty"):
        load_dataset("log.parquet")
    with zipfile.ZipFile("two.zip", "w") as archive:
        archive.writestr("a.csv", "user,item\n1,2\n")
        archive.writestr("b.csv", "user,item\n1,2\n")
    with pytest.raises(UserError, match="holds 2 files"):
        load_dataset("two.zip")


@pytest.mark.parametrize("name", ["log.csv", "log.parquet"])
def test_too_many_rows_are_refused(monkeypatch, name):
    monkeypatch.setattr(files, "MAX_ROWS", 199)
    LOG.to_csv("log.csv")
    LOG.to_parquet("log.parquet")
    with pytest.raises(UserError, match="limit of 199"):
        load_dataset(name)


def test_c2dsr_sorts_by_time_and_its_protocol_asks_for_the_last_item():
    Path("c").mkdir()
    Path("c/Alist.txt").write_text("9\tB01\t0\n8\tB02\t1\n")
    for user, part in enumerate(["train", "valid", "test"]):
        line = f"{user}\t5\t2|300|date|\t0|100|date|\t1|300|date|\t3|200|date|\t\n"
        Path(f"c/{part}data_new.txt").write_text(line)
    import_dataset("stored", ["c"])
    dataset = load_dataset("stored")
    assert dataset.events[["item", "domain", "known"]].to_numpy()[:4].tolist() == [
        ["0", "A", 0],
        ["3", "B", 1],
        ["2", "B", 2],
        ["1", "A", 2],
    ]
    test = make_split(dataset, DataOptions(protocol="paper")).test
    assert (list(test.account), list(test.domain), list(test.cut)) == (["2"], [0], [3])
    Path("c/testdata_new.txt").write_text(line + "7\t1\t2|soon|\n")
    with pytest.raises(UserError, match=r"testdata_new.txt, line 2"):
        load_dataset("c")
