"""From what the user types, a name or a path, to a dataset."""

import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from harness.data import release, store
from harness.data.events import Dataset
from harness.data.hvideo import read_hvideo
from harness.data.simulator import simulate
from harness.errors import UserError, unknown

DEMO = "demo"


def load_dataset(source: str | Path, on_bytes: release.OnBytes | None = None) -> Dataset:
    """A name wins over a file of the same name; `./NAME` or a `Path` always means the file."""
    if source == DEMO:
        return simulate()
    if source in store.names():
        return store.read(store.root() / source)
    if source == release.NAME:
        with tempfile.TemporaryDirectory() as folder:
            release.download(Path(folder), on_bytes)
            return import_dataset(release.NAME, [Path(folder)])
    path = Path(source).expanduser()
    if not source or not path.exists():
        raise unknown("dataset or path", str(source), sorted({DEMO, release.NAME, *store.names()}))
    if (path / "dataset.json").is_file():
        return store.read(path)
    dataset = read_hvideo(path.resolve().name, [path])
    if dataset.name.lower() in (DEMO, release.NAME) and dataset.name.lower() != dataset.release:
        return replace(dataset, name=f"{dataset.name}-local")
    return dataset


def import_dataset(name: str, paths: Sequence[Path]) -> Dataset:
    """Read the files and store them under `name`. Nothing is stored unless all of it reads."""
    if not store.NAME.fullmatch(name):
        raise UserError(f"{name!r} cannot name a dataset. Use letters, digits, '-', '_' and '.'.")
    if name.lower() == DEMO:
        raise UserError(f"{DEMO} is the built-in simulator. Choose another name.")
    folder = store.root() / name
    if folder.exists():
        raise UserError(f"{name} already exists. Choose another name, or delete {folder}.")
    for path in paths:
        if not path.exists():
            raise UserError(f"{path} does not exist. Check the path.")
    dataset = read_hvideo(name, paths)
    if name.lower() == release.NAME and dataset.release != release.NAME:
        raise UserError(
            f"The name {release.NAME} is kept for the whole release, and these files' checksums "
            f"differ from it. Import them under another name, such as {release.NAME}-part."
        )
    store.write(dataset, folder)
    return dataset


def list_datasets() -> dict[str, str]:
    """Each name that `load_dataset` knows, with a line about it."""
    listing = {
        DEMO: "simulated shared accounts; built in",
        release.NAME: f"smart-TV logs, {release.LINES:,} sequences; downloaded on first use",
    }
    for name in store.names():
        try:
            about = store.describe(store.root() / name)
            listing[name] = " ".join([about["summary"] + ".", *about["notes"]])
        except UserError as error:
            listing[name] = str(error)
    return listing
