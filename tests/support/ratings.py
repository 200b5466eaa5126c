"""Small rating data for the order-free models."""

from dataclasses import replace
from functools import cache

import torch

from harness.data.simulators.ratings import RatingSimulation, simulate_ratings
from harness.protocols.options import DataOptions
from harness.protocols.tasks import make_split


@cache
def small_ratings(known_accounts=True):
    """The target is domain 0."""
    dataset = simulate_ratings(RatingSimulation(users=60, items=(16, 16, 16), ratings=(4, 3, 3)))
    data = make_split(dataset, DataOptions(target=("books",))).development
    return replace(data, catalogue=replace(data.catalogue, known_accounts=known_accounts))


def randomised(model):
    torch.manual_seed(0)
    for parameter in model.double().parameters():
        torch.nn.init.normal_(parameter, std=0.3)
    return model.eval()
