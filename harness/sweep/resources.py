"""What each job asks of the cluster, and how many fit."""

from dataclasses import dataclass
from typing import NamedTuple

from harness.errors import UserError
from harness.sweep.jobs import Job


class Shape(NamedTuple):
    cpus: float
    gpus: float

    def holds(self, other: "Shape") -> int:
        """How many of `other` fit side by side. A fraction cannot span two GPUs."""
        count = self.cpus // other.cpus
        if other.gpus:
            count = min(count, int(self.gpus) * int(1 / other.gpus + 1e-9))
        return int(count)


@dataclass(frozen=True)
class Capacity:
    nodes: list[Shape]
    """Alive now."""
    possible: list[Shape]
    """Every node there can be once an autoscaler has added all that it may."""


@dataclass(frozen=True)
class Resources:
    cpus_per_trial: int = 1
    gpus_per_trial: float | None = None
    """By default a whole GPU if the cluster has or can get one, else none."""
    workers_per_trial: int = 1
    stall_seconds: float = 900

    def __post_init__(self) -> None:
        if not 0 <= (self.gpus_per_trial or 0) <= 1:
            raise UserError(
                "--gpus-per-trial must be between 0 and 1. "
                "To train one network on several GPUs, use --workers-per-trial."
            )

    def shape(self, capacity: Capacity) -> Shape:
        """That of one training process."""
        gpus = self.gpus_per_trial
        if gpus is None:
            gpus = 1 if any(node.gpus for node in capacity.possible) else 0
        return Shape(self.cpus_per_trial, gpus)

    def shape_of(self, job: Job, capacity: Capacity) -> Shape:
        if not job.max_epochs:
            return Shape(1, 0)
        return Shape(self.cpus_per_trial, 1) if job.alone else self.shape(capacity)

    def slots(self, nodes: list[Shape], capacity: Capacity) -> int:
        """How many networks can train at once on `nodes`."""
        return sum(node.holds(self.shape(capacity)) for node in nodes) // self.workers_per_trial

    def check(self, capacity: Capacity, trains: bool) -> None:
        """Refuse a request that could only wait for ever."""
        if trains and not self.slots(capacity.possible, capacity):
            cpus, gpus = self.shape(capacity)
            raise UserError(
                f"A trial asks for {self.workers_per_trial} x ({cpus} CPU, {gpus:g} GPU), but this "
                f"Ray can never have more than {describe(capacity.possible)}. Lower "
                "--gpus-per-trial, --cpus-per-trial or --workers-per-trial."
            )
        if not any(node.cpus >= 1 for node in capacity.possible):
            raise UserError("This Ray has no CPU to run trials on. Add a worker node.")


def describe(nodes: list[Shape]) -> str:
    cpus, gpus = sum(node.cpus for node in nodes), sum(node.gpus for node in nodes)
    return f"{cpus:g} CPU and {gpus:g} GPU on {len(nodes)} node{'s' * (len(nodes) != 1)}"
