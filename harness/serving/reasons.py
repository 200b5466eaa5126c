"""Why an item was recommended: what the model would make of it without each item of the history."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from harness.evaluation.batching import batches
from lightning_models.base import Recommender
from lightning_models.data.histories import Histories

SHOWN = 3
NOISE = 1e-3
"""A smaller effect is no reason."""


class Reason(NamedTuple):
    place: int
    """In the history, of the item's newest event."""
    effect: float
    """How far the recommended item's log-softmax score falls without the item's events."""


class Explanation(NamedTuple):
    role: int | None
    """That of the events with the greatest effect together."""
    reasons: list[Reason]
    """The strongest first."""


@torch.no_grad()
def explain(
    model: Recommender, history: Histories, domain: int, items: Tensor, excluded: Tensor
) -> list[Explanation]:
    """For each of `items`, from a batch of one history. `excluded` items are no candidates."""
    length = int(history.length)
    if not length:
        return [Explanation(None, []) for _ in items]
    key = history.item[0] * len(model.catalogue.sizes) + history.domain[0]
    _, group, times = key.unique(return_inverse=True, return_counts=True)
    newest = times.scatter_reduce(0, group, torch.arange(length), "amax", include_self=False)

    def strength(histories: Histories) -> Tensor:
        scores = model.score(histories, domain).double().index_fill(1, excluded, -torch.inf)
        return scores.log_softmax(1)[:, items]

    chunks = batches(np.full(len(times), length), model, domain)
    without = [strength(history.keeping(group != torch.tensor(c)[:, None])) for c in chunks]
    effects = (strength(history) - torch.cat(without)).T  # [items, the history's items]
    effects = effects.where(effects > NOISE, 0)

    roles = model.roles(history, domain)
    given = torch.full_like(group, -1) if roles is None else roles[0]
    by_role = effects.new_zeros(len(items), int(given.max()) + 2)
    by_role = by_role.index_add(1, given + 1, (effects / times)[:, group])[:, 1:]
    strongest = effects.argsort(dim=1, descending=True, stable=True)[:, :SHOWN]
    return [
        Explanation(
            int(role.argmax()) if role.any() else None,
            [Reason(int(newest[at]), float(effect[at])) for at in best if effect[at]],
        )
        for effect, role, best in zip(effects, by_role, strongest, strict=True)
    ]
