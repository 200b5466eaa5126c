import gzip
from pathlib import Path
from unicodedata import normalize

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.data.datasets import import_dataset, load_dataset
from harness.errors import UserError
from harness.protocols.tasks import choose_protocol

CLEAN = "user,item,category,rating\n007,NA,books,4.5\n7,1,films,3\n007,02,films,1\n"


def read(text, name="ratings.csv"):
    Path(name).write_bytes(gzip.compress(text.encode()) if name.endswith(".gz") else text.encode())
    return load_dataset(name)


def rows(dataset, *columns):
    return dataset.events[list(columns)].to_numpy().tolist()


def test_ids_stay_text_and_ratings_have_no_order():
    dataset = read(CLEAN)
    assert rows(dataset, "account", "item", "domain", "rating", "known") == [
        ["007", "NA", "books", 4.5, 0],
        ["007", "02", "films", 1, 0],
        ["7", "1", "films", 3, 0],
    ]
    assert not dataset.ordered
    assert "domain = category" in dataset.reading[0]
    assert read("user,item,Bewertung\n1,2,3").reading[0].endswith("not used: Bewertung")


RESAVED = {
    "windows": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "tabs": CLEAN.replace(",", "\t"),
    "title and empty rows": 'Ratings, "2024\n,,,\n\n' + CLEAN.replace("\n", "\n\n,,,\n"),
    "other names": CLEAN.replace("user,item,category,rating", '"User ID", ASIN ,Domain,Stars'),
    "spaces": CLEAN.replace(",", ", "),
    "trailing separators": CLEAN.replace("\n", ",\n").replace("rating,", "rating"),
    "left-out last cells": CLEAN.replace("rating", "rating,note").replace(",3", ",3,ok"),
    "a note of several lines": CLEAN.replace("\n", ',"a\nb\nc"\n').replace('"a\nb\nc"', "note", 1),
    "another column": CLEAN.replace("\n", ',"a, b"\n'),
}


@pytest.mark.parametrize("how", RESAVED)
@pytest.mark.parametrize("name", ["resaved.csv", "resaved.txt.gz"])
def test_a_resaved_table_gives_the_clean_result(how, name):
    pd.testing.assert_frame_equal(read(RESAVED[how], name).events, read(CLEAN).events)


@given(st.lists(st.text(st.characters(categories=["L", "N", "P", "S"]), min_size=1), min_size=1))
def test_any_ids_read_back_as_written(ids):
    table = pd.DataFrame({"user": "u", "item": ids})
    assert list(read(table.to_csv(index=False)).events["item"]) == [
        normalize("NFC", each) for each in ids
    ]


def test_domains_that_differ_only_in_case_are_one():
    dataset = read(CLEAN + "8,1,FILMS,4\n")
    assert (dataset.domains, dataset.notes) == (
        ("books", "films"),
        ("The domain FILMS is taken as films.",),
    )


def test_amazons_files_one_per_domain():
    Path("ratings_Books.csv").write_text("A1B2C3D4E5F6G7,0001234567,5.0,1400000000\n")
    Path("of-2018.csv").write_text("B000012345,A1B2C3D4E5F6G7,2.0,1300000000\n")
    dataset = import_dataset("amazon", ["ratings_Books.csv", "Films & TV=of-2018.csv"])
    assert rows(dataset, "account", "item", "domain", "rating") == [
        ["A1B2C3D4E5F6G7", "B000012345", "Films & TV", 2],
        ["A1B2C3D4E5F6G7", "0001234567", "Books", 5],
    ]
    pd.testing.assert_frame_equal(load_dataset("amazon").events, dataset.events)
    assert load_dataset(".").domains == ("Books", "of-2018")
    assert choose_protocol(dataset, None).name == "time"


@pytest.mark.parametrize(
    "times",
    [
        ["1706659200", "1704153600", "1704153600"],
        ["1706659200000", "1704153600000", "1704153600000"],
        ["2024-01-31", "2024-01-02 00:00", "2024-01-02T01:00:00+01:00"],
        ["45322", "45293", "45293"],
        ["2024/01/31", "2024/1/2", "2024.01.02"],
        ["31.01.2024", "02.01.2024", "02.01.2024"],
        ["1/31/2024", "1/2/2024", "1/2/2024"],
        ["31/01/24", "02/01/24", "02/01/24"],
        ["20240131", "20240102", "20240102"],
        ["1706659200000000000", "1704153600000000", "1704153600.0"],
        ["31 Jan 2024", "2 Jan 2024", "2 Jan 2024"],
    ],
)
def test_times_order_events_and_equal_times_do_not_precede_each_other(times):
    dataset = read("user,item,date\n" + "".join(f"u,{i},{t}\n" for i, t in enumerate(times)))
    assert sorted(rows(dataset, "item", "time", "known"), key=lambda row: row[1::-1]) == [
        ["1", 1704153600, 0],
        ["2", 1704153600, 0],
        ["0", 1706659200, 2],
    ]


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("Title\n\n" + CLEAN + ",1,books,2\n", "line 7: the account is empty"),
        (CLEAN + "8,1,books,good\n8,2,books,nan\n", "line 5: the rating 'good' .* 1 more"),
        (CLEAN + "8,1,books\n", "line 5: the rating is empty"),
        ("Title\n" + CLEAN + "8,1,books,4,5\n", "line 6: it has 5 fields, not 4"),
        ("user,item,time\nu,1,01/02/2024\n", "day or the month first"),
        ("user,item,time\nu,1,2024-02-01\nu,2,soon\n", "line 3: the time 'soon'"),
        ("user,item,time\nu,1,1.70666E+12\n", "rounded"),
        ("u,i,n/a,1400000000\nu,j,4,1400000000\n", "line 1: the rating 'n/a'"),
        ("who,what,r,t\nu,j,4,1400000000\n", "no header that names"),
        ("user,item,item\n1,2,3\n", "two columns called item"),
        ("a,b,c\n1,2,3\n", "no header that names a user and an item"),
        ("user,item\n", "no rows"),
        ('user,item,note\n1,1,"a\n2,2,b\n3,3,c\n', "line 2: a quote is not closed"),
        ('user,item,note\n1,"1,a\n2,2,b\n', "line 2: .* quotes"),
        ("user,item,split\n1,1,train\n1,2,later\n", "line 3: the split 'later'"),
        ("user,item,order\n1,1,ORD-1\n", "Pass --columns order= "),
        ("user,item,sequence\n1,1,1\n1,2,2\n", "Pass --columns order=sequence"),
        ("", "no header"),
    ],
)
def test_a_bad_table_is_explained(text, problem):
    with pytest.raises(UserError, match=problem):
        read(text)


def test_files_that_disagree_or_are_cut_short_are_explained():
    Path("a.csv").write_text("user,item,rating\n1,1,1\n")
    Path("b.csv").write_text("user,item\n1,1\n")
    with pytest.raises(UserError, match="has a rating column"):
        load_dataset(".")
    Path("short.csv.gz").write_bytes(gzip.compress(CLEAN.encode())[:-9])
    with pytest.raises(UserError, match="damaged"):
        load_dataset("short.csv.gz")
