"""What the layouts with a sequence on each line share."""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from harness.errors import UserError


def find_files(paths: Sequence[Path], names: Mapping[str, str], layout: str) -> dict[str, Path]:
    """In a folder that holds the files, or among the files themselves."""
    candidates = [file for path in paths for file in (path.iterdir() if path.is_dir() else [path])]
    files = {}
    for key, filename in names.items():
        found = sorted({file for file in candidates if file.name.lower() == filename.lower()})
        if len(found) != 1:
            raise UserError(
                f"Found {'no' if not found else 'more than one'} {filename} in "
                f"{', '.join(map(str, paths))}. Give a folder in {layout}'s layout, which holds "
                f"{', '.join(names.values())}."
            )
        files[key] = found[0]
    return files


def rows(path: Path, separator: re.Pattern[str]) -> Iterator[tuple[int, list[str]]]:
    """The fields of each line that has any, without a spreadsheet's quotes and trailing cells."""
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise UserError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    for number, line in enumerate(text.split("\n"), start=1):
        fields = [field.strip('"').strip() for field in separator.split(line.strip(" "))]
        while fields and not fields[-1]:
            fields.pop()
        if fields:
            yield number, fields
