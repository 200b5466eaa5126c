"""Telling a full disk from other failures."""

import errno
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from harness.errors import UserError


@contextmanager
def explaining_a_full_disk(folder: Path) -> Iterator[None]:
    try:
        yield
    except UserError:
        raise
    except Exception as error:
        if not _disk_is_full(error, folder):
            raise
        raise UserError(
            f"The disk that holds {folder} is full. Finished work is kept: "
            "free some space, then run the same command to go on."
        ) from None


def _disk_is_full(error: BaseException | None, folder: Path) -> bool:
    while error is not None:
        if getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT):
            return True
        if getattr(error, "sqlite_errorname", None) == "SQLITE_FULL":
            return True
        error = error.__cause__ or error.__context__
    return folder.exists() and shutil.disk_usage(folder).free == 0
