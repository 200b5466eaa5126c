"""Unix seconds from a table's cells, however the times are spelt. Without a zone they are UTC."""

import re
import warnings

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from harness.data.hints import Hints
from harness.data.meaning.values import numbers
from harness.data.readers.table import Cells
from harness.errors import question

LAST_SECOND = 1e11
"""As seconds, this is the year 5138; as milliseconds, 1973."""
SPREADSHEET_DAY_OF_1970 = 25_569
NUMBER = "[-+]?[\\d., \xa0\u202f'\u2019]*\\d([eE][-+]?\\d+)?"
DOTTED_DATE = r"\d{4}\.\d\d?\.\d\d?|\d\d?\. ?\d\d?\. ?\d\d(\d\d)?|\d\d \d\d?, \d{4}"
CLOCK = (
    r"(?P<hour>\d\d?):(?P<minute>[0-5]\d)(?::(?P<second>[0-6]\d(?:[.,]\d+)?))?"
    r"\s*(?:(?P<half>[ap])\.?m\.?)?"
)
MOMENT = (
    rf"(?i)^(?P<day>.*?)(?:(?:[\s,t_:]|\bat)*{CLOCK}\s*(?P<zone>[a-z]{{1,4}})?"
    r"\s*(?P<offset>[+-]\d\d?(?::?\d\d)?)?(?: utc| [a-z]{1,3}t)?"
    r"(?P<year> \d{4})?(?: \(.*\))?)?$"
)
# Hours from UTC, for the abbreviations that name only one zone.
ZONES = {"": 0, "z": 0, "utc": 0, "gmt": 0, "cet": 1, "cest": 2, "eet": 2, "eest": 3, "jst": 9}
ZONES |= {"est": -5, "edt": -4, "cdt": -5, "mst": -7, "mdt": -6, "pst": -8, "pdt": -7}
PARTS = {"year": 0, "month": 0, "hour": 3600, "minute": 60, "second": 1}
"""The columns that may stand beside `time`, and the seconds that each adds to its day."""
NOT_A_DATE = "is not a date like the others, such as 2024-12-31 18:30"


def times(cells: Cells, hints: Hints) -> pd.Series:
    given = cells.columns["time"]
    cells.refuse(given.isna() | (given == ""), "time", "is empty")
    if "day" in cells.columns:
        cells.refuse(cells.columns["day"] == "", "day", "is empty")
        return _moments(cells, "day", hints) + _clock(cells, hints)
    names = [name for name in PARTS if name in cells.columns]
    parts = {name: numbers(cells, name, hints) for name in names}
    for name, values in parts.items():
        cells.refuse(values.isna(), name, "is not a number")
    clock = sum(parts[name] * PARTS[name] for name in names)
    if "year" not in parts:
        return _moments(cells, "time", hints) + clock
    day = {"year": parts["year"], "month": parts.get("month"), "day": numbers(cells, "time", hints)}
    dates = pd.to_datetime(pd.DataFrame(day), errors="coerce", utc=True)
    cells.refuse(dates.isna(), "time", "is no day of that year and month")
    return _seconds(dates) + clock


def _moments(cells: Cells, column: str, hints: Hints) -> pd.Series:
    given = cells.columns[column]
    if given.dtype.kind == "M":
        return _seconds(pd.to_datetime(given, utc=True))
    first = str(given.iloc[0])
    if not re.fullmatch(NUMBER, first) or re.fullmatch(DOTTED_DATE, first):
        return _dates(cells, column, given, hints)

    values = numbers(cells, column, hints)
    cells.refuse(~(values.abs() < 1e20), column, "is not a number, as the first row's is")
    if pd.api.types.is_string_dtype(given):
        rounded = given.str.fullmatch(r"\d([.,]\d{1,5})?[eE]\+?\d+")
        if rounded.any() and rounded.mean() > 0.5:
            cells.refuse(rounded, column, "has been rounded, as spreadsheets do to long numbers")
    if values.between(20_000, 80_000).all():  # As seconds, all would be on 1 January 1970.
        return ((values - SPREADSHEET_DAY_OF_1970) * 86400).round(3)
    for scale, form in (1, "%Y%m%d"), (1e4, "%Y%m%d%H%M"), (1e6, "%Y%m%d%H%M%S"):
        if values.between(1900e4 * scale, 2100e4 * scale).all():
            dates = _parsed(values.astype(np.int64).astype(str), form)
            if dates.notna().mean() > 0.5:
                cells.refuse(dates.isna(), column, "is not a date like the others")
                return _seconds(dates)
    if values.between(101e4, 3113e4).all() and (values % 10_000).between(1950, 2100).all():
        digits = values.astype(np.int64).astype(str).str.zfill(8)  # Such as 31122024.
        spaced = digits.str.replace(r"(..)(..)(....)", r"\1/\2/\3", regex=True)
        return _dates(cells, column, spaced, hints)
    while (finer := values >= LAST_SECOND).any():  # Milli-, micro- or nanoseconds.
        values = values.mask(finer, values / 1000)
    return values


def _dates(cells: Cells, column: str, text: pd.Series, hints: Hints) -> pd.Series:
    if text.str.match(r"\d{4}-\d\d-\d\d").all() and not text.str.contains("[A-SU-Ya-z]").any():
        dates = _parsed(text, "ISO8601")  # Several times as fast as what follows.
        if dates.notna().all():
            return _seconds(dates)
    parts = _extract(text.str.replace("[\xa0\u202f]", " ", regex=True), MOMENT)
    codes, days = pd.factorize(parts["day"] + parts["year"])
    readings = {
        order: _seconds(dates).take(codes).set_axis(text.index)
        for order, dates in _read_days(pd.Series(days)).items()
    }
    readings = {hints.dates: readings[hints.dates]} if hints.dates else readings
    best, *others = sorted(readings.values(), key=lambda seconds: seconds.isna().sum())
    zone = parts["zone"].str.lower().map(ZONES)
    cells.refuse(best.isna() | _time_of_day(parts).isna(), column, NOT_A_DATE)
    cells.refuse(zone.isna(), column, "names a zone that is not known, where +01:00 would do")
    for other in others:
        if other.notna().all() and (differs := other != best).any():
            raise question(
                f"{cells.at(differs.idxmax())}: {text[differs].iloc[0]!r} could have the day or "
                "the month first",
                ("--dates day-first", "for 31/12"),
                ("--dates month-first", "for 12/31"),
            )
    offsets = {offset: _offset(offset) for offset in parts["offset"].unique()}
    return best + _time_of_day(parts) - 3600 * zone - parts["offset"].map(offsets)


def _read_days(days: pd.Series) -> dict[str | None, pd.Series]:
    """Distinct days, read both ways. The readings agree where the spelling leaves no doubt."""
    days = days.str.replace(r"(\d)(st|nd|rd|th)\b", r"\1", regex=True)
    if days.iloc[0][:4].isdigit():
        dates = _parsed(days.str.replace(r"^(\d{4})\D+(\d+)\D+(\d+)\D*$", r"\1-\2-\3", regex=True))
        return {"day-first": dates, "month-first": dates}
    if re.search("[A-Za-z]", days.iloc[0]):  # The month is named.
        named = days.where(days.str.contains(r"[A-Za-z]{3}") & (days.str.count(r"\d+") == 2))
        with warnings.catch_warnings(action="ignore"):
            dates = _parsed(named, "mixed")
        return {"day-first": dates, "month-first": dates}
    slashed = days.str.replace(r"[.,\s-]+", "/", regex=True)
    year = "%y" if re.fullmatch(r".*/\d\d", slashed.iloc[0]) else "%Y"
    first, last = (slashed.str.split("/").str[at].nunique() for at in (0, -1))
    if year == "%y" and last > max(12, 2 * first):  # The last field is the one that counts days.
        return dict.fromkeys(["day-first", "month-first"], _parsed(slashed, "%y/%m/%d"))
    forms = {"day-first": "%d/%m/", "month-first": "%m/%d/"}
    return {order: _parsed(slashed, form + year) for order, form in forms.items()}


def _clock(cells: Cells, hints: Hints) -> pd.Series:
    """Seconds into the day, from 18:30, 6:30:05 PM, 183005 or 1830."""
    given = cells.columns["time"]
    if given.dtype.kind in "iuf" or re.fullmatch(NUMBER, given.iloc[0]):
        digits = numbers(cells, "time", hints)
        digits = digits * 100 if digits.max() < 2400 else digits
        hour, minute, second = digits // 10_000, digits // 100 % 100, digits % 100
        seconds = (3600 * hour + 60 * minute + second).where(np.maximum(minute, second) < 60)
    else:
        seconds = _time_of_day(_extract(given, rf"(?i)^{CLOCK}\s*(?:z|utc|gmt)?$"))
    alone = (cells.table.naming(time=cells.places["day"]), "to use the dates alone")
    cells.refuse(~seconds.between(0, 86_400), "time", "is not a time of day", alone)
    return seconds


def _time_of_day(parts: pd.DataFrame) -> pd.Series:
    hour, minute, second = (
        parts[name].str.replace(",", ".").replace("", "0").astype(np.float64)
        for name in ("hour", "minute", "second")
    )
    half = parts["half"].str.lower()
    hour = hour.where((half == "") | (hour > 12), hour % 12 + 12 * (half == "p"))
    return (3600 * hour + 60 * minute + second).where(hour <= 24)


def _offset(text: str) -> int:
    """Seconds, from +01:00, -0530 or +2."""
    digits = text[1:].replace(":", "") or "0"
    hours, minutes = divmod(int(digits), 100) if len(digits) > 2 else (int(digits), 0)
    return (3600 * hours + 60 * minutes) * (-1 if text.startswith("-") else 1)


def _extract(text: pd.Series, pattern: str) -> pd.DataFrame:
    """The named groups, by Arrow's own engine: pandas would loop in Python."""
    groups = pc.extract_regex(pa.chunked_array([pa.array(text)]), pattern)
    return (
        pa.table(groups.flatten(), [f.name for f in groups.type]).to_pandas().set_axis(text.index)
    )


def _parsed(text: pd.Series, form: str = "ISO8601") -> pd.Series:
    return pd.to_datetime(text, format=form, errors="coerce", utc=True)


def _seconds(dates: pd.Series) -> pd.Series:
    return (dates - pd.Timestamp(0, tz="UTC")).dt.total_seconds()
