"""A cache of prepared arrays, such as user clusters, that a sweep's trials share."""

from collections.abc import Callable
from typing import Any

import numpy as np
import ray
from ray.actor import ActorHandle


class ArrayCache:
    def __init__(self) -> None:
        self.arrays: dict[tuple[str, str], np.ndarray] = {}

    def take(self, task: str, name: str) -> np.ndarray | None:
        return self.arrays.get((task, name))

    def leave(self, task: str, name: str, array: np.ndarray) -> None:
        self.arrays[task, name] = array.copy()  # Out of the object store, which it would pin.


def open_cache() -> ActorHandle:
    """On the driver's node, which outlives the workers'."""
    here = {"ray.io/node-id": ray.get_runtime_context().get_node_id()}
    return ray.remote(ArrayCache).options(num_cpus=0, label_selector=here).remote()  # type: ignore


def from_cache(
    cache: ActorHandle, task: str, name: str, compute: Callable[[], np.ndarray]
) -> np.ndarray:
    """Trials that start together may each compute it; they get the same array."""
    array: Any = ray.get(cache.take.remote(task, name))
    if array is None:
        array = compute()
        ray.get(cache.leave.remote(task, name, array))
    return array
