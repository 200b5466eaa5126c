"""Telling whether a file of a results folder can be read, and saying so if it cannot."""

import csv
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from harness.errors import UserError

RESUME = "The sweep's command"


class DamageError(UserError):
    def __init__(self, file: Path, problem: str, cure: str) -> None:
        self.file = file
        self.finding = f"{file} is " + (f"damaged ({problem})" if file.exists() else "missing")
        super().__init__(f"{self.finding}. {cure}")


@contextmanager
def reading(file: Path, cure: str) -> Iterator[None]:
    """A file that may not be read is not damaged, so that error stays what it is."""
    try:
        yield
    except PermissionError:
        raise
    except (
        *(ValueError, KeyError, TypeError, OSError, EOFError, RuntimeError),
        *(csv.Error, zipfile.BadZipFile, zlib.error, pa.ArrowException),
    ) as error:
        empty = file.is_file() and not file.stat().st_size
        problem = "it is empty" if empty else str(error).partition("\n")[0][:100].rstrip(".")
        raise DamageError(file, problem, cure) from None


def parquet_bytes(table: pd.DataFrame) -> bytes:
    """With checksums, or a changed byte could pass for another score."""
    return table.to_parquet(index=False, write_page_checksum=True)


def read_parquet(
    file: Path, cure: str, without: Sequence[str] = (), needed: Sequence[str] = ()
) -> pd.DataFrame:
    with reading(file, cure), pq.ParquetFile(file, page_checksum_verification=True) as content:
        names = content.schema_arrow.names
        if lacking := [name for name in needed if name not in names]:
            raise ValueError(f"it has no column {lacking[0]}")
        return content.read([name for name in names if name not in without]).to_pandas()


def verify(file: Path, cure: str) -> None:
    """Every checksum of a Parquet file, or of weights, which torch saves as a zip archive."""
    with reading(file, cure):
        stat = file.stat()
        _verify(file.resolve(), stat.st_size, stat.st_mtime_ns)


@cache
def _verify(file: Path, *version: int) -> None:
    """A sweep looks at its folder several times before it starts, so this is done once."""
    if file.suffix == ".parquet":
        with pq.ParquetFile(file, page_checksum_verification=True) as content:
            content.scan_contents()
        return
    with zipfile.ZipFile(file) as archive:
        if archive.testzip() is not None:
            raise ValueError("a checksum fails")
