"""`demo-ratings`: a few ratings per user and domain, with tastes that carry across domains."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from harness.data.events import Dataset
from harness.data.sequences import as_sequences
from harness.data.simulators.accounts import SIMULATED


@dataclass(frozen=True)
class RatingSimulation:
    """Each user and item has one taste. Users mostly pick items of theirs, and rate those higher.

    A user has too few ratings in any one domain to show their taste for sure, so the other
    domains help.
    """

    seed: int = 0
    users: int = 2000
    domains: tuple[str, ...] = ("books", "films", "music")
    items: tuple[int, ...] = (240, 240, 240)
    presence: tuple[float, ...] = (0.8, 0.8, 0.8)
    """Chance that a user is active in each domain."""
    ratings: tuple[float, ...] = (6, 6, 6)
    """Mean per active user and domain, before repeated pairs are dropped."""
    tastes: int = 8
    loyalty: float = 0.7
    """Chance that a pick is of the user's own taste."""


def simulate_ratings(simulation: RatingSimulation | None = None) -> Dataset:
    s = simulation or RatingSimulation()
    rng = np.random.default_rng(s.seed)
    taste, generosity = rng.integers(s.tastes, size=s.users), rng.normal(0, 0.3, s.users)
    frames = []
    for domain, items, presence, mean in zip(
        s.domains, s.items, s.presence, s.ratings, strict=True
    ):
        active = np.flatnonzero(rng.random(s.users) < presence)
        user = np.repeat(active, rng.geometric(1 / mean, len(active)))
        loyal = rng.random(len(user)) < s.loyalty
        picked = np.where(loyal, taste[user], rng.integers(s.tastes, size=len(user)))
        place = (items // s.tastes * rng.random(len(user)) ** 2.5).astype(int)  # A long tail.
        item = rng.permutation(items)[place * s.tastes + picked]
        stars = (
            2.7 + 1.5 * (picked == taste[user]) + generosity[user] + rng.normal(0, 0.6, len(user))
        )
        frame = pd.DataFrame({"account": user, "item": item, "rating": stars.round().clip(1, 5)})
        frame = frame.drop_duplicates(["account", "item"]).astype({"account": str, "item": str})
        frames.append(frame.assign(item=domain + frame["item"], domain=domain))
    kinds = dict.fromkeys(["account", "item", "domain"], "category") | {"rating": "float32"}
    events = as_sequences(pd.concat(frames).astype(kinds), ordered=False)
    return Dataset("demo-ratings", events, (SIMULATED,), ordered=False)
