"""CDT's time and memory on simulated data the size of its paper's.

Usage: python benchmarks/cdt_cost.py [TIMES_THE_USERS] [cdt|deepcdt]
"""

import resource
import sys
import time

import torch

from harness.data.simulators.ratings import RatingSimulation, simulate_ratings
from harness.protocols.options import DataOptions
from harness.protocols.tasks import make_split
from harness.registry.specs import load_specs, model_class
from harness.training.fit import fit
from harness.training.precision import choose_precision
from lightning_models.base import Workshop
from lightning_models.cdt.model import CDT, CDTConfig

# Users, items and ratings, from the paper's Table I.
DOMAINS = {
    "dvd": (49_151, 14_608, 124_438),
    "electronics": (18_649, 3_975, 23_009),
    "kitchen": (16_114, 5_511, 19_856),
    "music": (69_409, 24_159, 174_180),
    "toys": (9_924, 3_451, 13_147),
    "video": (11_569, 5_223, 36_180),
}
PEOPLE = 100_000  # The paper does not say how its domains' users overlap.


def report(what: str, seconds: float) -> None:
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9  # KiB on Linux.
    print(f"{what}: {seconds:.1f} s; peak memory so far {peak:.2f} GB", flush=True)


def main(times: int, name: str) -> None:
    torch.set_num_threads(1)
    simulation = RatingSimulation(
        users=times * PEOPLE,
        domains=tuple(DOMAINS),
        items=tuple(items for _, items, _ in DOMAINS.values()),
        presence=tuple(users / PEOPLE for users, _, _ in DOMAINS.values()),
        ratings=tuple(ratings / users for users, _, ratings in DOMAINS.values()),
    )
    dataset = simulate_ratings(simulation)
    print(dataset.summary())
    began = time.perf_counter()
    split = make_split(dataset, DataOptions(target=("music",)))
    report("split", time.perf_counter() - began)
    data, workshop = split.development, Workshop()

    for label in "preparation", "preparation with shared clusters":
        model, began = CDT(CDTConfig(), data.catalogue), time.perf_counter()
        model.workshop = workshop
        model.prepare(data.train)
        report(label, time.perf_counter() - began)
        del model

    kind = model_class(load_specs()[name].source)
    config = kind.Config.model_validate({"pretrain_epochs": 1} if name == "deepcdt" else {})
    precision = choose_precision("auto", None, torch.device("cpu"))
    result = fit(kind, config, data, max_epochs=1, precision=precision, workshop=workshop)
    report(f"{name}, one epoch", sum(part.seconds for part in result.best.epochs))
    began = time.perf_counter()
    result.test(split.test)
    report(f"ranking {len(split.test):,} test cases", time.perf_counter() - began)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1, sys.argv[2] if sys.argv[2:] else "cdt")
