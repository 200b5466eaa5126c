"""The function that Ray Tune runs for each job, and the resources it reserves for it."""

import os
from typing import Any

from ray import tune

from harness.execution.work_order import WorkOrder
from harness.sweep.jobs import Lost, Message


def trainable(config: dict[str, Any]) -> None:
    from harness.execution.worker import release_memory, run_job

    # How long Tune lets a pruned fit unwind before it gives up on reusing the worker.
    os.environ["TUNE_FUNCTION_THREAD_TIMEOUT_S"] = "60"
    order: WorkOrder = config["order"]

    def send(message: Message) -> None:
        tune.report({"message": message})

    if order.workers > 1:
        from harness.execution.data_parallel import run_in_parallel

        send(run_in_parallel(order, send))
        return
    release_memory()
    outcome = run_job(order, send)
    assert outcome is not None
    send(outcome)
    if isinstance(outcome, Lost):
        raise RuntimeError(outcome.cause)  # Tune never reuses a worker whose trial raised.


def placement(config: dict[str, Any]) -> tune.PlacementGroupFactory:
    shape = config["order"].shape
    if config["order"].workers > 1:  # Ray Train reserves its workers' resources by itself.
        return tune.PlacementGroupFactory([{"memory": 1 << 20}])
    return tune.PlacementGroupFactory([{"CPU": shape.cpus, "GPU": shape.gpus}])
