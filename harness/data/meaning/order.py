"""What orders a table's events: a time, a date with a clock, a count, or only the rows.

A name does not settle it. `time` may be a duration, `position` a slot on a page and `date` the
day of a film's release, while the real times may stand under any name.
"""

from harness.data.columns import Columns, Places, plain
from harness.data.meaning.evidence import CLOCK, DATE, EVIDENCE, Evidence, mostly
from harness.data.meaning.values import as_floats
from harness.data.readers.table import Table
from harness.errors import question


def choose_order(table: Table, places: Places, named: Columns) -> Places:
    """`places` holds the columns that were found by name; its `time` and `order` may change."""
    rows = _Decision(table, places, named)
    chosen = {key: at for key, at in places.items() if key not in ("time", "order")}
    chosen |= rows.time()
    if "time" not in chosen:
        return chosen | rows.count()
    return chosen | rows.count_within(chosen["time"]) if named.get("order") else chosen


class _Decision(Evidence):
    def time(self) -> Places:
        """The `time`, with any columns that hold other parts of it."""
        usual, named = self.places.get("time"), self.named
        if named.get("time") == "" or self.sample.empty:
            return {}
        if named.get("day") or named.get("year"):
            return {} if usual is None else {"time": usual}
        others = [at for at in self.free if self.dated(at) and not self.is_property(at)]
        if usual is None:
            return self._completed(self._one_of(others), others) or self._from_parts()
        if not self.dated(usual):
            return self._not_a_date(usual, others)
        if "time" in named:
            return {"time": usual}
        vague = not {"ts", "timestamp", "time"} & set(self.name_words(usual))
        if vague and self.misleads(usual, others):
            found = self._one_of(others) or self._doubt(
                usual, "is the same for all of an item's rows"
            )
            return self._completed(found, others)
        return self._completed({"time": usual}, others)

    def _completed(self, found: Places, others: list[int]) -> Places:
        """For a column of whole days, the time of day too, if another column has it."""
        if not found or self.has_clock(day := found["time"]):
            return found
        finer = [at for at in others if self.has_clock(at) and self.same_days(at, day)]
        clocks = [at for at in self.free if self.is_clock(at) and "day" not in self.named]
        if len(finer) == 1:
            return {"time": finer[0]}
        if len(clocks) == 1:
            return {"time": clocks[0], "day": day}
        return found | self._numbered("hour", "minute", "second")

    def _from_parts(self) -> Places:
        """A year, a month and a day, each in a column of its own."""
        parts = self._numbered("year", "month", "day", "hour", "minute", "second")
        if "day" not in parts or self.is_property(parts["day"]):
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
            if slot and self.has_ties(usual) and not self.rises(usual):
                raise question(
                    f"{table}: {table.label(usual)} repeats within an account, as a slot on a page "
                    "would",
                    (table.naming(order=usual), "if it gives the events' order"),
                    rows,
                )
            return {"order": usual}
        if not {"order", "time", "age"} & set(self.named) and "rating" not in self.places:
            for at in (at for at in self.free if "ago" in self.name_words(at)):
                return {"age": at}
            for at in filter(self.may_count, self.free):
                raise question(
                    f"{table} has no times, and its rows are not in the order of {table.label(at)}",
                    (table.naming(order=at), "to order the events by that"),
                    (rows[0], "to keep the order of the rows"),
                )
        return {}

    def count_within(self, time: int) -> Places:
        """The `order` that the user named, which orders the events of one time."""
        table, count = self.table, self.places["order"]
        told = {"time", "day"} & set(self.named) or len(self.sample) < EVIDENCE
        if not told and not self.has_ties(time) and self.disagree(time, count):
            raise question(
                f"{table}: {table.label(count)} and {table.label(time)} give different orders",
                (table.naming(time=None), f"to go by {table.label(count)} alone"),
                (table.naming(time=time), "to go by the times"),
            )
        return {"order": count}

    def _one_of(self, found: list[int]) -> Places:
        """For columns that hold times under no usual name."""
        table = self.table
        sure = [at for at in found if mostly(self.sample[at], DATE) or self.named_as_time(at)]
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
        days = [at for at in [*others, *self.free] if self.dated(at) and not self.has_clock(at)]
        days = [at for at in days if at in others or plain(table.header[at]) in ("date", "day")]
        if days and "day" not in self.named and self.is_clock(usual):
            return {"time": usual, "day": days[0]}
        if "time" in self.named:
            return {"time": usual}
        numbered = [at for at in self.free if plain(table.header[at]) in ("date", "day")]
        if found := others or days or [at for at in numbered if self.is_clock(usual)]:
            within = table.naming(time=found[0], order=usual), "if it orders the events of a date"
            if mostly(cells, CLOCK) and (as_floats(cells.str.partition(":")[0]) < 24).all():
                within = table.naming(day=found[0], time=usual), "if it is the time of day"
            raise question(
                f"{table}: {table.label(found[0])} holds dates, and it is not clear what "
                f"{table.label(usual)} holds",
                (table.naming(time=found[0]), "to go by the dates alone"),
                *[within] * (not self.has_clock(found[0])),
                *[(table.naming(time=usual), "if it is the whole time")]
                * (not as_floats(cells).hasnans),
            )
        small = as_floats(cells).max() < 1e8 and not as_floats(cells).between(2e4, 8e4).all()
        if plain(table.header[usual]) == "time" and small and not self.rises(usual):
            return self._doubt(usual, "holds small numbers in no order, as a duration would")
        return {"time": usual}

    def _doubt(self, at: int, why: str) -> Places:
        raise question(
            f"{self.table}: {self.table.label(at)} {why}",
            (self.table.naming(time=at), "if it is when each event happened"),
            (self.table.naming(time=None), "to leave it out"),
        )
