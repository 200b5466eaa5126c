"""Why PSJNet's roles do not find the members that `demo` plants: the start, training or reading?

Each row changes one of those. The last two ask what the gates could do: one row is taught the
members, and one has a term in Eq. 4 by which a role weighs the event in its own way.

Usage: python benchmarks/role_collapse.py [SEEDS]
"""

import sys
from typing import Any, ClassVar

import pandas as pd
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from harness.data.simulators.accounts import simulate
from harness.protocols.tasks import make_split
from harness.training.fit import fit
from lightning_models.data.indices import IndexedBatch
from lightning_models.psjnet.model import PSJNet, PSJNetConfig
from lightning_models.psjnet.plus import PSJNetPlus
from lightning_models.psjnet.split import RoleUnit

SHARPNESS = 20
"""Turns differences between mean gates, which lie within 0 and 1, into logits."""


class Changed(PSJNet):
    """Subclasses alter each split unit as it is made."""

    def __init__(self, *given: Any) -> None:
        super().__init__(*given)
        for unit in [each for each in self.modules() if isinstance(each, RoleUnit)]:
            self.change(unit)

    def change(self, unit: RoleUnit) -> None:
        raise NotImplementedError


class FarApart(Changed):
    def change(self, unit: RoleUnit) -> None:
        nn.init.normal_(unit.roles, std=2)


class Centred(Changed):
    """An event's role is the one whose gate is furthest above its own mean."""

    def change(self, unit: RoleUnit) -> None:
        gates = unit.gates
        unit.gates = lambda *given: (each := gates(*given)) - each.mean(0)


class Taught(PSJNet):
    owner: ClassVar[Tensor]
    """The planted role of each global item number."""

    def training_step(self, batch: IndexedBatch, *_: Any) -> Tensor:
        histories, loss = batch.histories, super().training_step(batch)
        owner = self.owner[histories.global_items(self.catalogue)]
        for domain in batch.cuts:
            stream, gates = self.gates(histories, domain)
            logits, right = SHARPNESS * gates.mean(-1), owner[stream.row, stream.column]
            loss = loss + F.cross_entropy(logits, right, reduction="sum") / batch.size
        return loss


class OwnWeights(Changed):
    def change(self, unit: RoleUnit) -> None:
        terms, (roles, size) = unit.fixed_terms, unit.roles.shape
        unit.own = nn.Linear(size, roles, bias=False)

        def with_own(source: Tensor, target: Tensor) -> tuple[Tensor, Tensor]:
            gates, candidates = terms(source, target)
            return gates + unit.own(source)[..., None], candidates

        unit.fixed_terms = with_own


ROWS: dict[str, tuple[type[PSJNet], dict[str, Any], int]] = {
    "as in `make demo`": (PSJNet, {}, 4),
    "trained to its stop": (PSJNet, {}, 50),
    "one role": (PSJNet, {"roles": 1}, 50),
    "plain Adam": (PSJNet, PSJNetConfig.plain | {"lr": 0.003}, 50),
    "roles start far apart": (FarApart, {}, 50),
    "gates read against their means": (Centred, {}, 50),
    "own weights for each role": (OwnWeights, {}, 50),
    "taught the members": (Taught, {}, 50),
}


def main(seeds: int) -> None:
    data = simulate()
    split, rows = make_split(data), []
    owner = data.events.groupby("item", observed=True)["member"].first().cat.codes
    Taught.owner = torch.tensor([owner[id] for ids in split.item_ids for id in ids]).long()
    runs = [
        (f"psjnet{variant}", change, kind, settings | {"variant": variant}, epochs)
        for variant in (1, 2)
        for change, (kind, settings, epochs) in ROWS.items()
    ]
    runs.append(("psjnet-plus", "adaptive roles", PSJNetPlus, {"adaptive": True}, 50))
    for model, change, kind, settings, epochs in runs:
        for seed in range(1, seeds + 1):
            config = kind.Config(**settings)
            fitted = fit(kind, config, split.development, seed=seed, max_epochs=epochs)
            for match in fitted.roles(split.development.valid).values():
                shares = 100 * fitted.best.objective, 100 * match.agreement, 100 * match.chance
                rows.append((model, change, *shares, match.roles, match.members))
    columns = ["model", "change", "mrr@20", "pairs right", "by chance", "roles", "members"]
    means = pd.DataFrame(rows, columns=columns).groupby(columns[:2], sort=False).mean()
    print(means.round(2).to_string())


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 3)
