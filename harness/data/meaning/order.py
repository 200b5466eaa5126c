"""What orders a table's events: a time, a date with a clock, a count, or only the rows.

A name does not settle it. `time` may be a duration, `position` a slot on a page and `date` the
day of a film's release, while the real times may stand under any name.
"""

import pandas as pd

from harness.data.columns import Columns, Places, plain, words
from harness.data.meaning.values import as_floats
from harness.data.readers.table import Table
from harness.errors import question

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


def choose_order(table: Table, places: Places, named: Columns) -> Places:
    """`places` holds the columns that were found by name; its `time` and `order` may change."""
    rows = _Rows(table, places, named)
    chosen = {key: at for key, at in places.items() if key not in ("time", "order")}
    chosen |= rows.time()
    if "time" not in chosen:
        return chosen | rows.count()
    return chosen | rows.count_within(chosen["time"]) if named.get("order") else chosen


def holds_times(cells: pd.Series) -> bool:
    return _mostly(cells, DATE) or _mostly(cells, COMPACT_DATE) or _mostly(cells, UNIX_TIME)


def _mostly(cells: pd.Series, pattern: str) -> bool:
    return bool(cells[cells != ""].str.fullmatch(pattern).mean() > 0.8)


class _Rows:
    """A table's first rows, as evidence."""

    def __init__(self, table: Table, places: Places, named: Columns) -> None:
        self.table, self.sample, self.places, self.named = table, table.sample, places, named
        self.free = [at for at in range(len(table.header)) if at not in places.values()]
        owners = [self.sample[places[key]] for key in ("account", "sequence") if key in places]
        self.owner = owners or [pd.Series(0, self.sample.index)]

    def time(self) -> Places:
        """The `time`, with any columns that hold other parts of it."""
        usual, named = self.places.get("time"), self.named
        if named.get("time") == "" or self.sample.empty:
            return {}
        if named.get("day") or named.get("year"):
            return {} if usual is None else {"time": usual}
        others = [at for at in self.free if self._dated(at) and not self._is_property(at)]
        if usual is None:
            return self._completed(self._one_of(others), others) or self._from_parts()
        if not self._dated(usual):
            return self._not_a_date(usual, others)
        if "time" in named:
            return {"time": usual}
        vague = not {"ts", "timestamp", "time"} & set(self._words(usual))
        if vague and self._misleads(usual, others):
            found = self._one_of(others) or self._doubt(
                usual, "is the same for all of an item's rows"
            )
            return self._completed(found, others)
        return self._completed({"time": usual}, others)

    def _completed(self, found: Places, others: list[int]) -> Places:
        """For a column of whole days, the time of day too, if another column has it."""
        if not found or self._has_clock(day := found["time"]):
            return found
        finer = [at for at in others if self._has_clock(at) and self._same_days(at, day)]
        clocks = [at for at in self.free if self._is_clock(at) and "day" not in self.named]
        if len(finer) == 1:
            return {"time": finer[0]}
        if len(clocks) == 1:
            return {"time": clocks[0], "day": day}
        return found | self._numbered("hour", "minute", "second")

    def _from_parts(self) -> Places:
        """A year, a month and a day, each in a column of its own."""
        parts = self._numbered("year", "month", "day", "hour", "minute", "second")
        if "day" not in parts or self._is_property(parts["day"]):
            return {}
        return {"time": parts.pop("day")} | parts

    def _numbered(self, *names: str) -> Places:
        """The columns of numbers with these names, up to the first that is missing."""
        found, free = {}, {plain(self.table.header[at]): at for at in self.free}
        for name in names:
            if name in self.named or name not in free or as_floats(self.sample[free[name]]).hasnans:
                break
            found[name] = free[name]
        return found

    def count(self) -> Places:
        """The `order`, for a table without times."""
        usual, table = self.places.get("order"), self.table
        rows = (table.naming(order=None), "to leave it out")
        if usual is not None:
            slot = "order" not in self.named and plain(table.header[usual]) == "position"
            if slot and self._has_ties(usual) and not self._rises(usual):
                raise question(
                    f"{table}: {table.label(usual)} repeats within an account, as a slot on a page "
                    "would",
                    (table.naming(order=usual), "if it gives the events' order"),
                    rows,
                )
            return {"order": usual}
        if not {"order", "time", "age"} & set(self.named) and "rating" not in self.places:
            for at in (at for at in self.free if "ago" in self._words(at)):
                return {"age": at}
            for at in filter(self._may_count, self.free):
                raise question(
                    f"{table} has no times, and its rows are not in the order of {table.label(at)}",
                    (table.naming(order=at), "to order the events by that"),
                    (rows[0], "to keep the order of the rows"),
                )
        return {}

    def count_within(self, time: int) -> Places:
        """The `order` that the user named, which orders the events of one time."""
        table, count = self.table, self.places["order"]
        if "time" not in self.named and "day" not in self.named and len(self.sample) >= EVIDENCE:
            joined = any(self._dated(at) for at in self.free) and not self._dated(time)
            if not joined and not self._has_ties(time) and self._disagree(time, count):
                raise question(
                    f"{table}: {table.label(count)} and {table.label(time)} give different orders",
                    (table.naming(time=None), f"to go by {table.label(count)} alone"),
                    (table.naming(time=time), "to go by the times"),
                )
        return {"order": count}

    def _one_of(self, found: list[int]) -> Places:
        """For columns that hold times under no usual name."""
        table = self.table
        sure = [at for at in found if _mostly(self.sample[at], DATE) or self._named_as_time(at)]
        if len(sure) == 1 or not found:
            return {"time": sure[0]} if sure else {}
        answers = [(table.naming(time=at), "to order the events by it") for at in sure or found]
        raise question(
            f"{table}: {' and '.join(map(table.label, sure or found))} may hold the events' times",
            *answers,
            (table.naming(time=None), "to use no times"),
        )

    def _not_a_date(self, usual: int, others: list[int]) -> Places:
        """The column with the usual name holds a clock, a duration or a plain count."""
        table, cells = self.table, self.sample[usual]
        days = [at for at in [*others, *self.free] if self._dated(at) and not self._has_clock(at)]
        days = [at for at in days if at in others or plain(table.header[at]) in ("date", "day")]
        if days and "day" not in self.named and self._is_clock(usual):
            return {"time": usual, "day": days[0]}
        if "time" in self.named:
            return {"time": usual}
        numbered = [at for at in self.free if plain(table.header[at]) in ("date", "day")]
        if found := others or days or [at for at in numbered if self._is_clock(usual)]:
            within = table.naming(time=found[0], order=usual), "if it orders the events of a date"
            if _mostly(cells, CLOCK) and (as_floats(cells.str.partition(":")[0]) < 24).all():
                within = table.naming(day=found[0], time=usual), "if it is the time of day"
            raise question(
                f"{table}: {table.label(found[0])} holds dates, and it is not clear what "
                f"{table.label(usual)} holds",
                (table.naming(time=found[0]), "to go by the dates alone"),
                *[within] * (not self._has_clock(found[0])),
                *[(table.naming(time=usual), "if it is the whole time")]
                * (not as_floats(cells).hasnans),
            )
        small = as_floats(cells).max() < 1e8 and not as_floats(cells).between(2e4, 8e4).all()
        if plain(table.header[usual]) == "time" and small and not self._rises(usual):
            return self._doubt(usual, "holds small numbers in no order, as a duration would")
        return {"time": usual}

    def _doubt(self, at: int, why: str) -> Places:
        raise question(
            f"{self.table}: {self.table.label(at)} {why}",
            (self.table.naming(time=at), "if it is when each event happened"),
            (self.table.naming(time=None), "to leave it out"),
        )

    def _words(self, at: int) -> list[str]:
        return words(self.table.header[at].partition(":")[0])

    def _named_as_time(self, at: int) -> bool:
        label = plain(self.table.header[at])
        return bool(TIME_WORDS & set(self._words(at))) or label.endswith(("time", "date", "stamp"))

    def _dated(self, at: int) -> bool:
        cells = self.sample[at]
        if self._named_as_time(at) and plain(self.table.header[at]) != "time":
            serial = as_floats(cells[cells != ""].str.replace(",", "."))  # A spreadsheet's days.
            if (len(serial) and serial.between(2e4, 8e4).all()) or _mostly(cells, YEAR_LAST):
                return True
        return holds_times(cells) and (self._named_as_time(at) or self._words(at)[-1:] != ["id"])

    def _has_clock(self, at: int) -> bool:
        cells = self.sample[at]
        if _mostly(cells, UNIX_TIME):
            return (as_floats(cells) % 3600).nunique() > 1
        return bool(
            (cells.str.contains(r"\d:\d\d|^\d{12}") & ~cells.str.contains("00:00:00")).any()
        )

    def _is_clock(self, at: int) -> bool:
        """A duration may be spelt as a clock is. It starts near zero, but never fills the day."""
        cells, names = self.sample[at], set(self._words(at))
        if DURATION_WORDS & names:
            return False
        if _mostly(cells, CLOCK):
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

    def _same_days(self, at: int, day: int) -> bool:
        """Whether it tells the same days apart, give or take a zone."""
        cells = self.sample[at]
        own = as_floats(cells.str[:10]) // 86_400 if _mostly(cells, UNIX_TIME) else cells.str[:10]
        return bool(own.groupby(self.sample[day]).nunique().max() <= 2)

    def _misleads(self, at: int, others: list[int]) -> bool:
        return self._same_within(at, "item") or (bool(others) and self._same_within(at, "account"))

    def _is_property(self, at: int) -> bool:
        """Of the item or the account, as a day of release or of signing up is."""
        by_name = any(word.startswith(PROPERTY_WORDS) for word in self._words(at))
        return by_name or self._same_within(at, "item") or self._same_within(at, "account")

    def _same_within(self, at: int, meaning: str) -> bool:
        if meaning not in self.places or self.sample[at].nunique() < 3:
            return False
        key = self.places[meaning]
        repeats = self.sample.duplicated(key).sum()
        return bool(repeats >= EVIDENCE and self.sample.duplicated([key, at]).sum() == repeats)

    def _may_count(self, at: int) -> bool:
        names = set(self._words(at))
        counts = (COUNT_WORDS | TIME_WORDS) & names and not DURATION_WORDS & names
        numeric = as_floats(self.sample[at]).notna().all()
        if not numeric or self._is_property(at) or self._rises(at):
            return False
        falls = (as_floats(self.sample[at]).groupby(self.owner).diff().dropna() < 0).all()
        return bool(counts or falls)

    def _has_ties(self, at: int) -> bool:
        return bool(pd.concat([*self.owner, self.sample[at]], axis=1).duplicated().any())

    def _rises(self, at: int) -> bool:
        steps = as_floats(self.sample[at]).groupby(self.owner).diff().dropna()
        return len(steps) < EVIDENCE or bool((steps >= 0).all())

    def _disagree(self, time: int, count: int) -> bool:
        clock = as_floats(self.sample[time])
        if clock.isna().any():
            clock = pd.to_datetime(self.sample[time], format="mixed", errors="coerce", utc=True)
        counted = as_floats(self.sample[count]).loc[clock.sort_values().index]
        return bool((counted.groupby(self.owner).diff() < 0).any())
