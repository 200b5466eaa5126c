"""Ratings, times, orders and splits, from a table's cells."""

import re
import warnings

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.tseries.api import guess_datetime_format

from harness.data.table_file import TableFile
from harness.errors import UserError

LAST_SECOND = 1e11
"""As seconds, this is the year 5138; as milliseconds, 1973."""
SPREADSHEET_DAY_OF_1970 = 25_569
PART_NAMES = {
    **dict.fromkeys(["train", "training"], "train"),
    **dict.fromkeys(["valid", "validation", "val", "dev"], "valid"),
    "test": "test",
}


def ratings(table: TableFile) -> pd.Series:
    numbers = _numbers(table.columns["rating"])
    table.refuse(~(numbers.abs() < 1e30), "rating", "is not a number")
    return numbers.astype(np.float32)


def orders(table: TableFile) -> pd.Series:
    numbers = _numbers(table.columns["order"])
    table.refuse(~np.isfinite(numbers), "order", "is not a number")
    return numbers


def splits(table: TableFile) -> pd.Series:
    parts = table.columns["split"].str.lower().map(PART_NAMES)
    table.refuse(parts.isna(), "split", "is not train, valid or test")
    return parts


def needs_day(table: TableFile) -> bool:
    """Whether the time is only a clock's, with the date in another column."""
    cells = table.columns
    return {"day", "time"} <= set(cells) and bool(re.match(r"\d\d?:", str(cells["time"].iloc[0])))


def times(table: TableFile) -> pd.Series:
    """Unix seconds. A date without a zone is taken as UTC."""
    cells = table.columns["time"]
    table.refuse(cells.isna() | (cells == ""), "time", "is empty")
    if cells.dtype.kind == "M":
        return _seconds(pd.to_datetime(cells, utc=True))
    if needs_day(table):
        table.refuse(table.columns["day"] == "", "day", "is empty")
        return _dates(table, table.columns["day"] + " " + cells)
    if _numbers(cells.head(1)).isna().all():
        return _dates(table, cells)

    numbers = _numbers(cells)
    table.refuse(~(numbers.abs() < 1e20), "time", "is not a number, as the first row's is")
    if pd.api.types.is_string_dtype(cells):
        rounded = cells.str.fullmatch(r"\d[.,]\d{1,5}[eE]\+?\d+")
        if rounded.any() and not cells.str.contains(r"[.,]\d{6,}[eE]").any():
            table.refuse(rounded, "time", "has been rounded, as spreadsheets do to long numbers")
    if numbers.between(20_000, 80_000).all():  # As seconds, all would be on 1 January 1970.
        return (numbers - SPREADSHEET_DAY_OF_1970) * 86400
    for scale, form in (1, "%Y%m%d"), (1e6, "%Y%m%d%H%M%S"):
        if numbers.between(1900e4 * scale, 2100e4 * scale).all():
            digits = numbers.astype(np.int64).astype(str)
            dates = pd.to_datetime(digits, format=form, errors="coerce", utc=True)
            if dates.notna().mean() > 0.5:
                table.refuse(dates.isna(), "time", "is not a date like the others")
                return _seconds(dates)
    while (finer := numbers >= LAST_SECOND).any():  # Milli-, micro- or nanoseconds.
        numbers = numbers.mask(finer, numbers / 1000)
    return numbers


def _dates(table: TableFile, text: pd.Series) -> pd.Series:
    first = text.iloc[0]
    if first[:4].isdigit():
        text = text.str.replace(r"^(\d{4})[/.](\d+)[/.]", r"\1-\2-", regex=True)
        formats = {"ISO8601"}
    else:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            guesses = [guess_datetime_format(first, dayfirst=day) for day in (False, True)]
        formats = set(filter(None, guesses)) or _short_year_formats(first)
    readings = [_parsed(text, form) for form in sorted(formats)]
    best = min(readings, key=lambda dates: dates.isna().sum())
    table.refuse(best.isna(), "time", "is not a date like the others, such as 2024-12-31 18:30")
    for other in readings:
        if other.notna().all() and (differs := other != best).any():
            raise UserError(
                f"{table.path}, {table.unit} {differs.idxmax()}: {text[differs].iloc[0]!r} could "
                "have the day or the month first. Save the dates as YYYY-MM-DD."
            )
    return _seconds(best)


def _short_year_formats(first: str) -> set[str]:
    """For 31/12/24 18:30, a spreadsheet's default, which pandas does not guess."""
    if not (found := re.fullmatch(r"\d\d?([/.-])\d\d?\1\d\d( \d+:\d+(:\d+)?)?", first)):
        return {"ISO8601"}
    clock = " %H:%M" * bool(found[2]) + ":%S" * bool(found[3])
    return {found[1].join([*pair, "%y"]) + clock for pair in (("%d", "%m"), ("%m", "%d"))}


def _parsed(text: pd.Series, form: str) -> pd.Series:
    return pd.to_datetime(text, format=form, errors="coerce", utc=True)


def _seconds(dates: pd.Series) -> pd.Series:
    return (dates - pd.Timestamp(0, tz="UTC")).dt.total_seconds()


def _numbers(cells: pd.Series) -> pd.Series:
    if cells.dtype.kind in "iuf":
        return cells.astype(np.float64)
    text = cells.astype(str).str.replace(",", ".")
    try:
        return pd.Series(pa.array(text).cast(pa.float64()).to_numpy(), text.index)
    except pa.ArrowInvalid:  # Ten times slower, but it shows which cells are at fault.
        return pd.to_numeric(text, errors="coerce").astype(np.float64)


READERS = {"rating": ratings, "time": times, "order": orders, "split": splits}
