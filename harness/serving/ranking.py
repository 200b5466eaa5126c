"""From looked-up histories to top items, by the evaluator's own code."""

from typing import Any

import numpy as np
import pandas as pd
import torch

from harness.evaluation.evaluator import scored_batches, top_of
from harness.protocols.split import Cases
from harness.results.manifest import Task
from harness.serving.reasons import explain
from lightning_models.base import Recommender
from lightning_models.data.histories import Histories
from lightning_models.data.log import Log


def as_cases(events: pd.DataFrame, account: np.ndarray, task: Task, domain: int) -> Cases:
    """A case with no answer for each sequence, whose training account's number is in `account`.

    `events` has the numbers `sequence`, `domain` and `number`.
    """
    events, kinds = events.sort_values("sequence", kind="stable"), {"time": "f8", "rating": "f4"}
    optional = [name for name in task.optional_columns if name in events]
    log = Log(
        bounds=np.searchsorted(events["sequence"], np.arange(len(account) + 1)),
        account=account.astype(np.int64),
        item=events["number"].to_numpy(np.int64),
        domain=events["domain"].to_numpy(np.int64),
        known=np.zeros(len(events), np.int64),
        lines=None,
        asked="any",
        **{name: events[name].to_numpy(kinds[name]) for name in optional},
    )
    first, end = log.bounds[:-1], log.bounds[1:]
    return Cases(
        log,
        account=account,
        sequence=np.arange(len(account)),
        domain=np.full(len(account), domain),
        start=np.maximum(first, end - (task.catalogue.max_history or len(log))),
        cut=end,
        excluded_stop=end if task.excludes_seen[domain] else first,
        answer_start=end,
        answer_stop=end,
    )


def top_items(model: Recommender, cases: Cases, top: int) -> pd.DataFrame:
    """`sequence, rank, number, score`"""
    tables = []
    for batch, _, scores in scored_batches(model, cases, int(cases.domain[0])):
        best = top_of(scores, top)
        row, place = (best >= 0).nonzero().unbind(1)
        columns = {
            "sequence": batch[row.numpy()],
            "rank": place.numpy() + 1,
            "number": best[row, place].numpy(),
            "score": scores[row, best[row, place]].double().numpy(),
        }
        tables.append(pd.DataFrame(columns))
    return pd.concat(tables, ignore_index=True)


def with_reasons(
    table: pd.DataFrame, model: Recommender, cases: Cases, ids: list[np.ndarray]
) -> pd.DataFrame:
    """Adds `role` and `because` to the rows of `top_items`. `ids` are the items', by domain."""
    log, table, roles, because = cases.log, table.sort_values("sequence", kind="stable"), [], []

    def described(offset: int, end: int, effect: float) -> dict[str, Any]:
        return {
            "domain": model.catalogue.domains[log.domain[offset]],
            "item": ids[log.domain[offset]][log.item[offset]],
            "back": int(end - offset),
            "effect": effect,
        }

    for _, rows in table.groupby("sequence"):
        case = cases.take(rows["sequence"].to_numpy()[:1])
        history = Histories.gather(log, case.sequence, case.start, case.cut)
        items, excluded = torch.tensor(rows["number"].to_numpy()), torch.tensor(case.excluded()[1])
        for role, reasons in explain(model, history, int(case.domain[0]), items, excluded):
            roles.append(None if role is None else role + 1)
            start, end = case.start[0], case.cut[0]
            because.append([described(start + r.place, end, r.effect) for r in reasons])
    return table.assign(
        role=pd.array(roles, "Int64"), because=pd.Series(because, table.index, dtype=object)
    )
