"""What the layouts with a sequence on each line share."""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from harness.data.readers.files import OnBytes, encoding_of, text_lines
from harness.errors import UserError


def find_files(given: Sequence[Path], names: Mapping[str, str], layout: str) -> dict[str, Path]:
    """By key, the one file among `given` that has each name."""
    files = {}
    for key, filename in names.items():
        found = sorted({file for file in given if file.name.lower() == filename.lower()})
        if len(found) != 1:
            folders = dict.fromkeys(str(file.parent) for file in found or given)
            raise UserError(
                f"Found {'no' if not found else 'more than one'} {filename} in "
                f"{', '.join(folders)}. Give one folder in {layout}'s layout, which holds "
                f"{', '.join(names.values())}."
            )
        files[key] = found[0]
    return files


def rows(
    path: Path, separator: re.Pattern[str], on_bytes: OnBytes | None = None
) -> Iterator[tuple[int, list[str]]]:
    """The fields of each line that has any, with the line's number."""
    for number, line in enumerate(text_lines(path, encoding_of(path), on_bytes), start=1):
        if found := fields(line, separator):
            yield number, found


def fields(line: str, separator: re.Pattern[str]) -> list[str]:
    """Without a spreadsheet's quotes and trailing cells."""
    found = [field.strip('"').strip() for field in separator.split(line.strip(" \n"))]
    while found and not found[-1]:
        found.pop()
    return found
