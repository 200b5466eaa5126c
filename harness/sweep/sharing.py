"""How many trials share a GPU. One of these networks alone leaves it idle most of the time."""

import math

from harness.sweep.jobs import Footprint
from harness.sweep.resources import Capacity, Resources

UNMEASURED, MOST = 4, 12
"""Trials on a GPU until a fit's memory is known, and at any time."""
CPU_SHARE = 0.75
"""Of a node's CPUs, for trials on its GPUs. The rest count and prepare."""
HEADROOM, CONTEXT = 1.25, 1 << 30
"""A trial is allowed this many times the largest peak so far, plus these bytes for CUDA itself."""
RAY_UNITS = 10_000
"""Ray counts a GPU in this many parts."""


class Sharing:
    def __init__(self) -> None:
        self.worst: Footprint | None = None

    def measure(self, footprint: Footprint) -> None:
        """Any fit may land on any GPU, so the largest peak has to fit the smallest of them."""
        worst = self.worst or footprint
        self.worst = Footprint(max(worst.peak, footprint.peak), min(worst.total, footprint.total))

    def share(self, resources: Resources, capacity: Capacity) -> float:
        if resources.workers_per_trial > 1 or not resources.fast:
            return 1
        worst, nodes = self.worst, [node for node in capacity.possible if node.gpus]
        by_memory = worst.total / (HEADROOM * worst.peak + CONTEXT) if worst else UNMEASURED
        by_cpus = max(CPU_SHARE * cpus / resources.cpus_per_trial / gpus for cpus, gpus in nodes)
        trials = max(1, int(min(by_memory, by_cpus, MOST)))
        return math.floor(RAY_UNITS / trials) / RAY_UNITS
