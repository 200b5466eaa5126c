"""From the data's own ids to the numbers that models use."""

import hashlib

import numpy as np
import pandas as pd

from harness.errors import UserError
from lightning_models.data.log import Ints, Log

MAX_ITEMS = 1_000_000
"""In one domain. Every case ranks them all."""


def number_items(events: pd.DataFrame) -> tuple[Ints, tuple[np.ndarray, ...]]:
    """Each event's item number, and by domain the id behind each number.

    Tied scores are ranked by item number. Numbering by a hash of the id keeps that order apart
    from popularity and first appearance, which the ids themselves often follow.
    """
    ids = events["item"].cat.categories.to_numpy(dtype=object)
    order = np.argsort([hashlib.sha256(name.encode()).digest() for name in ids], kind="stable")
    rank = order.argsort()[events["item"].cat.codes.to_numpy()]
    domain = events["domain"].cat.codes.to_numpy()
    item = np.empty(len(events), np.int64)
    item_ids = []
    for index in range(len(events["domain"].cat.categories)):
        present, item[domain == index] = np.unique(rank[domain == index], return_inverse=True)
        if len(present) > MAX_ITEMS:
            raise UserError(
                f"The domain {events['domain'].cat.categories[index]} has {len(present):,} items, "
                f"and the limit is {MAX_ITEMS:,}. Drop the rare ones with --min-item-events 5."
            )
        item_ids.append(ids[order[present]])
    return item, tuple(item_ids)


def accounts_of(account: pd.Series) -> pd.Index:
    """The distinct ids, sorted. An account's number is its place here."""
    return account.cat.categories[np.unique(account.cat.codes)].sort_values()


def to_log(events: pd.DataFrame, item: Ints, training_accounts: pd.Index) -> tuple[Log, np.ndarray]:
    """The events as a log, and the account id of each of its sequences."""
    first = np.flatnonzero(np.diff(events["sequence"].to_numpy(), prepend=-1))
    account = events["account"].iloc[first].to_numpy(dtype=object)
    log = Log(
        bounds=np.append(first, len(events)),
        account=training_accounts.get_indexer(pd.Index(account)).astype(np.int64),
        item=item,
        domain=events["domain"].cat.codes.to_numpy().astype(np.int64),
        known=events["known"].to_numpy(np.int64),
        time=events["time"].to_numpy(np.float64) if "time" in events else None,
        rating=events["rating"].to_numpy(np.float32) if "rating" in events else None,
    )
    return log, account
