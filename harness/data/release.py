"""The published HVIDEO release (Ma et al., SIGIR 2019): how to recognise it and fetch it."""

import hashlib
import os
from http.client import HTTPException
from pathlib import Path
from urllib.request import urlopen

from harness.data.readers.files import OnBytes
from harness.errors import UserError

NAME = "hvideo"
LINES = 134_349
FILES = {"train": "traindata_sess.txt", "valid": "validdata_sess.txt", "test": "testdata_sess.txt"}
BLOB_IDS = {
    "train": "f61532f6fa84cfa632f20cfa365d5603e7b469b3",
    "valid": "23cf5c21f6d4b0dab4aec099c90d74ab28833aad",
    "test": "0b6540a94cc195fe4913daa5735f8e119a047a4f",
}
AUTHORS_URL = "https://bitbucket.org/Catherine_Ma/sequentialrec/src/master/tois-PsiNet/datasets/"
COPY_URL = (
    "https://raw.githubusercontent.com/wangchunxiao-sdnu1/PLCR/"
    "ab4dfbc1b0b2182c01ef5fe4ee1bc6447faefac9/DATA/Hvideo/annotations/"
)
MAX_BYTES = 100_000_000  # The largest file is about 16 MB.


def matches(part: str, path: Path) -> bool:
    """Whether the file has the release's git blob id, as it is or with Unix line ends."""
    raw = path.read_bytes()
    return any(
        hashlib.sha1(b"blob %d\0" % len(content) + content).hexdigest() == BLOB_IDS[part]
        for content in (raw, raw.replace(b"\r\n", b"\n"))
    )


def download(folder: Path, on_bytes: OnBytes | None = None) -> None:
    base = os.environ.get("HARNESS_HVIDEO_URL", COPY_URL).rstrip("/")
    for part, filename in FILES.items():
        url = f"{base}/{filename}"
        try:
            _fetch(url, folder / filename, on_bytes)
        except (OSError, HTTPException, ValueError) as error:
            raise _failed(url, str(getattr(error, "reason", error))) from None
        if not matches(part, folder / filename):
            raise _failed(url, "its checksum is not the release's")


def _fetch(url: str, path: Path, on_bytes: OnBytes | None) -> None:
    with urlopen(url, timeout=30) as response, path.open("wb") as file:
        size = int(response.headers.get("Content-Length", 0)) or None
        while file.tell() < MAX_BYTES and (chunk := response.read(1 << 16)):
            file.write(chunk)
            if on_bytes:
                on_bytes(f"Downloading {path.name}", file.tell(), size)


def _failed(url: str, reason: str) -> UserError:
    return UserError(
        f"Could not download {url} ({reason}). Get {', '.join(FILES.values())} from "
        f"{AUTHORS_URL} or {COPY_URL} and run: harness data import {NAME} FOLDER"
    )
