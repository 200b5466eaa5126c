"""Opening a user's file, compressed or not, and telling how far the reading has come."""

import bz2
import gzip
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import pyarrow as pa

from harness.errors import UserError

MAX_ROWS = 50_000_000

OnBytes = Callable[[str, int, int | None], None]
"""Given what is being done, the bytes so far and their total."""


def _only_member(file: IO[bytes]) -> IO[bytes]:
    archive = zipfile.ZipFile(file)
    names = [name for name in archive.namelist() if not re.search("/$|^__MACOSX/", name)]
    if len(names) != 1:
        raise UserError(f"{file.name} holds {len(names)} files. Unpack it, and give the folder.")
    return archive.open(names[0])


UNPACKERS: dict[str, Callable[[IO[bytes]], Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zst": lambda file: pa.CompressedInputStream(file, "zstd"),
    ".zip": _only_member,
}


def name_and_kind(path: Path) -> tuple[str, str]:
    """Such as ("Books", ".csv") for `Books.CSV.gz`."""
    inner = Path(path.stem) if path.suffix.lower() in UNPACKERS else path
    if re.fullmatch(r"\.[a-z]{1,7}", inner.suffix.lower()):
        return inner.stem, inner.suffix.lower()
    return inner.name, ""


@contextmanager
def opened(path: Path, on_bytes: OnBytes | None = None) -> Iterator[tuple[Any, Callable]]:
    """The content as a binary file, and a function to call with the rows read so far."""
    size = path.stat().st_size
    with path.open("rb") as raw:

        def on_rows(rows: int) -> None:
            done = size if raw.closed else raw.tell()
            if on_bytes:
                on_bytes(f"Reading {path.name}", done, size)
            # Half the estimate for the whole file, as its rows may get longer.
            check_rows(path, max(rows, rows * size // max(2 * done, 1)))

        try:
            yield UNPACKERS.get(path.suffix.lower(), lambda file: file)(raw), on_rows
        except UnicodeDecodeError:
            raise not_utf8(path) from None
        except (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile) as error:
            raise damaged(path, error) from None


def check_rows(what: Path | str, rows: int) -> None:
    if rows > MAX_ROWS:
        raise UserError(f"{what} has more rows than the limit of {MAX_ROWS:,}. Use a part of it.")


def not_utf8(path: Path) -> UserError:
    return UserError(f"{path} is not UTF-8 text. Save it as CSV in UTF-8.")


def damaged(path: Path, error: Exception) -> UserError:
    return UserError(f"{path} is damaged ({str(error).splitlines()[0]}). Get a complete copy.")
