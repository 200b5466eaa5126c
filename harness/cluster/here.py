"""Fitting a plan to the hardware that it is about to run on."""

from dataclasses import replace

import torch

from harness.errors import UserError
from harness.execution.embedded import this_machine
from harness.results.where import Where
from harness.sweep.forecast import Forecast
from harness.sweep.plan import Plan
from harness.sweep.probe import Probe
from harness.sweep.resources import Capacity, Resources
from harness.sweep.resume import outlook
from harness.training.gpus import find_gpus
from harness.training.precision import choose_precision


def size_up(plan: Plan, where: Where, resources: Resources) -> tuple[Plan, Forecast]:
    """The plan with its precision and its estimates, and the forecast for this machine.

    Nothing is known yet of a cluster's nodes, so there `auto` is float32.
    """
    nodes = [this_machine()]
    here, local = Capacity(nodes, nodes), where.kind == "local"
    device = torch.device("cuda" if local and resources.shape(here).gpus else "cpu")
    if local or plan.precision != "auto":
        precision = choose_precision(plan.precision, plan.manifest.preset, device)
        plan = replace(plan, manifest=plan.manifest.model_copy(update={"precision": precision}))
    standings, estimates = outlook(plan), {}
    left = [standing for standing in standings if not standing.finished]
    if local and left:  # Without waiting for Ray to say the same.
        if resources.gpus_per_trial and not nodes[0].gpus and (problem := find_gpus().problem):
            raise UserError(f"{problem} Or drop --gpus-per-trial.")
        resources.check(here, any(standing.entry.trained for standing in left))
    if untimed := {standing.model: standing.entry for standing in left if not standing.timed}:
        splits = sorted(plan.splits.values(), key=lambda split: len(split.development.valid))
        probe = Probe(
            list(untimed.values()),
            splits[len(splits) // 2].development,
            device,
            resources.cpus_per_trial if local else 1,
            standings[0].manifest.precision,
            resources.fast,
        )
        estimates = probe.estimates()
    slots = resources.slots(here.nodes, here) if local else 1
    forecast = Forecast(standings, [], slots, estimates)
    return replace(plan, estimates=estimates if local else {}), forecast
