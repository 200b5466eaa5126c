"""Which rows are events: a log may list several kinds of action, or items that were not chosen."""

import pandas as pd

from harness.data.columns import Columns, Places, plain
from harness.data.hints import Hints
from harness.data.readers.table import Cells, Table
from harness.errors import UserError, question, unknown
from harness.options import typed

KIND_NAMES = [
    "event",
    "eventtype",
    "eventname",
    "action",
    "actiontype",
    "behavior",
    "behaviour",
    "behaviortype",
    "behaviourtype",
    "interactiontype",
    "activity",
    "activitytype",
    "btag",
]
ACTIONS = (
    "(?i).*(view|click|cart|basket|buy|purchase|order|transaction|checkout|impression|fav|like"
    "|wish|play|skip|share|^pv$).*"
)
LABEL_NAMES = ("label", "click", "clicked", "clk", "target", "relevant")
OUTCOME_NAMES = (
    "purchased",
    "bought",
    "converted",
    "liked",
    "purchase",
    "watched",
    "played",
    "positive",
    "y",
)
YES = ("1", "1.0", "1,0", "true", "yes")
NO = ("0", "0.0", "0,0", "-1", "-1.0", "false", "no")
MAX_KINDS = 30


def find_columns(table: Table, places: Places, named: Columns) -> Places:
    """The `kind` and the `label`, among the columns that have no meaning yet."""
    found: Places = {}
    outcomes = []
    for place in (at for at in range(len(table.header)) if at not in places.values()):
        name, cells = plain(table.header[place]).removeprefix("is"), table.sample[place].str.lower()
        values = pd.Series(cells[cells != ""].unique())
        if not 0 < len(values) <= MAX_KINDS:
            continue
        if values.isin(YES + NO).all() and name in LABEL_NAMES:
            found.setdefault("label", place)
        elif values.isin(YES + NO).all() and name in OUTCOME_NAMES:
            outcomes.append(place)
        elif (
            name in KIND_NAMES
            or _splits_repeats(table, places, place)
            or (values.str.len().max() < 25 and values.str.fullmatch(ACTIONS).mean() > 0.5)
        ):
            found.setdefault("kind", place)
    if outcomes and not {"label", "rating"} & {*found, *named, *places}:
        raise question(
            f"{table}: {table.label(outcomes[0])} is yes or no, so not every row may be an event",
            (table.naming(label=outcomes[0]), "to count only the rows with a yes"),
            (table.naming(label=None), "to count all"),
        )
    return {meaning: place for meaning, place in found.items() if meaning not in named}


def _splits_repeats(table: Table, places: Places, place: int) -> bool:
    """Whether accounts often have an item twice, and nearly always with another value here."""
    if not {"account", "item"} <= set(places) or table.sample[place].nunique() > 6:
        return False
    pairs = [table.sample[places[meaning]] for meaning in ("account", "item")]
    before = table.sample[place].groupby(pairs).shift().dropna()
    often = len(before) >= max(20, 0.1 * len(table.sample))
    return often and bool((before != table.sample[place][before.index]).mean() > 0.95)


class EventFilter:
    """Drops the rows that are no events, from one table after another."""

    def __init__(self, hints: Hints) -> None:
        self.wanted = [kind.lower() for kind in hints.events]
        self.drop_empty = hints.missing_ids == "drop"
        self.kinds: dict[str, int] = {}
        self.rows = self.unlabelled = self.empty = 0

    def apply(self, cells: Cells) -> Cells:
        rows = cells.columns
        self.rows += len(rows)
        if self.drop_empty:
            empty = (rows[[name for name in ("account", "item") if name in rows]] == "").any(axis=1)
            rows, self.empty = rows[~empty], self.empty + int(empty.sum())
        if "label" in rows:
            label = rows["label"].str.lower()
            Cells(cells.table, cells.places, rows).refuse(
                ~label.isin(YES + NO), "label", "is neither 0 nor 1"
            )
            self.unlabelled += int(label.isin(NO).sum())
            rows = rows[label.isin(YES)]
        if "kind" in rows:
            kind = rows["kind"].str.lower().str.replace(r"^(\d+)\.0$", r"\1", regex=True)
            for name, count in kind.value_counts().items():
                self.kinds[str(name)] = self.kinds.get(str(name), 0) + count
            if self.wanted:
                rows = rows[kind.isin(self.wanted)]
            elif len(self.kinds) > 1:
                raise self._which(cells)
        elif self.wanted:
            raise UserError(
                f"{cells.table} has no column for the kind of event. Drop --events, or name it "
                "with --columns kind=NAME."
            )
        rows = rows.drop(columns=["label", "kind"], errors="ignore")
        return Cells(cells.table, cells.places, rows)

    def notes(self) -> list[str]:
        """Once every table has been through."""
        for kind in (kind for kind in self.wanted if kind not in self.kinds):
            raise unknown("kind of event in --events:", kind, list(self.kinds)[:MAX_KINDS])
        others = sum(count for kind, count in self.kinds.items() if kind not in self.wanted)
        dropped = {
            "their account or item is empty": self.empty,
            "their label says no": self.unlabelled,
            f"they are not {' or '.join(self.wanted)} events": others * bool(self.wanted),
        }
        return [
            f"{count:,} of {self.rows:,} rows are dropped: {why}."
            for why, count in dropped.items()
            if count
        ]

    def _which(self, cells: Cells) -> UserError:
        kinds = sorted(self.kinds, key=lambda kind: -self.kinds[kind])[:MAX_KINDS]
        counts = ", ".join(f"{self.kinds[kind]:,} {kind or 'empty'}" for kind in kinds)
        column = cells.table.label(cells.places["kind"])
        return question(
            f"{cells.table} has several kinds of event in its column {column} ({counts}), "
            "and one may give away the next",
            (
                typed("--events", next(filter(None, kinds[::-1]))),
                "to count that kind (list several with commas)",
            ),
            ("--columns kind=", "to count every row"),
        )
