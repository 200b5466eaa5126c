"""A job with all that a worker needs to run it: the config of a Tune trial."""

from dataclasses import dataclass

import ray
from ray.actor import ActorHandle

from harness.sweep.jobs import Job
from harness.sweep.resources import Shape
from harness.training.progress import Precision


@dataclass(frozen=True)
class WorkOrder:
    job: Job
    shape: Shape
    """Of each worker."""
    workers: int
    precision: Precision
    data: ray.ObjectRef
    """The `Development` data, put in Ray's object store once per sweep."""
    test: ray.ObjectRef | None
    """The test cases, the items' ids and any `Refit` data. None for a search trial."""
    cache: ActorHandle

    def __repr__(self) -> str:
        return str(self.job)
