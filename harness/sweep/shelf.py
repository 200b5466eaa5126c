"""Where a sweep's trials leave prepared arrays, such as user clusters, for each other."""

from collections.abc import Callable
from typing import Any

import numpy as np
import ray
from ray.actor import ActorHandle


class Shelf:
    def __init__(self) -> None:
        self.arrays: dict[tuple[str, str], np.ndarray] = {}

    def take(self, task: str, name: str) -> np.ndarray | None:
        return self.arrays.get((task, name))

    def leave(self, task: str, name: str, array: np.ndarray) -> None:
        self.arrays[task, name] = array.copy()  # Out of the object store, which it would pin.


def open_shelf() -> ActorHandle:
    """On the driver's node, which outlives the workers'."""
    here = {"ray.io/node-id": ray.get_runtime_context().get_node_id()}
    return ray.remote(Shelf).options(num_cpus=0, label_selector=here).remote()  # type: ignore


def from_shelf(
    shelf: ActorHandle, task: str, name: str, compute: Callable[[], np.ndarray]
) -> np.ndarray:
    """Trials that start together may each compute it; they get the same array."""
    array: Any = ray.get(shelf.take.remote(task, name))
    if array is None:
        array = compute()
        ray.get(shelf.leave.remote(task, name, array))
    return array
