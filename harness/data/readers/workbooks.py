"""Spreadsheets: each sheet as the text of a CSV file."""

import csv
import io
from pathlib import Path

from python_calamine import CalamineError, CalamineWorkbook

from harness.data.readers.files import damaged, opened

KINDS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")


def sheets(path: Path) -> dict[str, str]:
    """Those that are not empty, by name. Row n of a sheet is line n of its text."""
    texts = {}
    with opened(path) as (file, _):
        try:
            book = CalamineWorkbook.from_filelike(file)
            for name in book.sheet_names:
                sheet = book.get_sheet_by_name(name, load_merged_cells=False)
                rows = sheet.to_python(skip_empty_area=False)
                text = io.StringIO()
                csv.writer(text, delimiter="\t", lineterminator="\n").writerows(
                    [_shown(cell) for cell in row] for row in rows
                )
                texts[name] = text.getvalue()
        except CalamineError as error:
            raise damaged(path, error) from None
    return {name: text for name, text in texts.items() if text.strip()}


def _shown(cell: object) -> str:
    """A sheet's numbers are floats, which hold 15 digits. A longer one shows as rounded."""
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < 1e15:
        return str(int(cell))
    return str(cell).replace("\n", " ")
