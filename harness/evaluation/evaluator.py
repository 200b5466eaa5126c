"""The one evaluator: every model ranks a domain's whole catalogue for every case."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from harness.evaluation.metrics import per_case
from harness.protocols.split import Cases
from lightning_models.base import Recommender
from lightning_models.histories import Histories
from lightning_models.log import spans

MAX_BATCH = 512
MAX_EVENTS = 1 << 16
MAX_PAIRS = 1 << 23
MAX_SCORES = 1 << 22
"""Scores held at once, which bounds memory whatever the catalogue's size."""


class NotANumberError(ArithmeticError):
    """A model's loss or score is NaN, so no rank of it means anything."""


def evaluate(
    model: Recommender,
    cases: Cases,
    metrics: Sequence[str],
    domains: Sequence[int] | None = None,
    on_batch: Callable[[], None] = lambda: None,
) -> pd.DataFrame:
    """A row per case of `domains` (default: all), with `case, account, domain` and the metrics."""
    was_training = model.training
    model.eval()
    frames = []
    for domain in np.unique(cases.domain).tolist() if domains is None else domains:
        chosen = np.flatnonzero(cases.domain == domain)
        length = (cases.cut - cases.start)[chosen]
        owners, ranks = [], []
        for batch in batches(length, model, domain):
            part = cases.take(chosen[batch])
            owners.append(np.repeat(batch, part.answer_stop - part.answer_start))
            ranks.append(_rank_answers(model, part, domain))
            on_batch()
        case, rank = np.concatenate(owners), torch.cat(ranks).cpu().numpy().astype(np.float64)
        columns = {
            "case": chosen,
            "account": cases.account[chosen],
            "domain": model.catalogue.domains[domain],
        }
        frames.append(pd.DataFrame(columns | {m: per_case(m, case, rank) for m in metrics}))
    model.train(was_training)
    return pd.concat(frames, ignore_index=True)


def domain_means(table: pd.DataFrame) -> dict[str, dict[str, float]]:
    """`{domain: {metric: mean}}` of a table from `evaluate`."""
    means = table.drop(columns=["case", "account"]).groupby("domain", sort=False).mean()
    return {str(domain): {str(m): v for m, v in row.items()} for domain, row in means.iterrows()}


def rank_of(scores: Tensor, item: Tensor) -> Tensor:
    """[Q] The rank, from 1, of `item` [Q] in `scores` [Q, items], where NaN is no candidate.

    Ties go to the lower item number, which is a hash order: see `protocols.numbering`.
    """
    if scores.is_cpu:  # NumPy reads each row once; torch would make five passes over them all.
        counts = [
            1 + np.count_nonzero(row[:at] >= row[at]) + np.count_nonzero(row[at + 1 :] > row[at])
            for row, at in zip(scores.numpy(), item.tolist(), strict=True)
        ]
        own = scores.gather(1, item[:, None])[:, 0]
        return torch.tensor(counts, dtype=torch.float32).masked_fill(own.isnan(), torch.inf)
    return rank_in_parallel(scores, item)


def rank_in_parallel(scores: Tensor, item: Tensor) -> Tensor:
    """`rank_of` for a GPU."""
    own = scores.gather(1, item[:, None])
    earlier = torch.arange(scores.shape[1], device=scores.device) < item[:, None]
    ahead = (scores > own) | ((scores == own) & earlier)
    return (1.0 + ahead.sum(1, dtype=torch.int32)).masked_fill(own[:, 0].isnan(), torch.inf)


def batches(length: np.ndarray, model: Recommender, domain: int) -> Iterator[np.ndarray]:
    """Longest histories first, and fewer of those at once, so that padding stays small."""
    waiting = np.argsort(-length, kind="stable")
    while len(waiting):
        longest = max(1, length[waiting[0]])
        count = min(MAX_BATCH, MAX_SCORES // model.catalogue.sizes[domain], MAX_EVENTS // longest)
        count = max(
            1, min(count, MAX_PAIRS // longest**2) if model.pairwise(model.config) else count
        )
        yield waiting[:count]
        waiting = waiting[count:]


@torch.no_grad()
def _rank_answers(model: Recommender, cases: Cases, domain: int) -> Tensor:
    log, device = cases.log, model.device
    histories = Histories.gather(log, cases.sequence, cases.start, cases.cut)
    scores = model.score(histories.to(device), domain)
    expected = (len(cases), model.catalogue.sizes[domain])
    if scores.shape != expected:
        raise ValueError(f"the model's scores have shape {tuple(scores.shape)}, not {expected}")
    if scores.max().isnan():
        raise NotANumberError("the model gave a NaN score")

    def tensors(row: np.ndarray, offset: np.ndarray) -> tuple[Tensor, Tensor]:
        return torch.from_numpy(row).to(device), torch.from_numpy(log.item[offset]).to(device)

    row, offset = spans(log.bounds[cases.sequence], cases.excluded_stop)
    if (own := log.domain[offset] == domain).any():
        scores = scores.index_put(tensors(row[own], offset[own]), scores.new_tensor(torch.nan))
    rows, items = tensors(*spans(cases.answer_start, cases.answer_stop))
    if len(rows) == len(scores):
        return rank_of(scores, items)
    chunks = zip(rows.split(len(scores)), items.split(len(scores)), strict=True)
    return torch.cat([rank_of(scores[row], item) for row, item in chunks])
