"""What each job asks of the cluster, and how many fit."""

from dataclasses import dataclass, field
from typing import NamedTuple

from harness.durations import parse_duration
from harness.errors import UserError
from harness.sweep.jobs import Job
from harness.sweep.options import PlaceOptions

MAX_OPEN_JOBS = 512


class Shape(NamedTuple):
    cpus: float
    gpus: float

    def holds(self, other: "Shape") -> int:
        """How many of `other` fit side by side. A fraction cannot span two GPUs."""
        count = self.cpus // other.cpus
        if other.gpus:
            count = min(count, int(self.gpus) * int(1 / other.gpus + 1e-9))
        return int(count)


LIGHT = Shape(1, 0)
"""What a job takes that trains no network."""


@dataclass(frozen=True)
class Capacity:
    nodes: list[Shape]
    """Alive now, and not known to be broken."""
    possible: list[Shape]
    """Those, and all that an autoscaler may add."""
    awaited: int = 0
    """Machines that are being set up, and whose resources nobody has declared."""
    launched: bool = False
    """Whether Ray's launcher started it, so that it has an autoscaler."""
    troubles: dict[str, str] = field(default_factory=dict)
    """By topic, why the autoscaler could not add a worker. The latest comes last."""
    broken: list[str] = field(default_factory=list)
    """What is wrong with each node that has failed the device check."""

    @property
    def has_gpu(self) -> bool:
        return any(node.gpus for node in self.possible)


@dataclass(frozen=True)
class Resources:
    cpus_per_trial: int = 1
    gpus_per_trial: float | None = None
    """By default a whole GPU if the cluster has or can get one, else none."""
    workers_per_trial: int = 1
    """Processes that train one sequence network, each with the CPUs and GPUs above."""
    stall_seconds: float = 900
    wait_seconds: float = 1800
    """For a worker to take a job."""
    fast: bool = False
    """Whether GPUs take the fast paths, and are shared unless `gpus_per_trial` says otherwise."""

    def __post_init__(self) -> None:
        gpus = self.gpus_per_trial or 0
        if not (gpus == 0 or 0.01 <= gpus <= 1):
            raise UserError(
                "--gpus-per-trial must be 0, or from 0.01 to 1. "
                "To train one network on several GPUs, use --workers-per-trial."
            )
        if 0 < gpus < 1 < self.workers_per_trial:
            raise UserError("The workers of one trial cannot share a GPU. Drop --gpus-per-trial.")

    @classmethod
    def of(cls, place: PlaceOptions) -> "Resources":
        stall = parse_duration(place.stall_timeout, "--stall-timeout")
        shape = place.cpus_per_trial, place.gpus_per_trial, place.workers_per_trial
        return cls(*shape, stall, place.wait_seconds, place.fast)

    def shape(self, capacity: Capacity) -> Shape:
        """That of one process that trains a network."""
        gpus = float(capacity.has_gpu) if self.gpus_per_trial is None else self.gpus_per_trial
        return Shape(self.cpus_per_trial, gpus)

    def shape_of(self, job: Job, capacity: Capacity) -> Shape:
        if not job.entry.trained or job.phase == "preparing":
            return LIGHT
        return Shape(self.cpus_per_trial, 1) if job.alone else self.shape(capacity)

    def workers_of(self, job: Job) -> int:
        return self.workers_per_trial if job.entry.data_parallel and job.phase != "preparing" else 1

    def slots(self, nodes: list[Shape], capacity: Capacity) -> int:
        """How many networks can train at once on `nodes`."""
        return sum(node.holds(self.shape(capacity)) for node in nodes) // self.workers_per_trial

    def undecided(self, capacity: Capacity) -> bool:
        """Whether machines that are still to join could change what trials ask for, or can get."""
        open_question = self.gpus_per_trial is None and not capacity.has_gpu
        fits = self.slots(capacity.possible, capacity)
        return capacity.awaited > 0 and (open_question or not fits)

    def check(self, capacity: Capacity, trains: bool) -> None:
        """Refuse a request that could only wait for ever."""
        if not any(node.cpus >= 1 for node in capacity.possible):
            raise UserError("This Ray has no CPU to run trials on. Add a worker node.")
        if trains and not self.slots(capacity.possible, capacity):
            cpus, gpus = self.shape(capacity)
            raise UserError(
                f"A trial asks for {self.workers_per_trial} x ({cpus} CPU, {gpus:g} GPU), which "
                f"never fits: this Ray can have at most {describe(capacity.possible)}. Lower "
                "--gpus-per-trial, --cpus-per-trial or --workers-per-trial."
            )


def describe(nodes: list[Shape]) -> str:
    cpus, gpus = sum(node.cpus for node in nodes), sum(node.gpus for node in nodes)
    return f"{cpus:g} CPU and {gpus:g} GPU on {len(nodes)} node{'s' * (len(nodes) != 1)}"
