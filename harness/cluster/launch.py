"""Running a plan at the place that was decided for it."""

import os

import torch

from harness.cluster.remote import run_on_cluster
from harness.execution.connection import probe
from harness.execution.run import run_sweep
from harness.report.leaderboard import Leaderboard
from harness.results.where import Where
from harness.sweep.plan import Plan
from harness.sweep.progress import Watcher
from harness.sweep.resources import Capacity, Resources, Shape
from harness.sweep.resume import outlook


def launch(plan: Plan, where: Where, resources: Resources, watcher: Watcher) -> Leaderboard:
    """A finished sweep needs no Ray, so its command still prints the table after `ray down`."""
    if left := [standing for standing in outlook(plan) if not standing.finished]:
        if where.kind == "cluster":
            return run_on_cluster(plan, resources, watcher, where)
        if where.kind == "local":  # Without waiting for Ray to say the same.
            here = [Shape(os.cpu_count() or 1, torch.cuda.device_count())]
            resources.check(Capacity(here, here), any(s.entry.trained for s in left))
        probe(where)
        plan = plan.at(where)
    return run_sweep(plan, resources, watcher, where if where.kind != "cluster" else None)
