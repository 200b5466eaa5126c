"""A job with all that a worker needs to run it: the config of a Tune trial."""

from dataclasses import dataclass

import ray
from ray.actor import ActorHandle

from harness.sweep.jobs import Job, Node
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
    driver: str
    """The id of its node."""
    avoid: tuple[str, ...]
    """The ids of broken nodes."""
    files: ray.ObjectRef | None = None
    """By name, the content of each file that the model's settings name."""
    fast: bool = False

    @property
    def label_selector(self) -> dict[str, str]:
        return {"ray.io/node-id": f"!in({','.join(self.avoid)})"} if self.avoid else {}

    def __repr__(self) -> str:
        return str(self.job)


def this_node() -> Node:
    return Node(ray.get_runtime_context().get_node_id(), ray.util.get_node_ip_address())
