"""What a table's first rows show about its columns of dates, clocks and counts."""

import pandas as pd

from harness.data.columns import Columns, Places, plain, words
from harness.data.meaning.values import as_floats
from harness.data.readers.table import Table

MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
DATE = (
    r"(?i)(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4}|\d\d?/\d\d?/\d\d|\d\d \d\d?, \d{4}"
    rf"|(\w+,? )?(\d\d?\w{{0,2}}[ -]{MONTH}[ ,-]+\d+|{MONTH}\.? \d\d?\w{{0,2}},? \d+))"
    r"([ ,T:_].{0,30})?"
)
COMPACT_DATE = r"(19|20)\d\d(0[1-9]|1[0-2])[0-3]\d(\d{4}|\d{6})?(\.0+)?"
YEAR_LAST = r"\d{3,4}(19|20)\d\d"
UNIX_TIME = r"([89]\d{8}|1\d{9})(\d{3}){0,3}(\.\d+)?|[\d.,]+[eE]\+?(0?9|12)|1([., ]\d{3}){3,4}"
CLOCK = r"(?i)\d\d?:\d\d(:\d\d([.,]\d+)?)?\s*([ap]\.?m\.?|z|utc|gmt)?"
TIME_WORDS = {"time", "timestamp", "date", "datetime", "ts", "dt", "at", "on", "when", "epoch"}
COUNT_WORDS = {"step", "seq", "rank", "turn", "t", "day", "week", "month", "year", "timeframe"}
DURATION_WORDS = {"duration", "watch", "play", "dwell", "spent", "stay", "read", "run", "length"}
PROPERTY_WORDS = ("releas", "publi", "birth", "born", "signup", "regist", "join", "upload")
EVIDENCE = 20
"""Fewer rows than this show no pattern."""


def holds_times(cells: pd.Series) -> bool:
    return mostly(cells, DATE) or mostly(cells, COMPACT_DATE) or mostly(cells, UNIX_TIME)


def mostly(cells: pd.Series, pattern: str) -> bool:
    return bool(cells[cells != ""].str.fullmatch(pattern).mean() > 0.8)


class Evidence:
    """Columns are given by their place. `free` are those that have no meaning yet."""

    def __init__(self, table: Table, places: Places, named: Columns) -> None:
        self.table, self.sample, self.places, self.named = table, table.sample, places, named
        self.free = [at for at in range(len(table.header)) if at not in places.values()]
        owners = [self.sample[places[key]] for key in ("account", "sequence") if key in places]
        self.owner = owners or [pd.Series(0, self.sample.index)]

    def name_words(self, at: int) -> list[str]:
        return words(self.table.header[at].partition(":")[0])

    def named_as_time(self, at: int) -> bool:
        label = plain(self.table.header[at])
        return bool(TIME_WORDS & set(self.name_words(at))) or label.endswith(
            ("time", "date", "stamp")
        )

    def dated(self, at: int) -> bool:
        cells = self.sample[at]
        if self.named_as_time(at) and plain(self.table.header[at]) != "time":
            serial = as_floats(cells[cells != ""].str.replace(",", "."))  # A spreadsheet's days.
            if (len(serial) and serial.between(2e4, 8e4).all()) or mostly(cells, YEAR_LAST):
                return True
        return holds_times(cells) and (self.named_as_time(at) or self.name_words(at)[-1:] != ["id"])

    def has_clock(self, at: int) -> bool:
        cells = self.sample[at]
        if mostly(cells, UNIX_TIME):
            return (as_floats(cells) % 3600).nunique() > 1
        return bool(
            (cells.str.contains(r"\d:\d\d|^\d{12}") & ~cells.str.contains("00:00:00")).any()
        )

    def is_clock(self, at: int) -> bool:
        """A duration may be spelt as a clock is. It starts near zero, but never fills the day."""
        cells, names = self.sample[at], set(self.name_words(at))
        if DURATION_WORDS & names:
            return False
        if mostly(cells, CLOCK):
            hours = as_floats(cells.str.partition(":")[0])
            if len(cells) < EVIDENCE or cells.str.contains("[mM]").any():
                return True
        else:
            digits = as_floats(cells)
            fits = ((digits % 100 < 60) & (digits // 100 % 100 < 60)).all()
            if not (
                fits and digits.nunique() >= EVIDENCE and {"time", "clock", "timestamp"} & names
            ):
                return False
            hours = digits // 10_000
        return bool((4 if hours.min() else 20) <= hours.max() < 24)

    def same_days(self, at: int, day: int) -> bool:
        """Whether it tells the same days apart, give or take a zone."""
        cells = self.sample[at]
        own = as_floats(cells.str[:10]) // 86_400 if mostly(cells, UNIX_TIME) else cells.str[:10]
        return bool(own.groupby(self.sample[day]).nunique().max() <= 2)

    def misleads(self, at: int, others: list[int]) -> bool:
        return self.same_within(at, "item") or (bool(others) and self.same_within(at, "account"))

    def is_property(self, at: int) -> bool:
        """Of the item or the account, as a day of release or of signing up is."""
        by_name = any(word.startswith(PROPERTY_WORDS) for word in self.name_words(at))
        return by_name or self.same_within(at, "item") or self.same_within(at, "account")

    def same_within(self, at: int, meaning: str) -> bool:
        if meaning not in self.places or self.sample[at].nunique() < 3:
            return False
        key = self.places[meaning]
        repeats = self.sample.duplicated(key).sum()
        return bool(repeats >= EVIDENCE and self.sample.duplicated([key, at]).sum() == repeats)

    def may_count(self, at: int) -> bool:
        names = set(self.name_words(at))
        counts = (COUNT_WORDS | TIME_WORDS) & names and not DURATION_WORDS & names
        numeric = as_floats(self.sample[at]).notna().all()
        if not numeric or self.is_property(at) or self.rises(at):
            return False
        falls = (as_floats(self.sample[at]).groupby(self.owner).diff().dropna() < 0).all()
        return bool(counts or falls)

    def has_ties(self, at: int) -> bool:
        return bool(pd.concat([*self.owner, self.sample[at]], axis=1).duplicated().any())

    def rises(self, at: int) -> bool:
        steps = as_floats(self.sample[at]).groupby(self.owner).diff().dropna()
        return len(steps) < EVIDENCE or bool((steps >= 0).all())

    def disagree(self, time: int, count: int) -> bool:
        clock = as_floats(self.sample[time])
        if clock.isna().any():
            clock = pd.to_datetime(self.sample[time], format="mixed", errors="coerce", utc=True)
        counted = as_floats(self.sample[count]).loc[clock.sort_values().index]
        return bool((counted.groupby(self.owner).diff() < 0).any())
