"""The usual names of a table's columns, and the names that `--columns` gives."""

import re
from collections.abc import Iterable, Mapping, Sequence

from harness.errors import UserError, unknown

# Compared without case, spaces or punctuation. Where a file has several, the first listed wins.
NAMES = {
    "account": "account accountid userid user uid reviewerid customerid customer visitorid visitor "
    "clientid householdid household profileid username usersid sessionid session",
    "item": "itemid item iid parentasin asin productid product movieid bookid businessid gmapid "
    "videoid trackid songid artistid articleid newsid animeid gameid appid recipeid venueid poiid "
    "isbn sku",
    "domain": "domain domainid category categoryid",
    "rating": "rating ratings overall stars score bookrating",
    "time": "timestamp unixreviewtime ts time datetime eventtime createdat date eventdate",
    **dict.fromkeys(["year", "month", "day", "hour", "minute", "second", "age"], ""),
    "order": "order position",
    "sequence": "sequenceid sequence",
    "split": "split",
    "member": "",
    "kind": "",
    "label": "",
    "history": "itemidlist",
}
RECBOLE_TYPE = re.compile(r":(token|float)(_seq)?$")

Columns = Mapping[str, str]
"""By meaning, the column that the user named; "" for none."""

Places = dict[str, int]
"""By meaning, the column's place in the header."""


def parse_columns(pairs: Iterable[str]) -> dict[str, str]:
    """From pairs such as `account=who`. A meaning may go by any of its usual names."""
    meanings = {name: key for key, names in NAMES.items() for name in [key, *names.split()]}
    columns = {}
    for pair in pairs:
        meaning, equals, label = pair.partition("=")
        if not equals:
            raise UserError(f"--columns {pair} is not MEANING=COLUMN, such as account=who.")
        if plain(meaning) not in meanings:
            raise unknown("meaning in --columns MEANING=COLUMN:", meaning, NAMES)
        columns[meanings[plain(meaning)]] = label.strip()
    if "" in (columns.get("account"), columns.get("item")):
        raise UserError("The account and the item are needed. Name their columns in --columns.")
    return columns


def by_name(header: Sequence[str], columns: Columns) -> Places:
    """The columns that the user named, where the header has them, and those with usual names."""
    names, found = list(map(plain, header)), {}
    for meaning, label in columns.items():
        if label and plain(label) in names:
            found[meaning] = header.index(label) if label in header else names.index(plain(label))
    for meaning, usual in NAMES.items():
        free = (names.index(name) for name in usual.split() if name in names)
        place = next((place for place in free if place not in found.values()), None)
        if meaning not in columns and place is not None:
            found[meaning] = place
    return found


def names_a_log(header: Sequence[str], columns: Columns) -> bool:
    """Whether a row names the accounts, unless none are needed, and their items."""
    found = by_name(header, columns)
    has_account = "account" in found or columns.get("account") == ""
    return has_account and ("item" in found or "history" in found)


def plain(label: str) -> str:
    return re.sub(r"[\W_]", "", RECBOLE_TYPE.sub("", label.strip()).casefold()) or label.strip()


def words(label: str) -> list[str]:
    """Such as ["watched", "at"] for `watchedAt` or `watched_at:float`."""
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", label)]
