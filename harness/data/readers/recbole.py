"""RecBole's sequences: a row is an account, its `item_id_list` and the `item_id` that follows."""

from collections import defaultdict

import numpy as np
import pandas as pd

from harness.data.events import PARTS
from harness.data.readers.files import check_rows

Row = tuple[str, str, str, list[str]]
"""Account, domain, part, and the items with the target last."""


def expand(rows: pd.DataFrame) -> pd.DataFrame:
    """A row for each event, in order. The times go, since the lists have none.

    A row whose list is the end of the account's earlier row goes on from it. Training rows that do
    so become one sequence, so that each event is trained on once. A held-out row stays a sequence
    of its own, with all that came before it.
    """
    given = rows.assign(
        part=rows["split"].cat.set_categories(PARTS) if "split" in rows else "train",
        history=rows["history"].str.replace(r"[\[\]'\",;]", " ", regex=True),
        item=rows.get("item", ""),
    )
    given = given.assign(size=given["history"].str.count(r"\S+"))
    given = given.sort_values([c for c in ("part", "time", "size") if c in given], kind="stable")
    sequences: list[Row] = []
    ending_in: dict[tuple[str, str, str], list[int]] = defaultdict(list)
    total = 0
    for account, domain, part, history, item in given[
        ["account", "domain", "part", "history", "item"]
    ].to_numpy(object):
        items, target = history.split(), [item] * bool(item)
        earlier = ending_in[account, domain, items[-1]] if items and target else []
        at = next((at for at in earlier[::-1] if sequences[at][3][-len(items) :] == items), None)
        if at is not None and part == "train":
            earlier.remove(at)
            sequences[at][3].extend(target)
        elif items or target:
            known = items if at is None else sequences[at][3]
            sequences.append((account, domain, part, known + target))
            at, total = len(sequences) - 1, total + len(known)
        if at is not None:
            ending_in[account, domain, sequences[at][3][-1]].append(at)
        check_rows("The data, with its lists written out,", total := total + 1)

    owner = np.repeat(np.arange(len(sequences)), [len(row[3]) for row in sequences])
    columns = {
        name: pd.Categorical([row[place] for row in sequences]).take(owner)
        for place, name in enumerate(["account", "domain", "split"])
        if name in rows
    }
    item = pd.Categorical([item for row in sequences for item in row[3]])
    return pd.DataFrame(columns | {"item": item, "sequence": owner})
