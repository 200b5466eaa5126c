"""From what the user types, a name or a path, to a dataset."""

import tempfile
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from harness.data import release, store
from harness.data.events import Dataset
from harness.data.hvideo import read_hvideo
from harness.data.rating_simulator import simulate_ratings
from harness.data.simulator import simulate
from harness.data.table_file import SUFFIXES
from harness.data.tables import Source, file_name, read_tables
from harness.errors import UserError, unknown

SIMULATORS: dict[str, Callable[[], Dataset]] = {"demo": simulate, "demo-ratings": simulate_ratings}


def load_dataset(source: str | Path, on_bytes: release.OnBytes | None = None) -> Dataset:
    """A name wins over a file of the same name; `./NAME` or a `Path` always means the file."""
    if isinstance(source, str) and source in SIMULATORS:
        return SIMULATORS[source]()
    if source in store.names():
        return store.read(store.root() / source)
    if source == release.NAME:
        with tempfile.TemporaryDirectory() as folder:
            release.download(Path(folder), on_bytes)
            return import_dataset(release.NAME, [Path(folder)])
    path = Path(source).expanduser()
    if not source or not path.exists():
        raise unknown(
            "dataset or path", str(source), sorted({*SIMULATORS, release.NAME, *store.names()})
        )
    if (path / "dataset.json").is_file():
        return store.read(path)
    dataset = _read(path.resolve().name if path.is_dir() else file_name(path), [path])
    name = dataset.name.lower()
    if name in (*SIMULATORS, release.NAME) and name != dataset.release:
        return replace(dataset, name=f"{dataset.name}-local")
    return dataset


def import_dataset(name: str, paths: Sequence[str | Path]) -> Dataset:
    """Read `[DOMAIN=]PATH`s and store them under `name`. Nothing is stored unless all is read."""
    if not store.NAME.fullmatch(name):
        raise UserError(f"{name!r} cannot name a dataset. Use letters, digits, '-', '_' and '.'.")
    if name.lower() in SIMULATORS:
        raise UserError(f"{name} is a built-in simulator. Choose another name.")
    folder = store.root() / name
    if folder.exists():
        raise UserError(f"{name} already exists. Choose another name, or delete {folder}.")
    dataset = _read(name, paths)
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
        "demo": "simulated shared accounts; built in",
        "demo-ratings": "simulated ratings in three domains; built in",
        release.NAME: f"smart-TV logs, {release.LINES:,} sequences; downloaded on first use",
    }
    for name in store.names():
        try:
            about = store.describe(store.root() / name)
            listing[name] = " ".join([about["summary"] + ".", *about["notes"]])
        except UserError as error:
            listing[name] = str(error)
    return listing


def _read(name: str, paths: Sequence[str | Path]) -> Dataset:
    given = list(map(_source, paths))
    files = [
        (domain, file)
        for domain, path in given
        for file in (sorted(path.glob("[!.]*")) if path.is_dir() else [path])
    ]
    if any(file.name.lower() in release.FILES.values() for _, file in files):
        if any(domain for domain, _ in given):
            raise UserError("Files in HVIDEO's layout hold both domains. Drop DOMAIN=.")
        return read_hvideo(name, [path for _, path in given])
    named = {path for _, path in given}
    tables = [
        (d, file) for d, file in files if file in named or file.name.lower().endswith(SUFFIXES)
    ]
    if not tables:
        raise UserError(
            f"{given[0][1]} has no {', '.join(SUFFIXES)} file, and is not in HVIDEO's layout. "
            "Give a table of ratings or events, or a folder of them."
        )
    return read_tables(name, tables)


def _source(text: str | Path) -> Source:
    domain, path = None, Path(text).expanduser()
    if isinstance(text, str) and "=" in text and not path.exists():
        before, _, after = text.partition("=")
        domain, path = before.strip() or None, Path(after).expanduser()
    if not path.exists():
        raise UserError(f"{path} does not exist. Check the path.")
    return domain, path
