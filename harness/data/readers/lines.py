"""A sequence on each line: a user, then their items in order, each with or without `|time`."""

import re
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from harness.data.columns import Places
from harness.data.readers.files import OnBytes, check_rows
from harness.data.readers.line_files import fields, rows
from harness.data.readers.table import Table
from harness.errors import UserError, question

SEPARATOR = re.compile(r"[\s,;]+")
TIMED = re.compile(r"([^|]+)\|(\d[^|]*)\|?")
DIGIT = re.compile(r"\d")


def layout_of(path: Path, top: list[str]) -> str | None:
    """`lines` if each of these first lines is clearly a user's sequence; None for a table."""
    lines = [found for _, found in _body(top)]
    if len(lines) < 3 or np.mean([_all_ids(line) for line in lines]) < 0.9:
        return None
    if sum(_is_timed(line) for line in lines) > len(lines) / 2:
        return "lines"
    lengths, users = {len(line) for line in lines}, [line[0] for line in lines]
    each_once = len(set(users)) == len(users)
    if len(lengths) == 1:
        if not each_once or len(lines[0]) < 5 or not _alike(lines):
            return None
    elif len(lengths) == 2 and not (each_once and _alike(lines)):
        return None  # A table with a cell that some rows leave empty.
    shapes = [{DIGIT.sub("", field) for field in line} for line in (users, *lines)]
    named_apart = len(shapes[0]) == 1 and all(len(shape) > 1 for shape in shapes[1:])
    counted = all(map(str.isdecimal, users)) and sorted(users, key=int) == users
    if named_apart or (each_once and (counted or _dense(users))):
        return "lines"
    raise question(
        f"{path} seems to hold a sequence on each line, but not clearly a user at its start",
        ("--layout lines", "if a line is a user and then items"),
        ("--layout items", "if it is only items"),
    )


def lines_table(path: Path, top: list[str], layout: str, on_bytes: OnBytes | None) -> Table:
    """With a row for each event. Under the layout `items`, a line's number is its account."""
    body = _body(top)
    if not body:
        raise UserError(f"{path} holds no sequences. Check the file.")
    timed = any(_is_timed(line) for _, line in body)
    header = ["account", "item", "sequence", *["time"] * timed]
    read = partial(_read, path, body[0][0], layout == "lines", timed, on_bytes)
    titles = any(re.search(r"\w", line) for line in top[: body[0][0] - 1])
    shape = f"{'a user, then ' * (layout == 'lines')}{'item|time fields' if timed else 'items'}"
    remarks = (f"a line is {shape}", *[f"the text above line {body[0][0]} is skipped"] * titles)
    places = {name: place for place, name in enumerate(header)}
    return Table(path, header, pd.DataFrame(), read, fixed=places, remarks=remarks)


def _read(
    path: Path, first: int, has_user: bool, timed: bool, on_bytes: OnBytes | None, places: Places
) -> pd.DataFrame:
    numbers: list[int] = []
    lengths: list[int] = []
    accounts = []
    events: list[str] = []
    for number, line in rows(path, SEPARATOR, on_bytes):
        if number >= first:
            numbers.append(number)
            accounts.append(line[0] if has_user else str(len(numbers)))
            lengths.append(len(line) - int(has_user))
            events += line[has_user:]
            check_rows(path, len(events))
    owner = np.repeat(np.arange(len(numbers)), lengths)
    cells = pd.DataFrame(
        {
            "account": pd.array(accounts, str).take(owner),
            "item": pd.array(events, str),
            "sequence": pd.array(list(map(str, numbers)), str).take(owner),
        }
    ).set_axis(np.array(numbers)[owner])
    if timed:
        item = cells["item"].str.replace(r"\|.*", "", regex=True)
        time = cells["item"].str.replace(r"^[^|]*\|?|\|$", "", regex=True)
        cells = cells.assign(item=item, time=time)
    return cells[list(places)]


def _body(top: list[str]) -> list[tuple[int, list[str]]]:
    """The lines with their numbers, less a title or a header, which has words that are no ids."""
    lines = [(n, found) for n, line in enumerate(top, 1) if (found := fields(line, SEPARATOR))]
    if np.mean([_all_ids(line) for _, line in lines] or [False]) < 0.5:
        return lines
    return lines[next(at for at, (_, line) in enumerate(lines) if _all_ids(line)) :]


def _all_ids(line: list[str]) -> bool:
    """Numbers, or codes with a digit in them. A quote, a date or a fraction marks a table."""
    return all(DIGIT.search(field) and re.fullmatch(r"\w+(\|.*)?", field) for field in line)


def _is_timed(line: list[str]) -> bool:
    return len(line) > 1 and all(map(TIMED.fullmatch, line[1:]))


def _alike(lines: list[list[str]]) -> bool:
    """Whether every column after the first draws on the same ids, as a table's would not."""
    columns = list(zip(*(line[1:] for line in lines), strict=False))
    longest = [max(map(len, column)) for column in columns]
    variety = [len(set(column)) for column in columns]
    return bool(columns) and max(longest) - min(longest) <= 1 and max(variety) < 2 * min(variety)


def _dense(users: list[str]) -> bool:
    """Whether they are the numbers of a range, in any order."""
    numbers = [int(user) for user in users if user.isdecimal()]
    return len(numbers) == len(users) == max(numbers, default=0) - min(numbers, default=0) + 1
