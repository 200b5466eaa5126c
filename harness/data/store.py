"""Named datasets on disk: `<root>/<name>/events.parquet` and `dataset.json`."""

import json
import os
import re
from pathlib import Path
from typing import Any

import pandas as pd
from platformdirs import user_cache_path

from harness.atomic import staged
from harness.data.events import Dataset
from harness.errors import UserError

FORMAT = 1
NAME = re.compile(r"\w[\w.-]{0,99}")


def root() -> Path:
    return Path(os.environ.get("HARNESS_DATA") or user_cache_path("crossrec-harness")).expanduser()


def names() -> list[str]:
    found = (path.parent.name for path in root().glob("*/dataset.json"))
    return sorted(filter(NAME.fullmatch, found))


def write(dataset: Dataset, folder: Path) -> None:
    about = {
        "format": FORMAT,
        "name": dataset.name,
        "summary": dataset.summary(),
        "notes": dataset.notes,
        "release": dataset.release,
        "ordered": dataset.ordered,
        "asks_last_item": dataset.asks_last_item,
    }
    with staged(folder) as draft:
        draft.mkdir()
        dataset.events.to_parquet(draft / "events.parquet", index=False)
        (draft / "dataset.json").write_text(json.dumps(about, indent=2), encoding="utf-8")


def describe(folder: Path) -> dict[str, Any]:
    try:
        about = json.loads((folder / "dataset.json").read_text(encoding="utf-8"))
        newer = about["format"] > FORMAT
    except (ValueError, KeyError, TypeError) as error:
        raise _damaged(folder, error) from None
    if newer:
        raise UserError(f"{folder} was stored by a newer crossrec-harness. Upgrade to open it.")
    return about


def read(folder: Path) -> Dataset:
    about = describe(folder)
    try:
        events = pd.read_parquet(folder / "events.parquet")
    except (OSError, ValueError) as error:
        raise _damaged(folder, error) from None
    traits = {key: about[key] for key in ("release", "ordered", "asks_last_item")}
    return Dataset(about["name"], events, tuple(about["notes"]), **traits)


def _damaged(folder: Path, error: Exception) -> UserError:
    return UserError(f"{folder} is damaged ({error}). Delete it and import the data again.")
