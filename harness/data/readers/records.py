"""Parquet and JSON Lines: tables that name their own columns."""

import json
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from harness.data.columns import Places
from harness.data.readers.files import (
    UNPACKERS,
    OnBytes,
    check_rows,
    damaged,
    encoding_of,
    opened,
    text_lines,
)
from harness.data.readers.table import SAMPLE_ROWS, Table
from harness.errors import UserError

BLOCK_LINES = 20_000
# Numbers stay as they were written, so that a long id is not rounded.
DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: "")


def parquet_table(path: Path, on_bytes: OnBytes | None) -> Table:
    with _parquet(path) as file:
        header = file.schema_arrow.names
        first = next(file.iter_batches(SAMPLE_ROWS), file.schema_arrow.empty_table())
    columns = {place: _sampled(column) for place, column in enumerate(first.columns)}
    read = partial(_read_parquet, path, header, on_bytes)
    return Table(path, header, pd.DataFrame(columns), read, unit="row")


@contextmanager
def _parquet(path: Path) -> Iterator[pq.ParquetFile]:
    with opened(path) as (content, _):
        try:
            packed = path.suffix.lower() in UNPACKERS
            file = pq.ParquetFile(pa.BufferReader(content.read()) if packed else content)
            check_rows(path, file.metadata.num_rows)
            yield file
        except pa.ArrowInvalid as error:
            raise damaged(path, error) from None


def _read_parquet(
    path: Path, header: list[str], on_bytes: OnBytes | None, places: Places
) -> pd.DataFrame:
    batches, size = [], path.stat().st_size
    with _parquet(path) as file:
        for batch in file.iter_batches(1 << 20, columns=list({header[p] for p in places.values()})):
            batches.append(batch)
            if on_bytes:
                done = size * sum(map(len, batches)) // file.metadata.num_rows
                on_bytes(f"Reading {path.name}", done, size)
        table = pa.Table.from_batches(batches) if batches else file.schema_arrow.empty_table()
    cells = pd.DataFrame({key: _values(path, key, table[header[at]]) for key, at in places.items()})
    return cells.set_axis(cells.index + 1)


def _values(path: Path, meaning: str, column: pa.ChunkedArray) -> pd.Series:
    kind = column.type
    number = pa.types.is_integer(kind) or pa.types.is_floating(kind)
    if meaning in ("time", "rating", "order") and (number or pa.types.is_timestamp(kind)):
        return column.to_pandas()
    try:
        if pa.types.is_floating(kind):  # As pandas stores whole-number ids once one is missing.
            exact = 2 ** (53 if pa.types.is_float64(kind) else 24)
            if (pc.max(pc.abs(column)).as_py() or 0) > exact:
                raise UserError(
                    f"{path}: the {meaning} ids are stored as floats, which has rounded them. "
                    "Export them again as text."
                )
            column = pa.array(column.to_numpy(), from_pandas=True).cast(pa.int64())
        return _as_text(column, lists=meaning == "history")
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
        raise _not_text(str(path), meaning) from None


def _as_text(column: Any, lists: bool) -> pd.Series:
    if lists and (pa.types.is_list(column.type) or pa.types.is_large_list(column.type)):
        column = pc.binary_join(column.cast(pa.list_(pa.string())), " ")
    return column.cast(pa.large_string()).fill_null("").to_pandas().str.strip()


def _sampled(column: pa.Array) -> pd.Series:
    try:
        if pa.types.is_floating(column.type):  # Arrow would write a Unix time as 1.6e+9.
            return column.to_pandas().astype(str).fillna("")
        return _as_text(column, lists=True)
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
        return pd.Series([""] * len(column), dtype=str)


def json_table(path: Path, on_bytes: OnBytes | None) -> Table:
    """The columns are the keys of the first `BLOCK_LINES` lines."""
    with closing(json_lines(path)) as records:
        rows = [row for _, row in islice(records, BLOCK_LINES)]
    if not rows:
        raise UserError(f"{path} is empty. Check the file.")
    header = list(dict.fromkeys(key for row in rows for key in row))
    cells = [[_shown(row.get(key)) for key in header[:200]] for row in rows[:SAMPLE_ROWS]]
    read = partial(_read_json, path, header, on_bytes)
    return Table(path, header[:200], pd.DataFrame(cells, dtype=str), read)


def json_lines(path: Path, on_bytes: OnBytes | None = None) -> Generator[tuple[int, dict]]:
    """Each line that is not empty, with its number. Numbers come as text."""
    for number, line in enumerate(text_lines(path, encoding_of(path), on_bytes), start=1):
        if not line.isspace():
            yield number, _record(path, number, line)


def _read_json(
    path: Path, header: list[str], on_bytes: OnBytes | None, places: Places
) -> pd.DataFrame:
    blocks, records = [], json_lines(path, on_bytes)
    while rows := dict(islice(records, BLOCK_LINES)):
        cells = {key: _texts(path, rows, key, header[at]) for key, at in places.items()}
        blocks.append(pd.DataFrame(cells).set_axis(list(rows)))
    return pd.concat(blocks)


def _record(path: Path, number: int, line: str) -> dict[str, Any]:
    try:
        record = DECODER.decode(line)
    except (ValueError, RecursionError):
        record = None
    if not isinstance(record, dict):
        raise UserError(
            f"{path}, line {number}: it is not one JSON object. JSON Lines has one per line."
        )
    return record


def _texts(path: Path, rows: dict[int, dict[str, Any]], meaning: str, key: str) -> pd.Series:
    values = [row.get(key) for row in rows.values()]
    if meaning in ("history", "label"):
        values = list(map(_shown, values))
    try:
        return pa.array(values, pa.large_string()).fill_null("").to_pandas().str.strip()
    except (pa.ArrowTypeError, UnicodeEncodeError):
        odd = (n for n, row in rows.items() if not isinstance(row.get(key), str | None))
        raise _not_text(f"{path}, line {next(odd, min(rows))}", meaning) from None


def _shown(value: Any) -> str:
    text = " ".join(map(str, value)) if isinstance(value, list) else str(value)
    return "" if value is None else text.strip().encode(errors="replace").decode()


def _not_text(where: str, meaning: str) -> UserError:
    return UserError(
        f"{where}: the {meaning} is neither text nor a whole number. Convert it, or name another "
        f"column with --columns {meaning}=NAME."
    )
