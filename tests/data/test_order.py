"""What orders the events is read rightly, or asked for."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.logs import DAY, START, advice, assert_same, load, save, scores, spelt, timed_log

LOG = timed_log()
BARE = LOG.drop(columns="timestamp")
RNG = np.random.default_rng(1)
SECONDS = RNG.integers(5, 7000, len(LOG))


def shuffled(table):
    return table.sample(frac=1, random_state=0)


@pytest.mark.parametrize(
    "form",
    [
        *("%Y-%m-%d %H:%M:%S UTC", "%Y-%m-%dT%H:%M:%S.000Z", "%Y/%m/%d %I:%M:%S %p"),
        *("%-m/%-d/%Y %-I:%M:%S %p", "%d.%m.%Y %H:%M:%S", "%d/%m/%y %H:%M:%S", "%Y%m%d%H%M%S"),
        *("%a %b %d %H:%M:%S +0000 %Y", "%a, %d %b %Y %H:%M:%S GMT", "%d-%b-%Y %H:%M:%S"),
        *("%y-%m-%d %T", "%d/%b/%Y:%T +0000", "%a %b %d %Y %T GMT+0000 (Universal Time)"),
        *("%B %-d, %Y at %-I:%M:%S\u202f%p", "%Y-%m-%d %H:%M:%S +0000 UTC"),
    ],
)
def test_a_time_in_any_spelling(form):
    table = LOG.assign(timestamp=spelt(LOG, form)).sort_values("timestamp")
    assert_same(load(save(table)), LOG)


@pytest.mark.parametrize(("zone", "hours"), [("CEST", 2), ("-05:30", -5.5), ("GMT+8", 8)])
def test_a_zone_shifts_the_time(zone, hours):
    local = LOG.assign(timestamp=LOG["timestamp"] + int(hours * 3600))
    assert_same(load(save(LOG.assign(timestamp=spelt(local, f"%d.%m.%Y %H:%M:%S {zone}")))), LOG)


@pytest.mark.parametrize("name", ["watched_at", "event_date", "eventdate", "Zeitpunkt", "reviewTs"])
def test_times_under_any_name_win_over_a_slot_and_over_the_rows(name):
    slot = RNG.integers(1, 11, len(LOG))
    table = BARE.assign(**{name: spelt(LOG, "%F %T"), "position": slot})
    assert_same(load(save(table.sort_values(name, ascending=False))), LOG)


def test_numbers_that_may_be_times_are_taken_if_named_so_and_otherwise_asked_about():
    assert_same(load(save(shuffled(LOG).rename(columns={"timestamp": "played_at"}))), LOG)
    file = save(shuffled(LOG).rename(columns={"timestamp": "col 4"}))
    assert_same(load(file, advice(file, "may hold the events' times")[0]), LOG)


def test_two_columns_of_times_are_asked_about_unless_one_belongs_to_the_item():
    table = BARE.assign(began_at=LOG["timestamp"], ended_at=LOG["timestamp"] + SECONDS)
    assert_same(load(save(table), advice("log.csv", "began_at and ended_at")[0]), LOG)
    released = spelt(LOG.assign(timestamp=LOG["item"] * 40 * DAY), "%F")
    assert_same(load(save(BARE.assign(date=released, seen_at=LOG["timestamp"]))), LOG)
    advice(save(BARE.assign(date=released)), "same for all of an item's rows")


@pytest.mark.parametrize("clock", ["%H%M%S", "%-H%M%S", "%T", "%I:%M:%S %p"])
@pytest.mark.parametrize("day", ["%F", "%Y%m%d", "%d/%m/%Y", "%d%m%Y"])
def test_a_date_and_a_clock_are_joined(day, clock):
    assert_same(
        load(save(shuffled(BARE.assign(date=spelt(LOG, day), time=spelt(LOG, clock))))), LOG
    )


@pytest.mark.parametrize(
    "forms",
    [
        {"Datum": "%d.%m.%Y", "Uhrzeit": "%T"},
        {"date": "%F", "hour": "%H", "minute": "%M", "second": "%S"},
        {"Year": "%Y", "Month": "%m", "Day": "%d", "Hour": "%H", "Minute": "%M", "Second": "%S"},
    ],
)
def test_a_time_in_several_columns(forms):
    table = BARE.assign(**{name: spelt(LOG, form) for name, form in forms.items()})
    assert_same(load(save(table[::-1])), LOG)


def test_counts_that_show_the_newest_row_to_be_first():
    assert_same(load(save(BARE.assign(days_ago=len(LOG) - np.arange(len(LOG)))[::-1])), BARE)
    file = save(BARE.assign(number=np.arange(len(LOG)))[::-1])
    assert_same(load(file, advice(file, "not in the order of number")[0]), BARE)


@pytest.mark.parametrize(
    "duration",
    [SECONDS, *(pd.to_datetime(SECONDS // 6, unit="s").strftime(form) for form in ("%T", "%M:%S"))],
)
def test_a_duration_is_never_taken_for_the_time(duration):
    file = save(BARE.assign(date=spelt(LOG, "%F"), time=duration))
    assert advice(file, "not clear what time holds")[0] == "--columns time=date"
    days = LOG.assign(timestamp=LOG["timestamp"] // DAY * DAY)
    assert_same(load(file, "--columns time=date"), days)


def test_small_numbers_in_no_order_are_asked_about():
    advice(save(BARE.assign(date=spelt(LOG, "%F %T"), time=SECONDS)), "not clear")
    by_rows = advice(save(BARE.assign(time=SECONDS)), "as a duration would")[1]
    assert_same(load("log.csv", by_rows), BARE)
    assert_same(load(save(BARE.assign(position=SECONDS % 5)), advice("log.csv", "slot")[1]), BARE)
    steps = shuffled(BARE.assign(step=np.arange(len(LOG)) % 8))
    assert_same(load(save(steps), advice("log.csv", "not in the order of step")[0]), BARE)


@pytest.mark.parametrize("steps_a_day", [6, 3])
def test_a_named_order_orders_the_events_of_a_day(steps_a_day):
    user, step = np.divmod(np.arange(900), 6)
    table = pd.DataFrame({"user": user, "item": (3 * user + step) % 25, "step": step % steps_a_day})
    days = table.assign(timestamp=START + DAY * (user // 4 + step // steps_a_day))
    dataset = load(save(shuffled(table.assign(date=spelt(days, "%F")))), "--columns order=step")
    assert (dataset.events["known"] == dataset.events["order"]).all()
    protocol = None if steps_a_day == 6 else "accounts"
    assert scores(dataset, "ngram", protocol=protocol) == {"log": 100}


def test_a_named_order_that_the_times_contradict_is_asked_about():
    file = save(LOG.assign(rank=-np.arange(len(LOG))))
    backwards = load(
        file, "--columns order=rank", advice(file, "different", "--columns order=rank")[0]
    )
    assert list(backwards.events["item"][:8]) == list(LOG["item"][7::-1].astype(str))


@pytest.mark.parametrize("mark", [",", ".", " ", "\u202f", "'"])
@pytest.mark.parametrize("first", [996, 999_996])
def test_marks_between_thousands(mark, first):
    order = [f"{first + row % 8:,}".replace(",", mark) for row in range(len(LOG))]
    assert_same(load(save(shuffled(BARE.assign(order=order)), sep=";")), BARE)


def test_a_number_or_date_that_reads_two_ways_is_asked_about():
    table = pd.DataFrame({"user": 1, "item": ["a", "b"], "order": ["998", "1,001"]})
    readings = [load(save(table), flag) for flag in advice(save(table), "'1,001' could be")]
    assert ["".join(each.events["item"]) for each in readings] == ["ab", "ba"]
    table = table.drop(columns="order").assign(date=["01/02/2024", "02/01/2024"])
    readings = [load(save(table), flag) for flag in advice(save(table), "day or the month")]
    assert ["".join(each.events["item"]) for each in readings] == ["ba", "ab"]


@given(st.lists(st.integers(1, 10**8), min_size=1, max_size=6), st.booleans())
def test_numbers_with_both_marks_read_back(cents, comma):
    swap = str.maketrans(",.", ".,") if comma else {}
    text = [f"{each / 100:,.2f}".translate(swap) for each in cents]
    table = pd.DataFrame({"user": 1, "item": range(len(cents)), "rating": text})
    assert list(load(save(table)).events["rating"]) == pytest.approx([c / 100 for c in cents])
