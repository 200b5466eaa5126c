"""What each of several files is: a domain, a part of a split, a piece of a log, or a copy."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd

from harness.data.meaning.values import PART_NAMES
from harness.data.readers.files import name_and_kind
from harness.data.readers.table import Table
from harness.data.sequences import row_hashes
from harness.errors import question
from harness.options import typed

MONTHS = (
    "jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?"
    "|oct(ober)?|nov(ember)?|dec(ember)?"
)
WORD = r"(?i)(?<![^\W_])(?:{})(?![^\W_])"
PART = re.compile(WORD.format(rf"({'|'.join(PART_NAMES)})(?:_?(?:data|set))?"))
PIECE = re.compile(
    WORD.format(
        r"part-\d{5}.*|\d+-of-\d+|(?:part|chunk|shard|batch|piece|page|week|day|month|q)[ _=-]?\d+"
        rf"|(?:\w+=)?(?:19|20)\d\d(?:[._-]?\d\d?){{0,2}}|{MONTHS}"
    )
)
NUMBER = re.compile(r"(?i)[\W_]*(\d+|\bcopy\b)\)?")
NUMBERED_DOMAIN = re.compile(r"(?i)domain|cat|genre|source|target")
FEW = 20
"""Fewer rows than this may agree by chance."""


@dataclass
class LogFile:
    table: Table
    events: pd.DataFrame
    mapping: str
    domain: str | None
    """As the user named it, and once that is settled, as the file's name gives it."""
    part: str | None = None
    inferred: bool = False
    """Whether its domain is taken from its name."""


def file_domain(path: Path) -> str:
    return name_and_kind(path)[0].removeprefix("ratings_")


def settle_files(
    files: list[LogFile], name: str, choice: str | None
) -> tuple[list[LogFile], list[str]]:
    """Gives each file its `domain` and `part`, and leaves out one that only repeats the others."""
    if len(files) == 1:
        files[0].domain = files[0].domain or _stem(files[0].table)
        return files, []
    unnamed = [file for file in files if file.domain is None and "domain" not in file.events]
    paths = _paths(files)
    for file, path in zip(files, paths, strict=True):
        found = [part for word in path for part in PART.findall(word)]
        file.part = PART_NAMES[found[-1].lower()] if found else None
    if {file.part for file in files} <= {None, "train"}:
        for file in files:
            file.part = None
    else:
        paths = [tuple(_without(PART, word) for word in path) for path in paths]
    by_file = dict(zip(map(id, files), paths, strict=True))
    for file, domain in zip(
        unnamed, _names([by_file[id(f)] for f in unnamed], choice), strict=True
    ):
        file.domain = name if choice == "parts" or not domain else domain
        file.inferred = True

    files, notes = _without_wholes(files)
    if any(file.part for file in files):
        for file in (f for f in files if f.part is None and "split" not in f.events):
            file.part = "train"
            notes.append(f"{file.table.path.name} names no part of the split, so it is training.")
    return files, notes


def _stem(table: Table) -> str:
    return table.sheet or file_domain(table.path)


def _paths(files: Sequence[LogFile]) -> list[tuple[str, ...]]:
    """The folders below the one that all files share, and then the file's own name."""
    folders = [Path(os.path.abspath(file.table.path)).parent for file in files]  # noqa: PTH100
    shared = os.path.commonpath(folders)
    return [
        (
            *(re.sub(r"(?i)^(domain|category)=", "", f) for f in folder.relative_to(shared).parts),
            *[file_domain(file.table.path)] * bool(file.table.sheet),
            _stem(file.table),
        )
        for folder, file in zip(folders, files, strict=True)
    ]


def _without(pattern: re.Pattern[str], word: str) -> str:
    return pattern.sub("", word).strip(" ._-") if pattern.search(word) else word


def _names(paths: list[tuple[str, ...]], choice: str | None) -> list[str]:
    """A domain's name for each path: its file's name or, where those are alike, its folder's."""
    if choice != "domains":
        whole = [tuple(_without(PIECE, word) for word in path) for path in paths]
        pieces = {
            joined: {p for p, w in zip(paths, whole, strict=True) if w == joined}
            for joined in set(whole)
        }
        paths = [w if len(pieces[w]) > 1 else p for p, w in zip(paths, whole, strict=True)]
    folders = ["-".join(filter(None, path[:-1])) for path in paths]
    stems = [path[-1] for path in paths]
    both = ["-".join(filter(None, pair)) for pair in zip(folders, stems, strict=True)]
    return next(names for names in (stems, folders, both) if len(set(names)) == len(set(both)))


def _without_wholes(files: list[LogFile]) -> tuple[list[LogFile], list[str]]:
    """A folder may hold a log both whole and in parts, or in two formats."""
    notes = []
    for domain in [*dict.fromkeys(file.domain for file in files), ...]:
        group = [file for file in files if domain in (..., file.domain)]
        whole = max(
            group, key=lambda f: (len(f.events), not f.part, "domain" in f.events), default=None
        )
        rest = [file for file in group if file is not whole]
        if whole is None or not rest or len(whole.events) != sum(len(f.events) for f in rest):
            continue
        if domain is ... and len(whole.events) < FEW:
            continue
        own, *others = _row_keys([whole, *rest])
        if np.array_equal(np.sort(own), np.sort(np.concatenate(others))):
            files = [file for file in files if file is not whole]
            names = ", ".join(file.table.sheet or file.table.path.name for file in rest[:5])
            notes.append(f"{whole.table} is left out: its rows are those of {names}.")
    return files, notes


def _row_keys(files: Sequence[LogFile]) -> list[np.ndarray]:
    names = ["account", "item", "time", "rating"]
    names = [name for name in names if all(name in file.events for file in files)]
    return [row_hashes(file.events, names) for file in files]


def check_domains(files: list[LogFile]) -> None:
    """Files whose names make them domains must not look like one log."""
    files = [file for file in files if file.inferred]
    if len({file.domain for file in files}) < 2 or any("item" not in f.events for f in files):
        return
    several = ("--files domains", "if each file is a domain")
    for file, share in zip(files, _shared(files, _row_keys(files)), strict=True):
        if share > 0.9 and len(file.events) >= FEW:
            largest = max(files, key=lambda each: len(each.events))
            raise question(
                f"{file.table} repeats rows of the other files",
                (typed("--skip", largest.table.path.name), "or another name, to leave a file out"),
                several,
            )
    items = [np.unique(row_hashes(file.events, ["item"])) for file in files]
    alike = [f for f, share in zip(files, _shared(files, items), strict=True) if share > 0.3]
    names = {str(file.domain) for file in alike}
    numbered = len({NUMBER.sub("", name) for name in names}) < len(names)
    numbered = numbered and not all(map(NUMBERED_DOMAIN.search, names))
    if len(names) > 1 and (numbered or _one_after_another(alike)):
        raise question(
            f"{' and '.join(sorted(names)[:3])} have the same items, so they may be one domain",
            ("--files parts", "if the files are parts of one log"),
            several,
        )


def _shared(files: list[LogFile], keys: list[np.ndarray]) -> list[float]:
    """For each file, the share of its keys that a file of another domain has too."""
    owner = np.repeat(np.arange(len(files)), list(map(len, keys)))
    domain = pd.Series(pd.factorize(np.array([file.domain for file in files]))[0][owner])
    groups = domain.groupby(np.concatenate(keys), sort=False)
    mixed = groups.transform("min") != groups.transform("max")
    return list(np.bincount(owner, mixed, len(files)) / np.maximum(list(map(len, keys)), 1))


def _one_after_another(files: list[LogFile]) -> bool:
    if any("time" not in file.events or len(file.events) < FEW for file in files):
        return False
    spans = sorted((file.events["time"].min(), file.events["time"].max()) for file in files)
    return all(before[1] <= after[0] for before, after in pairwise(spans))
