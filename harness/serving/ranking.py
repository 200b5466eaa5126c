"""From looked-up histories to top items, by the evaluator's rules."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
import torch

from harness.evaluation.evaluator import batches
from harness.serving.reasons import explain
from harness.sweep.manifest import Task
from lightning_models.base import Recommender
from lightning_models.histories import Histories
from lightning_models.log import Ints, Log, spans


def as_log(events: pd.DataFrame, account: np.ndarray, task: Task) -> Log:
    """`events` has the numbers `sequence`, `domain` and `number`; `account` is per sequence."""
    events, kinds = events.sort_values("sequence", kind="stable"), {"time": "f8", "rating": "f4"}
    return Log(
        bounds=np.searchsorted(events["sequence"], np.arange(len(account) + 1)),
        account=account.astype(np.int64),
        item=events["number"].to_numpy(np.int64),
        domain=events["domain"].to_numpy(np.int64),
        known=np.zeros(len(events), np.int64),
        **{
            name: events[name].to_numpy(kinds[name])
            for name in task.optional_columns
            if name in events
        },
    )


@torch.no_grad()
def top_items(
    model: Recommender, log: Log, task: Task, domain: int, top: int
) -> Iterator[pd.DataFrame]:
    """`sequence, rank, number, score`, a batch at a time."""
    first, start, cut = _bounds(log, task)
    for batch in batches(cut - start, model, domain):
        scores = model.score(Histories.gather(log, batch, start[batch], cut[batch]), domain)
        negated = -scores.double().numpy()
        if task.excludes_seen[domain]:
            owner, offset = spans(first[batch], cut[batch])
            own = log.domain[offset] == domain
            negated[owner[own], log.item[offset[own]]] = np.nan  # NaN sorts last.
        best = negated.argsort(1, kind="stable")[:, :top]
        columns = {
            "sequence": batch.repeat(best.shape[1]),
            "rank": np.tile(np.arange(1, best.shape[1] + 1), len(batch)),
            "number": best.ravel(),
            "score": -np.take_along_axis(negated, best, 1).ravel(),
        }
        yield pd.DataFrame(columns).dropna()


def with_reasons(
    table: pd.DataFrame,
    model: Recommender,
    log: Log,
    task: Task,
    domain: int,
    ids: list[np.ndarray],
) -> pd.DataFrame:
    """Adds `role` and `because` to the rows of `top_items`. `ids` are the items', by domain."""
    first, start, cut = _bounds(log, task)
    table, roles, because = table.sort_values("sequence", kind="stable"), [], []

    def described(offset: int, end: int, effect: float) -> dict[str, Any]:
        return {
            "domain": task.catalogue.domains[log.domain[offset]],
            "item": ids[log.domain[offset]][log.item[offset]],
            "back": int(end - offset),
            "effect": effect,
        }

    for _, rows in table.groupby("sequence"):
        at = rows["sequence"].iloc[0]
        past = slice(first[at], cut[at])
        excluded = log.item[past][(log.domain[past] == domain) & task.excludes_seen[domain]]
        history = Histories.gather(log, np.array([at]), start[[at]], cut[[at]])
        items = torch.tensor(rows["number"].to_numpy())
        for role, reasons in explain(model, history, domain, items, torch.from_numpy(excluded)):
            roles.append(None if role is None else role + 1)
            because.append([described(start[at] + r.place, cut[at], r.effect) for r in reasons])
    return table.assign(
        role=pd.array(roles, "Int64"), because=pd.Series(because, table.index, dtype=object)
    )


def _bounds(log: Log, task: Task) -> tuple[Ints, Ints, Ints]:
    """Where each sequence begins, where the part that the model sees does, and where it ends."""
    first, cut = log.bounds[:-1], log.bounds[1:]
    return first, np.maximum(first, cut - (task.catalogue.max_history or len(log))), cut
