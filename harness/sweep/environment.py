"""The code, libraries and hardware behind a sweep's numbers."""

import platform
import subprocess
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path

from harness import __version__
from harness.results.manifest import Environment
from harness.sweep.resources import Capacity, Resources, describe

LIBRARIES = ("torch", "pytorch-lightning", "ray", "optuna", "numpy", "pandas", "lightgbm")


def environment(
    commit: str | None, capacity: Capacity, resources: Resources, gpu_types: list[str]
) -> Environment:
    machine = ", ".join([f"{platform.system()} {platform.machine()}", *gpu_types])
    cpus, gpus = resources.shape(capacity)
    versions = {"python": platform.python_version(), "crossrec-harness": __version__}
    return Environment(
        started=datetime.now(UTC).isoformat(timespec="seconds"),
        commit=commit,
        versions=versions | {name: version(name) for name in LIBRARIES},
        hardware=f"{describe(capacity.nodes)} ({machine})",
        resources=f"{resources.workers_per_trial} x ({cpus} CPU, {gpus:g} GPU)",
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
