import numpy as np
import ray

from harness.execution.array_cache import from_cache, open_cache
from harness.execution.embedded import embedded_ray


def test_an_array_is_computed_once_per_task_whichever_worker_asks():
    @ray.remote(max_calls=1)
    def ask(cache, task, value):
        return int(from_cache(cache, task, "clusters", lambda: np.array([value]))[0])

    with embedded_ray():
        cache = open_cache()
        asked = [("books", 1), ("books", 2), ("music", 3)]
        assert [ray.get(ask.remote(cache, *pair)) for pair in asked] == [1, 1, 3]
