"""Copying a results folder between machines, as an archive of what the other side lacks.

A *unit* is a run's folder, or any other file. Each is installed whole or not at all.
"""

import hashlib
import json
import tempfile
from collections.abc import Collection
from pathlib import Path
from zipfile import ZipFile

from harness.atomic import STAGING
from harness.report.formats.files import FILES
from harness.results.folder import ResultsFolder
from harness.results.study_file import snapshot

INDEX = "index.json"


def signatures(folder: ResultsFolder) -> dict[str, str]:
    """By relative path, the units that never change once written."""
    found = {}
    tops = ("runs", "set-aside", "tensorboard")
    for path in sorted(path for top in tops for path in folder.path.glob(f"{top}/**/*")):
        name = path.relative_to(folder.path).as_posix()
        if STAGING in name or (path.parent / "run.json").exists():
            continue
        if (path / "run.json").exists():
            content = (path / "run.json").read_bytes()
        elif path.is_file() and name.startswith("tensorboard/"):
            content = path.read_bytes()
        elif path.is_file():
            content = str(path.stat().st_size).encode()
        else:
            continue
        found[name] = hashlib.sha256(name.encode() + content).hexdigest()[:12]
    return found


def pack(folder: ResultsFolder, archive: Path, have: Collection[str] = ()) -> None:
    """Safe while a sweep is writing. `have` holds the signatures of what the receiver has."""
    index = signatures(folder)
    with (
        ZipFile(archive, "w", strict_timestamps=False) as out,
        tempfile.TemporaryDirectory() as tmp,
    ):
        out.writestr(INDEX, json.dumps(index))
        for name in (name for name, signature in index.items() if signature not in have):
            path = folder.path / name
            for file in [path] if path.is_file() else path.iterdir():
                out.write(file, file.relative_to(folder.path))
        for file in (file for file in _changing(folder) if file.exists()):
            source = snapshot(file, Path(tmp)) if file == folder.studies_file else file
            out.write(source, file.name)


def unpack(archive: Path, folder: ResultsFolder) -> None:
    """Make `folder` the sender's. A run that the sender does not have is set aside, not lost."""
    folder.path.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=STAGING, dir=folder.path) as scratch:
        incoming = ResultsFolder(Path(scratch, "new"))
        with ZipFile(archive) as source:
            source.extractall(incoming.path)
        if not incoming.manifest_file.exists():
            return
        index = json.loads((incoming.path / INDEX).read_bytes())
        arrived = list(signatures(incoming))

        def install(prefix: str) -> None:
            for name in (name for name in arrived if name.startswith(prefix)):
                if not (folder.path / name).is_dir():
                    _move(incoming.path / name, folder.path / name)

        install("set-aside/")
        kept_aside = {file.read_bytes() for file in folder.path.glob("set-aside/**/run.json")}
        for name, signature in signatures(folder).items():
            run = folder.path / name
            if name.startswith("runs/") and run.is_dir() and index.get(name) != signature:
                is_copy = (run / "run.json").read_bytes() in kept_aside
                _move(
                    run,
                    (Path(scratch) if is_copy else folder.path / "set-aside") / signature / name,
                )
            elif name.startswith("tensorboard/") and name not in index:
                run.unlink()
        install("tensorboard/")
        for file in _changing(folder):
            if (new := incoming.path / file.name).exists():
                new.replace(file)
            elif file.name in FILES:
                file.unlink(missing_ok=True)
        install("runs/")


def _move(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    source.replace(target)


def _changing(folder: ResultsFolder) -> list[Path]:
    """The studies come after `trials.csv`, so that a copy of them is never the older."""
    files = [
        folder.manifest_copy,
        folder.manifest_file,
        folder.trials_file,
        folder.studies_file,
        folder.log_file,
    ]
    return files + [folder.path / name for name in FILES]
