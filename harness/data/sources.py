"""From `[DOMAIN=]PATH`s to a dataset, by the reader that their layout needs."""

from collections.abc import Sequence
from pathlib import Path

from harness.data import c2dsr, release
from harness.data.columns import Columns
from harness.data.events import Dataset
from harness.data.files import OnBytes, name_and_kind
from harness.data.hvideo import read_hvideo
from harness.data.tables import READERS, Source, read_tables
from harness.errors import UserError

LAYOUTS = {"HVIDEO": (release.FILES, read_hvideo), "C2DSR": (c2dsr.FILES, c2dsr.read_c2dsr)}


def read_paths(
    name: str, paths: Sequence[str | Path], columns: Columns, on_bytes: OnBytes | None
) -> Dataset:
    given = list(map(source, paths))
    files = [
        (domain, file)
        for domain, path in given
        for file in (sorted(path.glob("[!._]*")) if path.is_dir() else [path])
    ]
    for layout, (names, read) in LAYOUTS.items():
        if any(file.name.lower() in names.values() for _, file in files):
            if columns or any(domain for domain, _ in given):
                raise UserError(f"{layout}'s layout is fixed. Drop DOMAIN= and --columns.")
            return read(name, [path for _, path in given])
    named = {path for _, path in given}
    tables = [(d, file) for d, file in files if file in named or name_and_kind(file)[1] in READERS]
    if not tables:
        raise UserError(
            f"{given[0][1]} has no {', '.join(READERS)} file, and is not in HVIDEO's or C2DSR's "
            "layout. Give a table of ratings or events, or a folder of them."
        )
    if len({file.resolve() for _, file in tables}) < len(tables):
        raise UserError("A file is given twice. Give each once.")
    return read_tables(name, tables, columns, on_bytes)


def source(text: str | Path) -> Source:
    domain, path = None, Path(text).expanduser()
    if isinstance(text, str) and "=" in text and not path.exists():
        before, _, after = text.partition("=")
        domain, path = before.strip() or None, Path(after).expanduser()
    if not path.exists():
        raise UserError(f"{path} does not exist. Check the path.")
    return domain, path
