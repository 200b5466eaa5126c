"""Parquet and JSON Lines: tables that name their own columns."""

import io
import json
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from harness.data.columns import Columns, match, no_match
from harness.data.files import UNPACKERS, OnBytes, check_rows, damaged, opened
from harness.data.table_file import TableFile
from harness.errors import UserError

BLOCK_LINES = 20_000
# Numbers stay as they were written, so that a long id is not rounded.
DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: "")


def read_parquet(path: Path, columns: Columns, on_bytes: OnBytes | None) -> TableFile:
    with opened(path) as (content, _):
        try:
            packed = path.suffix.lower() in UNPACKERS
            file = pq.ParquetFile(pa.BufferReader(content.read()) if packed else content)
            check_rows(path, file.metadata.num_rows)
            header = file.schema_arrow.names
            if not (places := match(path, header, columns)):
                raise no_match(path, header, columns)
            batches, size = [], path.stat().st_size
            for batch in file.iter_batches(
                1 << 20, columns=list({header[p] for p in places.values()})
            ):
                batches.append(batch)
                if on_bytes:
                    done = size * sum(map(len, batches)) // file.metadata.num_rows
                    on_bytes(f"Reading {path.name}", done, size)
            table = pa.Table.from_batches(batches) if batches else file.schema_arrow.empty_table()
        except pa.ArrowInvalid as error:
            raise damaged(path, error) from None
    cells = pd.DataFrame({key: _values(path, key, table[header[at]]) for key, at in places.items()})
    cells.index += 1
    return TableFile(path, cells, header, places, unit="row")


def _values(path: Path, meaning: str, column: pa.ChunkedArray) -> pd.Series:
    kind = column.type
    number = pa.types.is_integer(kind) or pa.types.is_floating(kind)
    if meaning in ("time", "rating", "order") and (number or pa.types.is_timestamp(kind)):
        return column.to_pandas()
    try:
        if pa.types.is_floating(kind):  # As pandas stores whole-number ids once one is missing.
            column = pa.array(column.to_numpy(), from_pandas=True).cast(pa.int64())
        return column.cast(pa.large_string()).fill_null("").to_pandas().str.strip()
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
        raise _not_text(str(path), meaning) from None


def read_json_lines(path: Path, columns: Columns, on_bytes: OnBytes | None) -> TableFile:
    """The columns are the keys of the first `BLOCK_LINES` lines."""
    blocks: list[pd.DataFrame] = []
    header: list[str] = []
    places: dict[str, int] = {}
    records = json_lines(path, on_bytes)
    while rows := dict(islice(records, BLOCK_LINES)):
        if not header:
            header = list(dict.fromkeys(key for row in rows.values() for key in row))
            if not (places := match(path, header, columns) or {}):
                raise no_match(path, header, columns)
        cells = {key: _texts(path, rows, key, header[at]) for key, at in places.items()}
        blocks.append(pd.DataFrame(cells).set_axis(list(rows)))
    if not blocks:
        raise UserError(f"{path} is empty. Check the file.")
    return TableFile(path, pd.concat(blocks), header, places)


def json_lines(path: Path, on_bytes: OnBytes | None = None) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each line that is not empty, with its number. Numbers come as text."""
    with opened(path, on_bytes) as (file, on_rows):
        number = 0
        for number, line in enumerate(lines := io.TextIOWrapper(file, encoding="utf-8-sig"), 1):
            if number % BLOCK_LINES == 0:
                on_rows(number)
            if not line.isspace():
                yield number, _record(path, number, line)
        on_rows(number)
        lines.close()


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
    try:
        return pa.array(values, pa.large_string()).fill_null("").to_pandas().str.strip()
    except (pa.ArrowTypeError, UnicodeEncodeError):
        odd = (n for n, row in rows.items() if not isinstance(row.get(key), str | None))
        raise _not_text(f"{path}, line {next(odd, min(rows))}", meaning) from None


def _not_text(where: str, meaning: str) -> UserError:
    return UserError(
        f"{where}: the {meaning} is neither text nor a whole number. Convert it, or name another "
        f"column with --columns {meaning}=NAME."
    )
