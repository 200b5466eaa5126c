"""A Ray of the sweep's own, which listens on loopback and contacts nothing."""

import os
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from unittest.mock import patch

from harness.sweep.resources import Shape

LOOPBACK_ONLY = {
    "RAY_USAGE_STATS_ENABLED": "0",
    # Despite its name, this makes the node's address 127.0.0.1 on Linux too.
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
}


@contextmanager
def loopback_only() -> Iterator[None]:
    """A Ray started in this block stays on this machine."""
    import ray._private.node
    import ray._private.ray_constants

    with (
        patch.dict(os.environ, LOOPBACK_ONLY),
        patch.object(ray._private.ray_constants, "ENABLE_RAY_CLUSTER", False),
        # The API server asks the cloud metadata addresses where it is, even with the dashboard and
        # usage statistics off. No public option stops it, so pyproject.toml bounds Ray's version.
        patch.object(ray._private.node.Node, "start_api_server"),
    ):
        yield


def this_machine() -> Shape:
    import torch
    from ray._private.utils import get_num_cpus

    # Ray's count honours a container's limit. Torch's honours CUDA_VISIBLE_DEVICES, and is 0 for a
    # build without CUDA.
    return Shape(get_num_cpus(), torch.cuda.device_count())


@contextmanager
def embedded_ray() -> Iterator[None]:
    import ray

    with loopback_only():
        try:
            with _interrupts_deferred():
                gpus = int(this_machine().gpus)
                ray.init(address="local", include_dashboard=False, num_gpus=gpus)
            yield
        finally:
            with _interrupts_deferred():
                ray.shutdown()


@contextmanager
def _interrupts_deferred() -> Iterator[None]:
    """A Ray that is half started, or half stopped, leaves processes behind."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    received = []
    previous = signal.signal(signal.SIGINT, lambda number, _: received.append(number))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, previous)
    if received:
        signal.raise_signal(signal.SIGINT)
