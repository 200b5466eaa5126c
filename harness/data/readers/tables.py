"""Any file that holds tables, opened by the reader that its kind and first lines call for."""

import io
from contextlib import closing, nullcontext
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path

from harness.data.hints import Hints
from harness.data.readers import lines, workbooks
from harness.data.readers.delimited import Layout, delimited_table, find_header, find_rows
from harness.data.readers.files import (
    MAX_LINE,
    OnBytes,
    encoding_of,
    name_and_kind,
    not_text,
    opened_text,
    text_lines,
)
from harness.data.readers.records import json_table, parquet_table
from harness.data.readers.table import SAMPLE_ROWS, Table
from harness.errors import UserError

RECORDS = {
    **dict.fromkeys([".parquet", ".pq"], parquet_table),
    **dict.fromkeys([".jsonl", ".ndjson", ".json"], json_table),
}
TABLE_KINDS = (".csv", ".tsv", ".inter", *RECORDS, *workbooks.KINDS)
TEXT_KINDS = (".txt", ".dat", ".data")
"""In a folder these may hold a log, or anything else."""


def open_tables(path: Path, hints: Hints, on_bytes: OnBytes | None = None) -> list[Table]:
    """Only the first rows are read. A workbook has a table for each sheet."""
    kind = name_and_kind(path)[1]
    if kind in RECORDS:
        return [RECORDS[kind](path, on_bytes)]
    if kind not in workbooks.KINDS:
        encoding = encoding_of(path)
        table = _text_table(path, encoding, hints, on_bytes)
        guessed = ("read as Windows-1252",) * (encoding == "cp1252")
        return [replace(table, remarks=(*guessed, *table.remarks))]
    tables = []
    for name, text in (sheets := workbooks.sheets(path)).items():
        top = list(islice(io.StringIO(text), SAMPLE_ROWS))
        layout = find_header(top, hints.columns) or find_rows(top)
        table = delimited_table(path, top, layout, partial(_reopened, text))
        tables.append(replace(table, unit="row", sheet=name * (len(sheets) > 1)))
    if not tables:
        raise UserError(f"{path} is empty. Check the file.")
    return tables


def first_lines(path: Path, encoding: str) -> list[str]:
    top, size = [], 0
    with closing(text_lines(path, encoding)) as every_line:
        for line in islice(every_line, SAMPLE_ROWS):
            top.append(line)
            if (size := size + len(line)) > MAX_LINE:
                break
    return top


def _text_table(path: Path, encoding: str, hints: Hints, on_bytes: OnBytes | None) -> Table:
    top = first_lines(path, encoding)
    if any("\0" in line for line in top[:2]):
        raise not_text(path)
    by_number = "".join(hints.columns.values()).isdigit()
    found: Layout | None = None
    if hints.layout in (None, "table") and not by_number:
        found = find_header(top, hints.columns)
    # A header may stand above lines, as `user items` does.
    if found is None or (found.separator == " " and len(found.header) == 2):
        layout = hints.layout or lines.layout_of(path, top)
        if layout in ("lines", "items"):
            if any(hints.columns.values()):
                raise UserError(
                    f"{path} holds a sequence on each line, so it has no columns to name. "
                    "Drop --columns, or pass --layout table if it is a table."
                )
            return lines.lines_table(path, top, layout, on_bytes)
    opener = partial(opened_text, path, encoding, on_bytes)
    return delimited_table(path, top, found or find_rows(top), opener)


def _reopened(text: str) -> nullcontext:
    return nullcontext((io.StringIO(text), lambda rows: None))
