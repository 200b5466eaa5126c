import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.data import LINES, lines, write_hvideo

from harness.data.datasets import load_dataset
from harness.errors import UserError


def test_a_line_becomes_events_whose_targets_stop_at_their_own_domain(tmp_path):
    events = load_dataset(write_hvideo(tmp_path / "tv")).events
    first = events[events["sequence"] == 0]
    assert list(first["item"]) == ["V1", "E1", "V2", "V3", "E2", "V4"]
    assert list(first["known"]) == [0, 1, 2, 3, 2, 4]
    sequences = events.drop_duplicates("sequence")
    assert list(sequences["account"]) == ["007", "NA", "7", "007"]
    assert list(sequences["split"]) == ["train", "train", "valid", "test"]


@given(st.lists(lines("EV", items=500), min_size=1, max_size=5))
def test_any_lines_read_back_as_written(tmp_path_factory, histories):
    rows = [[str(number), *history.split(), "E0", "V0"] for number, history in enumerate(histories)]
    text = "".join("\t".join(row) + "\n" for row in rows)
    folder = write_hvideo(tmp_path_factory.mktemp("tv"), LINES | {"traindata_sess.txt": text})
    train = load_dataset(folder).events.query("split == 'train'").groupby("sequence")
    assert [[line["account"].iloc[0], *line["item"]] for _, line in train] == rows


RESAVED = {
    "windows": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "commas": lambda text: text.replace("\t", ","),
    "semicolons and spare cells": lambda text: text.replace("\t", ";").replace("\n", ";;;\n;;\n"),
    "spaces": lambda text: text.replace("\t", "  "),
    "quotes": lambda text: '"' + text.replace("\t", '","').replace("\n", '"\n"')[:-1],
    "lower case": lambda text: text.replace("V", "v").replace("E", "e"),
    "empty rows": lambda text: "\n" + text.replace("\n", "\n \n"),
    "title": lambda text: "Smart-TV logs, 2017\n\naccount\thistory\n" + text,
    "no final newline": str.rstrip,
}


@pytest.mark.parametrize("how", RESAVED)
def test_a_resaved_file_gives_the_clean_result(tmp_path, how):
    resaved = {name.upper(): RESAVED[how](text) for name, text in LINES.items()}
    pd.testing.assert_frame_equal(
        load_dataset(write_hvideo(tmp_path / "resaved", resaved)).events,
        load_dataset(write_hvideo(tmp_path / "clean")).events,
    )


@pytest.mark.parametrize(
    ("line", "problem"),
    [
        ("8\tV1\tX2\tE1\tV1", "field 3 is 'X2'"),
        ("8\tV1\t\tE1\tV1", "field 3 is ''"),
        ("\tV1\tE1\tV1", "account is missing"),
        ("V1\tE1\tV1", "account is missing"),
        ("8\tV1\tV2\tE1", "does not end with an E item and then a V item"),
        ("8", "does not end with"),
    ],
)
def test_a_malformed_line_is_named(tmp_path, line, problem):
    folder = write_hvideo(tmp_path / "tv", LINES | {"validdata_sess.txt": f"7 E1 V1\n\n{line}\n"})
    with pytest.raises(UserError, match=f"validdata_sess.txt, line 3: .*{problem}"):
        load_dataset(folder)


def test_missing_empty_and_binary_files_are_named(tmp_path):
    file = write_hvideo(tmp_path / "tv") / "testdata_sess.txt"
    for content, problem in [(b"\n", "holds no sequences"), (b"\x81\x8d\xff", "not text")]:
        file.write_bytes(content)
        with pytest.raises(UserError, match=f"testdata_sess.txt .*{problem}"):
            load_dataset(file.parent)
    file.unlink()
    with pytest.raises(UserError, match="no testdata_sess"):
        load_dataset(file.parent)
