"""The code, libraries and hardware behind a sweep's numbers."""

import platform
import subprocess
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path

import ray

from harness.sweep.manifest import Environment
from harness.sweep.resources import Capacity, describe

LIBRARIES = ("crossrec-harness", "torch", "pytorch-lightning", "ray", "optuna", "numpy", "pandas")


def current_environment(capacity: Capacity) -> Environment:
    kinds = [name for name in ray.cluster_resources() if name.startswith("accelerator_type:")]
    gpus = "".join(f", {name.partition(':')[2]}" for name in sorted(kinds))
    return Environment(
        started=datetime.now(UTC).isoformat(timespec="seconds"),
        commit=commit(),
        versions={"python": platform.python_version()} | {n: version(n) for n in LIBRARIES},
        hardware=f"{describe(capacity.nodes)} ({platform.system()} {platform.machine()}{gpus})",
    )


def commit() -> str | None:
    """That of the harness's own checkout, if it runs from one."""
    root = Path(__file__).parents[2]
    if not (root / ".git").exists():
        return None
    command = ["git", "describe", "--always", "--dirty", "--abbrev=40", "--exclude=*"]
    try:
        return subprocess.run(command, cwd=root, capture_output=True, text=True).stdout.strip()
    except FileNotFoundError:
        return None
