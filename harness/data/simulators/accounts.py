"""`demo`: shared accounts with planted roles, hours, repeats and cross-domain signal."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from harness.data.events import Dataset

DOMAINS = ("V", "E")
DAY, NEW_YEAR_2024 = 86_400, 1_704_067_200
SIMULATED = "The data is simulated: scores say nothing about real use."


@dataclass(frozen=True)
class Simulation:
    """An account's members each play a role, and take turns at the screen.

    A role has its own share of each domain's catalogue, with a long tail. An event is a repeat,
    a sequel, a link, or else a fresh draw from the share of the member's role.
    """

    seed: int = 0
    accounts: int = 500
    sequences: int = 2
    """Per account: consecutive stretches of its log."""
    length: int = 16
    items: tuple[int, int] = (120, 80)
    roles: int = 4
    switch: float = 0.2
    """Chance, at each event, that the member at the screen is drawn anew."""
    repeat: float = 0.2
    """Chance of an item that the member had before their latest in the domain."""
    sequel: float = 0.25
    """Chance of the fixed successor of the member's latest item in the domain."""
    link: float = 0.35
    """Chance of the fixed partner of the member's latest item in the other domain."""


def simulate(simulation: Simulation | None = None) -> Dataset:
    s = simulation or Simulation()
    rng = np.random.default_rng(s.seed)
    shares = [np.array_split(rng.permutation(size), s.roles) for size in s.items]
    sequel = [_mapping(rng, share, share) for share in shares]
    partner = [_mapping(rng, shares[1 - domain], shares[domain]) for domain in (0, 1)]
    chances = np.cumsum([s.repeat, s.sequel, s.link])

    rows, visits = [], []
    for account in range(s.accounts):
        members = rng.choice(s.roles, rng.integers(1, min(3, s.roles) + 1), replace=False)
        past: dict[int, tuple[list[int], list[int]]] = {role: ([], []) for role in members}
        for step in range(s.sequences * s.length):
            if opens_visit := step == 0 or rng.random() < s.switch:
                role = members[rng.integers(len(members))]
            domain = int(rng.integers(2))
            own, other = past[role][domain], past[role][1 - domain]
            kind = chances.searchsorted(rng.random())
            if kind == 0 and len(own) > 1:
                item = own[-2 - rng.integers(min(len(own) - 1, 4))]
            elif kind == 1 and own:
                item = sequel[domain][own[-1]]
            elif kind == 2 and other:
                item = partner[domain][other[-1]]
            else:
                share = shares[domain][role]
                item = share[int(len(share) * rng.random() ** 3)]
            own.append(item)
            visits.append((opens_visit, (role + 0.5) / s.roles))
            rows.append((f"a{account}", f"{DOMAINS[domain]}{item}", DOMAINS[domain], f"role{role}"))

    events = pd.DataFrame(rows, columns=["account", "item", "domain", "member"]).astype("category")
    events["domain"] = events["domain"].cat.set_categories(DOMAINS)
    events["sequence"], events["order"] = np.divmod(np.arange(len(events)), s.length)
    events["known"] = events["order"]
    events["time"] = _times(rng, *np.array(visits).T.reshape(2, s.accounts, -1)).ravel()
    return Dataset("demo", events, (SIMULATED,))


def _times(rng: np.random.Generator, opens_visit: np.ndarray, habit: np.ndarray) -> np.ndarray:
    """[accounts, events] A visit begins some days after the last, near its member's usual hour.

    `habit` is that hour as a share of the day. A visit's events are ten minutes apart.
    """
    shape, step = habit.shape, np.arange(habit.shape[1])
    day = rng.integers(30, size=(shape[0], 1)) + (opens_visit * rng.integers(2, 9, shape)).cumsum(1)
    begins = np.round((day + habit) * DAY + rng.uniform(-3600, 3600, shape))
    first = np.maximum.accumulate(step * opens_visit.astype(int), axis=1)
    return NEW_YEAR_2024 + np.take_along_axis(begins, first, 1) + 600 * (step - first)


def _mapping(
    rng: np.random.Generator, sources: list[np.ndarray], targets: list[np.ndarray]
) -> dict[int, int]:
    """Sends each role's items in `sources` to that role's items in `targets`."""
    return {
        item: image
        for source, target in zip(sources, targets, strict=True)
        for item, image in zip(source, np.resize(rng.permutation(target), len(source)), strict=True)
    }
