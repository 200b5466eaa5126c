"""Ids and domains survive the programs that respell them, and only events count as events."""

import json
from pathlib import Path
from unicodedata import normalize

import numpy as np
import pandas as pd
import pytest
from support.logs import advice, assert_same, load, rated_log, save, scores, timed_log

from harness.errors import UserError
from harness.protocols.audit import audit
from harness.protocols.options import DataOptions
from harness.protocols.tasks import make_split

LOG = timed_log()


@pytest.mark.parametrize(
    "form",
    [
        lambda n: f"{9781e9 + n * 7919:.5E}",
        lambda n: f"{9781e9 + n * 7919:.4E}".replace(".", ","),
        lambda n: f"{12345678 + n:g}",
        lambda n: f"{123456789012345 + n // 3}0000",
    ],
)
def test_rounded_ids_are_refused(form):
    with pytest.raises(UserError, match=r"line 2: the item .* was rounded"):
        load(save(LOG.assign(item=LOG["item"].map(form))))


def test_ids_that_a_float_has_rounded_are_refused():
    LOG.assign(user=LOG["user"] + 1e17).to_parquet("log.parquet")
    with pytest.raises(UserError, match="rounded"):
        load("log.parquet")


@pytest.mark.parametrize("form", ["{:.1f}", "{:.2f}", "{:,}", "{:.5E}"])
def test_one_number_in_two_spellings_is_one_account(form):
    log = LOG.assign(user=LOG["user"] + 1000)
    books, films = (rows.drop(columns="domain") for _, rows in log.groupby("domain"))
    save(books, "shop/books.csv")
    save(films.assign(user=films["user"].map(form.format)), "shop/films.csv")
    assert_same(load("shop"), log)


@pytest.mark.parametrize("mark", [".", "\xa0"])
def test_a_thousand_with_its_mark_is_not_one(mark):
    ids = ["1", "999", f"1{mark}000", "\uff19\uff19\uff18"]
    dataset = load(save(pd.DataFrame({"user": "u", "item": ids})))
    assert list(dataset.events["item"]) == ["1", "999", "1000", "998"]


def test_ids_that_only_look_like_numbers_stay_apart():
    ids = ["1.0", "1", "1.10", "1.1", "1e5", "3E12", "007"]
    assert list(load(save(pd.DataFrame({"user": "u", "item": ids}))).events["item"]) == ids


def test_domains_that_share_no_account_are_named_above_the_table():
    log = timed_log(users=200)
    assert audit(make_split(load(save(log)))).no_link is None
    apart = log.assign(user=log["domain"] + log["user"].astype(str))
    warnings = audit(make_split(load(save(apart)))).warnings
    assert any(line.startswith("No account of books or films") for line in warnings)


def test_amazons_products_go_by_their_parent():
    log = rated_log().rename(columns={"user": "user_id", "item": "parent_asin"})
    rows = log.assign(asin=np.arange(len(log)), timestamp=log["timestamp"] * 1000)
    Path("a.jsonl").write_text("\n".join(map(json.dumps, rows.to_dict("records"))))
    for file in "a.jsonl", save(log):
        assert_same(load(file), rated_log(), ["account", "item", "time"])


@pytest.mark.parametrize(
    "names",
    [{"user": "visitorid"}, {"user": "SessionId", "item": "ItemId"}, {"item": "business_id"}],
)
def test_the_fields_own_column_names(names):
    assert_same(load(save(LOG.rename(columns=names))), LOG)


@pytest.mark.parametrize(
    "slip",
    [
        normalize("NFD", "Vidéos"),
        "\uff36idéos",
        "Vidéos.",
        "VIDEOS",
        "Vidé\u200bos",
        "Vidéo",
        "Vidé\u043es",
    ],
)
def test_a_slip_in_one_domain_cell_is_the_same_domain(slip):
    log = timed_log(users=60).replace({"films": "Vidéos"})
    spoilt = log.copy()
    spoilt.loc[(log["domain"] == "Vidéos").idxmax(), "domain"] = slip
    dataset = load(save(spoilt))
    assert_same(dataset, log)
    said = (f"The domain {slip} is taken as Vidéos.",)
    assert dataset.notes == said * (normalize("NFC", slip) != "Vidéos")


def test_domains_that_differ_in_a_sign_stay_apart():
    names = ["C", "C#", "C++", "バス", "パス"]
    assert load(save(LOG.assign(domain=np.resize(names, len(LOG))))).domains == tuple(names)


@pytest.mark.parametrize("column", ["user", "item"])
@pytest.mark.parametrize("missing", ["", "NA", "guest", "-1", "nobody at all"])
def test_missing_ids_are_asked_about_then_dropped_and_counted(column, missing):
    log = timed_log(users=90, items=60)
    lost = np.arange(len(log)) % 3 > 0
    file = save(log.assign(**{column: log[column].astype(str).mask(lost, missing)}))
    dataset = load(file, advice(file, "is empty|placeholder")[0])
    assert_same(dataset, log[~lost])
    assert dataset.notes[0].startswith("480 of 720 rows are dropped")


@pytest.mark.parametrize("name", ["event", "behavior_type", "was"])
def test_several_kinds_of_event_are_asked_about(name):
    clicks = LOG.assign(timestamp=LOG["timestamp"] + 2)
    file = save(pd.concat([LOG.assign(**{name: "View"}), clicks.assign(**{name: "click"})]))
    assert len(advice(file, "320 view, 320 click")) == 2
    assert_same(load(file, "--events CLICK"), clicks)
    with pytest.raises(UserError, match="Did you mean click"):
        load(file, "--events clik")
    assert_same(load(save(LOG.assign(**{name: "click"}))), LOG)


@pytest.mark.parametrize(
    ("name", "yes", "no"), [("label:float", 1, 0), ("is_click", True, False), ("label", 1, -1)]
)
def test_rows_labelled_no_are_no_events(name, yes, no):
    chosen = np.arange(len(LOG)) % 5 < 2
    assert_same(load(save(LOG.assign(**{name: np.where(chosen, yes, no)}))), LOG[chosen])


def test_a_row_that_is_dropped_for_its_ids_need_have_nothing_else():
    Path("log.csv").write_text(LOG.to_csv(index=False) + "End of report,,,\n")
    assert_same(load("log.csv", advice("log.csv", "item is empty")[0]), LOG)


def test_kinds_with_odd_names_show_in_an_items_rows():
    rows = [LOG.assign(code=code, timestamp=LOG["timestamp"] + code) for code in (0, 4)]
    assert_same(load(save(pd.concat(rows)), "--events 0"), LOG)
    advice("log.csv", "several kinds")


def test_other_yes_or_no_columns_are_asked_about():
    chosen = np.arange(len(LOG)) % 2
    file = save(LOG.assign(purchased=chosen))
    assert [len(load(file, flag).events) for flag in advice(file, "yes or no")] == [160, 320]
    dataset = load(save(LOG.assign(rating=chosen)))
    with pytest.raises(UserError, match=r"--min-rating 1 .* --min-rating=0"):
        make_split(dataset)
    assert [len(make_split(dataset, DataOptions(min_rating=r)).test) for r in (1, 0)] == [16, 32]


def test_a_row_listed_twice_is_one_event():
    log = timed_log(users=200, items=900)
    dataset = load(save(pd.concat([log, log])))
    assert_same(dataset, log)
    assert max(scores(dataset, "history", "skip_last=false", protocol="paper").values()) < 2


@pytest.mark.parametrize("split", [{}, {"split": "train"}])
def test_overlapping_windows_become_one_log(split):
    place = LOG.groupby("user").cumcount()
    windows = [LOG[place.between(s, s + 4)].assign(sequence_id=s, **split) for s in range(4)]
    ours, clean = (make_split(load(save(table))) for table in (pd.concat(windows), LOG))
    assert ours.digest() == clean.digest() and len(ours.test) == 32
