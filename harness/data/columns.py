"""What a table's columns mean: by their usual names, or as `--columns` says."""

import csv
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from harness.errors import UserError, unknown

# Compared without case, spaces or punctuation. Where a file has several, the first listed wins.
NAMES = {
    "account": "account accountid userid user uid reviewerid customerid customer",
    "item": "itemid item iid asin productid product movieid bookid",
    "domain": "domain domainid category categoryid",
    "rating": "rating ratings overall stars score",
    "time": "timestamp unixreviewtime ts time datetime eventtime createdat date",
    "day": "",
    "order": "order position",
    "sequence": "sequenceid sequence",
    "split": "split",
    "member": "",
}
RECBOLE_TYPE = re.compile(r":(token|float)(_seq)?$")

Columns = Mapping[str, str]
"""By meaning, the column that the user named; "" for none."""


class NoHeaderError(UserError):
    """No row or schema names an account and an item."""


def parse_columns(values: Iterable[str]) -> dict[str, str]:
    """From `account=who,item=what`. A meaning may go by any of its usual names."""
    meanings = {name: key for key, names in NAMES.items() for name in [key, *names.split()]}
    columns = {}
    for row in csv.reader(values, skipinitialspace=True):
        for pair in filter(None, row):
            meaning, equals, label = pair.partition("=")
            if not equals:
                raise UserError(f"--columns {pair} is not MEANING=COLUMN, such as account=who.")
            if _plain(meaning) not in meanings:
                raise unknown("meaning in --columns MEANING=COLUMN:", meaning, NAMES)
            columns[meanings[_plain(meaning)]] = label.strip()
    if "" in (columns.get("account"), columns.get("item")):
        raise UserError("The account and the item are needed. Name their columns in --columns.")
    return columns


def csv_cell(text: str) -> str:
    """As one value of a flag that takes several, separated by commas."""
    return '"' + text.replace('"', '""') + '"' if re.search('[,"]', text) else text


def match(path: Path, labels: Sequence[str], columns: Columns) -> dict[str, int] | None:
    """Each meaning's place in `labels`, if they hold an account, an item and all of `columns`."""
    plain, found = list(map(_plain, labels)), {}
    for meaning, label in columns.items():
        if label and _plain(label) not in plain:
            return None
        if label:
            found[meaning] = labels.index(label) if label in labels else plain.index(_plain(label))
    for meaning, names in NAMES.items():
        free = (plain.index(name) for name in names.split() if name in plain)
        place = next((place for place in free if place not in found.values()), None)
        if meaning not in columns and place is not None:
            found[meaning] = place
    if "item" not in found or ("account" not in found and columns.get("account") != ""):
        return None
    if "time" in found and plain[found["time"]] == "time" and "date" in plain:
        found.setdefault("day", plain.index("date"))
    for meaning, place in found.items():
        chosen = labels.count(columns.get(meaning, "")) == 1 and meaning in columns
        if plain.count(plain[place]) > 1 and not chosen:
            raise UserError(f"{path} has two columns called {labels[place]}. Remove one.")
    return {meaning: found[meaning] for meaning in NAMES if meaning in found}


def no_match(path: Path, labels: Sequence[str], columns: Columns) -> UserError:
    has = f"It has: {', '.join(label[:30] for label in labels[:12])}. " if labels else ""
    for label in filter(None, columns.values()):
        if _plain(label) not in map(_plain, labels):
            return UserError(f"{path} has no column {label!r}. {has}Correct --columns.")
    return NoHeaderError(
        f"{path} has no header that names a user and an item. {has}Name them with "
        "--columns account=NAME,item=NAME or, without a header, account=1,item=2."
    )


def _plain(label: str) -> str:
    return re.sub(r"[\W_]", "", RECBOLE_TYPE.sub("", label.strip()).casefold()) or label.strip()
