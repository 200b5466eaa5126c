"""Opening a user's file, compressed or not, and telling how far the reading has come."""

import bz2
import gzip
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, TextIO

import pyarrow as pa
from charset_normalizer import from_bytes

from harness.errors import UserError

MAX_ROWS = 50_000_000
MAX_LINE = 1 << 22
"""Characters."""
HEAD_BYTES = 1 << 24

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
            raise not_text(path) from None
        except (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile) as error:
            raise damaged(path, error) from None


def encoding_of(path: Path) -> str:
    """The first that can decode the file's head. Guessing by language misreads odd ids."""
    with opened(path) as (file, _):
        head = file.read(HEAD_BYTES)
    whole_lines = head if len(head) < HEAD_BYTES else head.rpartition(b"\n")[0]
    found = from_bytes(
        whole_lines,
        steps=1,
        chunk_size=1,
        threshold=100,
        cp_isolation=["utf_8", "utf_16", "utf_32", "cp1252"],
        preemptive_behaviour=False,
    ).best()
    if found is None:
        raise not_text(path)
    return found.encoding


@contextmanager
def opened_text(
    path: Path, encoding: str, on_bytes: OnBytes | None = None
) -> Iterator[tuple[TextIO, Callable]]:
    with opened(path, on_bytes) as (file, on_rows), io.TextIOWrapper(file, encoding) as text:
        yield text, on_rows


def next_line(text: TextIO, path: Path) -> str:
    """Empty at the file's end."""
    line = text.readline(MAX_LINE)
    if len(line) == MAX_LINE:
        raise UserError(
            f"{path} has a line of over {MAX_LINE:,} characters, which is the limit. "
            "Check that it is a table, with a row on each line."
        )
    return line.removeprefix("\ufeff")


def text_lines(path: Path, encoding: str, on_bytes: OnBytes | None = None) -> Generator[str]:
    with opened_text(path, encoding, on_bytes) as (text, on_rows):
        count = 0
        while line := next_line(text, path):
            yield line
            if (count := count + 1) % 20_000 == 0:
                on_rows(count)
        on_rows(count)


def check_rows(what: Path | str, rows: int) -> None:
    if rows > MAX_ROWS:
        raise UserError(f"{what} has more rows than the limit of {MAX_ROWS:,}. Use a part of it.")


def not_text(path: Path) -> UserError:
    return UserError(f"{path} is not text in one known encoding. Save it as CSV in UTF-8.")


def damaged(path: Path, error: Exception) -> UserError:
    return UserError(f"{path} is damaged ({str(error).splitlines()[0]}). Get a complete copy.")
