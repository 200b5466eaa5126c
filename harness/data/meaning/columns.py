"""Which column is which, from the user's word, the usual names and the first rows."""

import pandas as pd

from harness.data.columns import NAMES, Columns, Places, by_name, plain
from harness.data.meaning import kinds, order
from harness.data.meaning.evidence import holds_times
from harness.data.meaning.values import as_floats
from harness.data.readers.table import Table
from harness.errors import UserError, question

LIST_NAMES = ("items", "itemids", "itemlist", "itemsequence", "itemseq", "history", "sequence")


class NoLogError(UserError):
    """The table does not say where its accounts and items are."""


def choose_columns(table: Table, named: Columns) -> Places:
    if table.fixed:
        return {key: at for key, at in table.fixed.items() if named.get(key) != ""}
    if table.headed and "".join(named.values()).isdigit():
        labels = dict(zip(map(str, range(1, len(table.header) + 1)), table.header, strict=True))
        if not set(named.values()) & set(table.header):
            named = {key: labels.get(number, number) for key, number in named.items()}
    for label in filter(None, named.values()):
        if plain(label) not in map(plain, table.header):
            raise NoLogError(f"{table} has no column {label!r}. {_has(table)}Correct --columns.")
    places = by_name(table.header, named)
    if not table.headed:
        places = _by_position(table, named) | places
    places = _with_lists(table, places, named)
    if not ({"item", "history"} & set(places) and ("account" in places or "account" in named)):
        raise _no_log(table)
    for meaning, place in places.items():
        chosen = list(table.header).count(named.get(meaning, "")) == 1 and meaning in named
        if list(map(plain, table.header)).count(plain(table.header[place])) > 1 and not chosen:
            raise UserError(f"{table} has two columns called {table.header[place]}. Remove one.")
    places = order.choose_order(table, places, named)
    places |= kinds.find_columns(table, places, named)
    return {meaning: places[meaning] for meaning in NAMES if meaning in places}


def describes_ids(table: Table) -> bool:
    """Whether it has a row for each item or account, as a list of titles has, and so is no log."""
    found = by_name(table.header, {})
    keys = [found[key] for key in ("account", "item", "domain") if key in found] or [0]
    return table.sample.empty or table.sample.duplicated(keys).mean() < 0.01


def mapping(table: Table, places: Places) -> str:
    """For the user to check."""
    if table.fixed:
        return "; ".join(table.remarks)
    pairs = ", ".join(f"{meaning} = {table.label(place)}" for meaning, place in places.items())
    unused = [table.label(at) for at in range(len(table.header)) if at not in places.values()]
    unused = list(filter(None, unused))[:12]
    return "; ".join([pairs, *[f"not used: {', '.join(unused)}"] * bool(unused), *table.remarks])


def _by_position(table: Table, named: Columns) -> Places:
    """Without a header: a user, an item, then any rating and time.

    In Amazon's files of 2018 the item comes first, which the ids' shapes show.
    """
    sample = table.sample
    if named.get("account") and named.get("item"):
        return {}
    if sample.empty or not 2 <= sample.shape[1] <= 4:
        raise _no_log(table)
    found: Places = {}
    for place in range(2, sample.shape[1]):
        if holds_times(sample[place]):
            found.setdefault("time", place)
        elif _holds_ratings(sample, place, sure=sample.shape[1] == 4):
            found.setdefault("rating", place)
    spoken_for = {int(number) - 1 for number in named.values() if number.isdigit()}
    if set(range(2, sample.shape[1])) - {*found.values(), *spoken_for}:
        raise _no_log(table)
    # In a list of pairs, only the rows' grouping tells the users from the items.
    runs = (sample[0] != sample[0].shift()).sum()
    if not found and not runs == sample[0].nunique() < len(sample):
        raise _no_log(table)
    item_first = (sample[0] + " " + sample[1]).str.fullmatch(r"\w{10} A[0-9A-Z]{10,}").mean() > 0.5
    found |= {"account": int(item_first), "item": 1 - int(item_first)}
    return {key: at for key, at in found.items() if key not in named and at not in spoken_for}


def _holds_ratings(sample: pd.DataFrame, place: int, sure: bool) -> bool:
    """Unless a time beside it makes that `sure`, it must not be a count, a domain or an order."""
    values = as_floats(sample[place].str.replace(",", ".")).dropna()
    if sure:
        return bool(values.between(0, 10).any())
    counts_up = len(values) > 20 and not sample.duplicated([0, place]).any()
    stars = values.max() == 5 or values.nunique() == 1
    return len(values) > 0 and bool(values.between(0.5, 5).all()) and stars and not counts_up


def _with_lists(table: Table, places: Places, named: Columns) -> Places:
    """A column whose cells are lists of items is each row's history."""
    if "history" in places or "history" in named:
        return places
    for place, label in enumerate(table.header):
        if plain(label) in LIST_NAMES or place == places.get("item"):
            cells = table.sample[place]
            if cells.str.fullmatch(r"\[.*\]|(\w*\d\w*[ ,;]+){2,}\w*\d\w*").mean() > 0.5:
                return {key: at for key, at in places.items() if at != place} | {"history": place}
    return places


def _no_log(table: Table) -> UserError:
    if table.headed or table.sample.shape[1] < 2:
        return NoLogError(
            f"{table} has no header that names a user and an item. {_has(table)}Name them with "
            "--columns account=NAME,item=NAME or, without a header, account=1,item=2."
        )
    first = ", ".join(cell[:30] for cell in table.sample.head(1).to_numpy().ravel()[:8])
    timed = [at for at in range(1, table.sample.shape[1]) if holds_times(table.sample[at])]
    item = next((at for at in range(1, table.sample.shape[1]) if at not in timed), 1)
    likely = {"account": 0, "item": item} | (
        {"time": timed[0]} if timed and item not in timed else {}
    )
    lines = ("--layout lines", "if a line is a user and then items")
    asked = question(
        f"{table} has no header that names a user and an item. Its first row is: {first}",
        (table.naming(**likely), "or whichever numbers are right, and so for a rating or domain"),
        *[lines] * (not timed),
    )
    return NoLogError(str(asked))


def _has(table: Table) -> str:
    first = table.header if table.headed else table.sample.head(1).to_numpy().ravel()
    return f"It has: {', '.join(label[:30] for label in first[:12])}. " if len(first) else ""
