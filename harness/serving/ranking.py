"""From looked-up histories to top items, by the evaluator's rules."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
import torch

from harness.evaluation.evaluator import batches
from harness.sweep.manifest import Task
from lightning_models.base import Recommender
from lightning_models.histories import Histories
from lightning_models.log import Log, spans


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
    first, cut = log.bounds[:-1], log.bounds[1:]
    start = np.maximum(first, cut - (task.catalogue.max_history or len(log)))
    for batch in batches(cut - start, task.catalogue.sizes[domain]):
        scores = model.score(Histories.gather(log, batch, start[batch], cut[batch]), domain)
        negated = -scores.double().numpy()
        if task.excludes_seen:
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
