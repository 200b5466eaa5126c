"""A sweep against the sum of its trials, and the commands that must feel instant."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from pydantic import BaseModel

from harness.data.events import Dataset
from harness.execution.run import run_sweep
from harness.protocols.options import DataOptions
from harness.registry.resolve import resolve
from harness.results.progress import Progress
from harness.sweep.plan import plan_sweep
from harness.sweep.progress import Watcher
from harness.sweep.resources import Resources
from lightning_models.layers.gpu_mode import is_fast


class SweepTimes(BaseModel):
    model: str
    trials: int
    workers: int
    trial_seconds: float
    """Summed."""
    wall_seconds: float
    """From the call to the end of the last trial."""
    startup_seconds: float
    """Until the first trial began."""
    busy: float
    """The share of the workers' time after that, which trials filled."""
    help_seconds: float
    leaderboard_seconds: float


class _Ends(Watcher):
    def __init__(self) -> None:
        self.began, self.slots = time.perf_counter(), 1
        self.ends: dict[int, float] = {}

    def on_event(self, text: str, routine: bool = False) -> None:
        if routine and (words := text.split())[1] == "trial":
            self.ends[int(words[2])] = time.perf_counter() - self.began

    def on_progress(self, progress: Progress) -> None:
        self.slots = progress.slots


def time_sweep(
    dataset: Dataset, options: DataOptions, model: str, trials: int, gpu: bool
) -> SweepTimes:
    """One-epoch trials of one size, on an embedded Ray."""
    entry = resolve([model], preset="paper", max_epochs=1)[model]
    entry = entry.model_copy(update={"search": {"lr": resolve([model])[model].search["lr"]}})
    with tempfile.TemporaryDirectory() as scratch:
        plan = plan_sweep(
            dataset, {model: entry}, options, trials=trials, seeds=1, out=Path(scratch)
        )
        watch = _Ends()
        run_sweep(plan, Resources(gpus_per_trial=None if gpu else 0, fast=is_fast()), watch)
        seconds = {trial.number: trial.seconds for trial in plan.folder.trials()}
        commands = _command("--help"), _command("leaderboard", scratch)
    startup = min(end - seconds[number] for number, end in watch.ends.items())
    wall, workers = max(watch.ends.values()), min(watch.slots, trials)
    return SweepTimes(
        model=model,
        trials=len(seconds),
        workers=workers,
        trial_seconds=sum(seconds.values()),
        wall_seconds=wall,
        startup_seconds=startup,
        busy=sum(seconds.values()) / (workers * (wall - startup)),
        help_seconds=commands[0],
        leaderboard_seconds=commands[1],
    )


def _command(*words: str) -> float:
    seconds = []
    for _ in range(3):
        began = time.perf_counter()
        subprocess.run([sys.executable, "-m", "harness", *words], check=True, capture_output=True)
        seconds.append(time.perf_counter() - began)
    return median(seconds)
