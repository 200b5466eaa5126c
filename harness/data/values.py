"""Ratings and times, from the text of a table's cells."""

import warnings

import numpy as np
import pandas as pd
from pandas.tseries.api import guess_datetime_format

from harness.data.table_file import TableFile
from harness.errors import UserError

MILLISECONDS_FROM = 1e11
"""As seconds, this is the year 5138; as milliseconds, 1973."""
SPREADSHEET_DAY_OF_1970 = 25_569


def ratings(table: TableFile) -> pd.Series:
    numbers = _numbers(table.columns["rating"])
    table.refuse(~(numbers.abs() < 1e30), "rating", "is not a number")
    return numbers.astype(np.float32)


def times(table: TableFile) -> pd.Series:
    """Unix seconds. A date without a zone is taken as UTC."""
    text = table.columns["time"]
    table.refuse(text == "", "time", "is empty")
    if _numbers(text.head(1)).notna().all():
        numbers = _numbers(text)
        table.refuse(~np.isfinite(numbers), "time", "is not a number, as the first row's is")
        rounded = text.str.fullmatch(r"\d[.,]\d{1,6}[eE]\+?\d+")
        table.refuse(rounded, "time", "has been rounded, as spreadsheets do to long numbers")
        if "date" in table.labels["time"].lower() and numbers.between(20_000, 80_000).all():
            return (numbers - SPREADSHEET_DAY_OF_1970) * 86400
        return numbers.where(numbers < MILLISECONDS_FROM, numbers / 1000)

    if text.iloc[0][:4].isdigit():
        text, formats = (
            text.str.replace(r"^(\d{4})[/.](\d+)[/.]", r"\1-\2-", regex=True),
            {"ISO8601"},
        )
    else:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            guesses = [guess_datetime_format(text.iloc[0], dayfirst=day) for day in (False, True)]
        formats = set(filter(None, guesses)) or {"ISO8601"}
    readings = [pd.to_datetime(text, format=f, errors="coerce", utc=True) for f in sorted(formats)]
    best = min(readings, key=lambda dates: dates.isna().sum())
    table.refuse(best.isna(), "time", "is not a date like the others, such as 2024-12-31 18:30")
    for other in readings:
        if other.notna().all() and (differs := other != best).any():
            raise UserError(
                f"{table.path}, line {differs.idxmax()}: {text[differs].iloc[0]!r} could have the "
                "day or the month first. Save the dates as YYYY-MM-DD."
            )
    return (best - pd.Timestamp(0, tz="UTC")).dt.total_seconds()


def _numbers(text: pd.Series) -> pd.Series:
    return pd.to_numeric(text.str.replace(",", "."), errors="coerce").astype(np.float64)
