"""Ratings, orders and splits, from a table's cells."""

import numpy as np
import pandas as pd
import pyarrow as pa

from harness.data.hints import Hints
from harness.data.readers.table import Cells
from harness.errors import question

PART_NAMES = {
    **dict.fromkeys(["train", "training"], "train"),
    **dict.fromkeys(["valid", "validation", "val", "dev"], "valid"),
    **dict.fromkeys(["test", "testing"], "test"),
}
OTHER_MARK = {".": ",", ",": "."}


def ratings(cells: Cells, hints: Hints) -> pd.Series:
    values = numbers(cells, "rating", hints)
    cells.refuse(~(values.abs() < 1e30), "rating", "is not a number")
    return values.astype(np.float32)


def ages(cells: Cells, hints: Hints) -> pd.Series:
    """As an order: the oldest first."""
    values = numbers(cells, "age", hints)
    cells.refuse(~np.isfinite(values), "age", "is not a number")
    return -values


def orders(cells: Cells, hints: Hints) -> pd.Series:
    text = cells.columns["order"]
    if text.dtype.kind not in "iuf" and text.str.fullmatch(r"\d+(:\d\d){1,2}").all():  # A clock.
        return as_floats(text.str.replace(":", ""))
    values = numbers(cells, "order", hints)
    cells.refuse(~np.isfinite(values), "order", "is not a number")
    return values


def splits(cells: Cells, _: Hints) -> pd.Series:
    parts = cells.columns["split"].str.lower().map(PART_NAMES)
    cells.refuse(parts.isna(), "split", "is not train, valid or test")
    return parts.astype("category")


def numbers(cells: Cells, column: str, hints: Hints) -> pd.Series:
    """With a decimal point or comma, and with or without marks between the thousands."""
    text = cells.columns[column]
    if text.dtype.kind in "iuf":
        return text.astype(np.float64)
    if not (marked := text.str.contains("[^0-9]")).any():
        return as_floats(text)
    if text.str.contains(r"[^0-9.,-]").any():
        text = text.str.normalize("NFKC").str.replace("[ '\u2019](\\d{3})", r"\1", regex=True)
    mark = {"point": ".", "comma": ","}.get(hints.decimal or "")
    mark = mark or _decimal_mark(cells, column, pd.Series(text[marked].unique()), text[~marked])
    if (grouped := text.str.fullmatch(_grouped(OTHER_MARK[mark]))).any():
        text = text.mask(grouped, text.str.replace(OTHER_MARK[mark], "", regex=False))
    return as_floats(text.str.replace(",", ".", regex=False))


def as_floats(text: pd.Series) -> pd.Series:
    """NaN where a cell is no plain number."""
    try:
        return pd.Series(pa.array(text).cast(pa.float64()).to_numpy(), text.index)
    except pa.ArrowInvalid:  # Ten times slower, but it shows which cells are at fault.
        return pd.to_numeric(text, errors="coerce").astype(np.float64)


def _decimal_mark(cells: Cells, column: str, marked: pd.Series, bare: pd.Series) -> str:
    """Decided for the whole column. Alone, `1,000` could be one or a thousand."""
    for mark, other in OTHER_MARK.items():
        having = marked[marked.str.contains(mark, regex=False)]
        if having.empty or not having.str.fullmatch(_grouped(mark)).all():
            continue
        if (having.str.count(r"[.,]") > 1).any():
            return other
        # Whoever writes 990 without decimals does not write 1 as 1,000.
        padded = len(bare) > 0 and having.str.endswith("0").any()
        near = bare.str.len().max() == 3
        if padded and near:
            return other
        if padded or near:
            line = (cells.columns[column] == having.iloc[0]).idxmax()
            names = {".": "--decimal point", ",": "--decimal comma"}
            raise question(
                f"{cells.at(line)}: the {column} {having.iloc[0]!r} could be a whole number or a "
                "fraction",
                (names[other], "if the mark separates thousands"),
                (names[mark], "if decimals follow it"),
            )
        return mark
    return "," if marked.str.fullmatch(r"-?\d*,\d+").any() else _last_mark(marked)


def _last_mark(marked: pd.Series) -> str:
    return "," if marked.str.contains(r"\.\d{3},").any() else "."


def _grouped(mark: str) -> str:
    return rf"-?[1-9]\d{{0,2}}(\{mark}\d{{3}})+(\{OTHER_MARK[mark]}\d+)?"
