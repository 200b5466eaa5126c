import numpy as np
import pytest
import torch
from support.data import logged

from harness.serving.reasons import explain
from lightning_models.base import ModelConfig, Recommender
from lightning_models.data.histories import Histories


class Planted(Recommender):
    """Each B event adds 1 to the A item of its number. An item's role is its number."""

    def score(self, histories, domain):
        votes = (histories.domain == 1).float()
        return torch.zeros(len(votes), 4).scatter_add(1, histories.item, votes)

    def roles(self, histories, domain):
        return histories.item.where(histories.domain == 1, -1)


def explained(events, items, model=Planted):
    _, catalogue, _ = logged(["A1 A2 A3 A4 B1 B2 B3 B4"])
    domain, item = torch.tensor(events).T[:, None]
    history = Histories(item, domain, torch.tensor([-1]))
    none = torch.tensor([], dtype=torch.long)
    return explain(model(ModelConfig(), catalogue), history, 0, torch.tensor(items), none)


def test_the_events_that_raised_an_item_are_named_with_their_role():
    first, second, unsupported = explained([(1, 2), (0, 1), (1, 2), (1, 3), (0, 2)], [2, 3, 0])
    assert (first.role, [reason.place for reason in first.reasons]) == (2, [2])
    assert (second.role, [reason.place for reason in second.reasons]) == (3, [3])
    assert unsupported == (None, [])
    with_them, without = np.e**2 / (2 + np.e + np.e**2), 1 / (3 + np.e)
    assert first.reasons[0].effect == pytest.approx(np.log(with_them / without))


def test_an_empty_history_and_a_model_without_roles():
    assert explained([(-1, 0)], [1]) == [(None, [])]
    roleless = type("Roleless", (Planted,), {"roles": Recommender.roles})
    ((role, reasons),) = explained([(1, 1)], [1], roleless)
    assert role is None and len(reasons) == 1
