"""One job trained data-parallel by several Ray Train workers. Rank 0 validates and reports."""

import tempfile
import threading
from collections.abc import Callable
from typing import Any

import ray
from ray.train import RunConfig, ScalingConfig, get_context
from ray.train.torch import TorchTrainer, get_device
from ray.util.queue import Queue

from harness.sweep.jobs import Done, Failed, Lost, Message
from harness.sweep.order import Order
from harness.sweep.worker import run_job


def run_in_parallel(order: Order, send: Callable[[Message], None]) -> Done | Failed | Lost:
    """The workers end with this process, which Tune never reuses in a data-parallel sweep."""
    here = {"ray.io/node-id": ray.get_runtime_context().get_node_id()}
    queue = Queue(actor_options={"num_cpus": 0, "label_selector": here})
    shape = order.shape
    scaling = ScalingConfig(
        num_workers=order.workers,
        use_gpu=bool(shape.gpus),
        resources_per_worker={"CPU": shape.cpus, "GPU": shape.gpus},
    )
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        trainer = TorchTrainer(
            _each_worker,
            train_loop_config={"order": order, "queue": queue},
            scaling_config=scaling,
            run_config=RunConfig(storage_path=scratch),
        )

        def train() -> None:
            try:
                trainer.fit()
            finally:
                queue.put(Lost("one of its workers or nodes died"))  # Unless an outcome came first.

        threading.Thread(target=train, daemon=True).start()
        while not isinstance(message := queue.get(), Done | Failed | Lost):
            send(message)
    return message


def _each_worker(config: dict[str, Any]) -> None:
    queue, leads = config["queue"], get_context().get_world_rank() == 0
    outcome = run_job(config["order"], queue.put if leads else lambda _: None, get_device())
    if outcome is not None:
        queue.put(outcome)
