"""Ids are text, but programs respell them: 1000 as 1000.0, or a long one as 9.78E+12."""

import re
from decimal import Decimal

import numpy as np
import pandas as pd

from harness.data.columns import plain
from harness.data.readers.table import Cells
from harness.errors import UserError, question

SCIENTIFIC = r"\d(\.\d+[eE]\+?|,\d+[eE]\+|[eE]\+)\d\d?"
PLACEHOLDER = (
    r"(?i)n/?a|#n/a|<na>|nan|null|none|nil|undefined|unknown|\(?not set\)?|missing|\\n"
    r"|guest|anon(ymous)?|-+|\?+|-1|-9+|0+|[0-]{36}"
)
FEW = 20
"""A placeholder with fewer rows than this is taken for an id."""


def read_ids(cells: Cells, column: str) -> pd.Series:
    """As categories, each in its plain spelling."""
    given = cells.columns[column]
    codes, found = pd.factorize(given)
    spelt = pd.Series(found, dtype=str)
    empty = pd.Series((spelt == "").to_numpy()[codes], given.index)
    cells.refuse(empty, column, "", *_ways_on(cells, column))
    if (rounded := _rounded(spelt)).any():
        line = given.index[int(rounded[codes].argmax())]
        raise UserError(
            f"{cells.at(line)}: the {column} {spelt[rounded].iloc[0]!r} was rounded, as a "
            "spreadsheet does to long numbers, and that merges different ids. Export the data "
            "again, with the ids as text."
        )
    numbers, names = pd.factorize(respelt(spelt), sort=True)
    return pd.Series(pd.Categorical.from_codes(numbers[codes], names), given.index)


def respelt(ids: pd.Series) -> pd.Series:
    """Whole numbers without decimals or marks, and accents composed. `007` is still not `7`."""
    if not ids.str.contains(r"[^\w-]|[^\x00-\x7f]").any():
        return ids
    ids = ids.str.normalize("NFC")
    if (scientific := ids.str.fullmatch(SCIENTIFIC)).any():
        ids = ids.mask(scientific, ids[scientific].map(_written_out))
    ids = ids.mask(ids.str.fullmatch("[0-9\uff10-\uff19]+"), ids.str.normalize("NFKC"))
    grouped = ids.str.fullmatch("[1-9]\\d{0,2}([., \xa0\u202f'\u2019]\\d{3})+")
    fractions = ids.str.fullmatch(r"\d+[.,]\d+") & ~grouped
    if grouped.any() and not fractions.any() and not ids.str.fullmatch(r"\d+[.,]000").all():
        return ids.mask(grouped, ids.str.replace(r"\D", "", regex=True))
    if ids.str.fullmatch(r"\d+[.,]\d*[1-9]\d*").any():  # Such as versions: 1.0 is a name.
        return ids
    return ids.str.replace(r"^(-?\d+)[.,]0+$", r"\1", regex=True)


def without_placeholders(
    events: pd.DataFrame, choice: str | None
) -> tuple[pd.DataFrame, list[str]]:
    """Rows whose account or item is a placeholder, such as `NA` or `guest`."""
    notes = []
    for column in (name for name in ("account", "item") if name in events and choice != "keep"):
        counts = events[column].value_counts()
        if not (missing := _placeholders(counts)):
            continue
        shown = " or ".join(map(repr, missing))
        share = f"{counts[missing].sum():,} of {len(events):,} rows"
        if choice is None:
            raise question(
                f"The {column} is {shown} in {share}, which looks like a placeholder",
                ("--missing-ids drop", "to drop those rows"),
                ("--missing-ids keep", f"if it is one real {column}"),
            )
        notes.append(f"{share} are dropped: their {column} is {shown}.")
        events = events[~events[column].isin(missing)]
    return events, notes


def _placeholders(counts: pd.Series) -> list[str]:
    """Ids that hold far more rows than any other: any id with most rows, or one like `NA`."""
    counts = counts.set_axis(counts.index.astype(str))
    like = counts.index.str.fullmatch(PLACEHOLDER)
    most = (counts > counts.sum() / 2) & (len(counts) > FEW)
    usual = counts[~like & ~most].max()
    # Numbering often starts at 0 with the most frequent item, so a number needs a wider lead.
    lead = np.where(counts.index.str.fullmatch(r"\d+"), 10, 2)
    return list(counts.index[((like & (counts > lead * usual)) | most) & (counts >= FEW)])


def _ways_on(cells: Cells, column: str) -> list[tuple[str, str]]:
    if column not in ("account", "item"):
        return []
    header = list(map(plain, cells.table.header))
    sessions = [at for at, name in enumerate(header) if name in ("sessionid", "session")]
    sessions = [at for at in sessions if column == "account" and at != cells.places[column]]
    return [
        ("--missing-ids drop", "to drop such rows"),
        *((cells.table.naming(account=at), "to take sessions for accounts") for at in sessions),
    ]


def _rounded(ids: pd.Series) -> np.ndarray:
    scientific = ids.str.fullmatch(SCIENTIFIC).to_numpy(bool, copy=True)
    scientific[scientific] = [not _is_exact(text) for text in ids[scientific]]
    # A spreadsheet keeps 15 digits, and writes zeros for the rest.
    long = ids.str.fullmatch(r"[1-9]\d{16,}(\.0+)?").to_numpy(bool)
    zeroed = ids.str.fullmatch(r"\d{15}0+(\.0+)?").to_numpy(bool) | ids.str.endswith(".0")
    return scientific | (long & (long.sum() >= 3 and bool(zeroed[long].all())))


def _is_exact(text: str) -> bool:
    """All its digits are there, or it is a short round number, as R writes 100000."""
    mantissa, exponent = re.split("[eE]", text)
    digits, power = sum(map(str.isdigit, mantissa)), int(exponent)
    return power < 15 and (digits > power or (digits <= 2 and power < 11))


def _written_out(text: str) -> str:
    return f"{Decimal(text.replace(',', '.')):f}"
