import numpy as np
import ray

from harness.cluster.embedded import embedded_ray
from harness.sweep.shelf import from_shelf, open_shelf


def test_an_array_is_computed_once_per_task_whichever_worker_asks():
    @ray.remote(max_calls=1)
    def ask(shelf, task, value):
        return int(from_shelf(shelf, task, "clusters", lambda: np.array([value]))[0])

    with embedded_ray():
        shelf = open_shelf()
        asked = [("books", 1), ("books", 2), ("music", 3)]
        assert [ray.get(ask.remote(shelf, *pair)) for pair in asked] == [1, 1, 3]
