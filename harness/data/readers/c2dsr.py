"""C2DSR's layout: lines of `user, sequence number, item|time|date|...`, and two item lists."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from harness.data.events import PARTS, Dataset
from harness.data.readers.line_files import find_files, rows
from harness.data.sequences import numbered
from harness.errors import UserError

FILES = {part: f"{part}data_new.txt" for part in PARTS}
SEPARATOR = re.compile(r" *[\t,;] *")
EVENT = re.compile(r"([0-9]{1,18})\|([0-9]{1,11})(\|[^|]*\|?)?")


def recognises(files: Sequence[Path]) -> bool:
    return any(file.name.lower() in FILES.values() for file in files)


def read(name: str, paths: Sequence[Path]) -> Dataset:
    files = find_files(paths, FILES | {"list": "Alist.txt"}, "C2DSR")
    in_a = sum(
        len(fields) > 1 and fields[-1].isdigit() for _, fields in rows(files["list"], SEPARATOR)
    )
    if not in_a:
        raise UserError(f"{files['list']} lists no item. Get a complete copy of the file.")
    accounts, lengths, pairs = [], [], []
    parts: list[str] = []
    for part in PARTS:
        for number, fields in rows(files[part], SEPARATOR):
            if part not in parts[-1:] and not re.search(r"\d\||^\d+\t", "\t".join(fields)):
                continue  # A title.
            found = [EVENT.fullmatch(field) for field in fields[2:]]
            if not fields[0] or not found or not all(found) or "|" in fields[1]:
                raise UserError(
                    f"{files[part]}, line {number}: it is not a user, a sequence number and then "
                    "fields such as 41|1392249600|2014-02-13 08:00:00|"
                )
            accounts.append(fields[0])
            parts.append(part)
            lengths.append(len(found))
            events = [(int(event[1]), int(event[2])) for event in found if event]
            pairs += sorted(events, key=lambda event: event[1])
        if part not in parts[-1:]:
            raise UserError(f"{files[part]} holds no sequences. Get a complete copy of the file.")

    line, (item, time) = np.repeat(np.arange(len(lengths)), lengths), np.array(pairs).T
    table = pd.DataFrame(
        {
            "account": pd.Categorical(accounts).take(line),
            "item": pd.Categorical(item.astype(str)),
            "domain": pd.Categorical(np.where(item < in_a, "A", "B")),
            "time": time.astype(np.float64),
            "split": pd.Categorical(parts, PARTS).take(line),
        }
    )
    opens, later = (np.diff(values, prepend=-1) != 0 for values in (line, time))
    reading = f"C2DSR's layout: items below {in_a:,} are domain A, and the rest B"
    table = numbered(table, opens, later)
    return Dataset(name, table, asks_last_item=True, published_ties=True, reading=(reading,))
