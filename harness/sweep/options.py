"""The flags of a sweep."""

from pathlib import Path
from typing import Any, Self

from pydantic import model_validator

from harness.durations import parse_duration
from harness.errors import UserError
from harness.evaluation.options import ObjectiveOptions
from harness.options import Options, flag
from harness.registry.options import FitOptions
from harness.training.options import GPUModeOptions


class SweepOptions(ObjectiveOptions, FitOptions):
    models: tuple[Any, ...] = flag(
        (), "a,b", "Names or my_model.py:MyModel. By default the relevant ones."
    )
    trials: int = flag(30, "N", "Search trials per model.", ge=1)
    seeds: int = flag(5, "N", "Runs of each best config.", ge=1)
    space: Path | dict[str, Any] | None = flag(
        None, "FILE", "Search spaces to use in place of the built-in."
    )
    grid: tuple[str, ...] = flag(
        (), "MODEL.KEY=a,b", "Also run its best config with each of these values."
    )
    ablations: bool = flag(False, "", "Also run each model's ablations, with its best config.")
    redo: tuple[Any, ...] = flag((), "MODEL", "Set its results aside and run it again.")
    time_budget: str | None = flag(
        None, "8h", "End the search early enough to finish in this time."
    )
    dry_run: bool = flag(False, "", "Print the plan and its forecast, and stop.")
    show_spaces: bool = flag(
        False, "", "List every model's search ranges and settings in the plan."
    )
    yes: bool = flag(False, "", "Do not ask before a sweep of over a day.")
    out: Path | None = flag(None, "DIR", "By default results/<dataset>-<protocol>.")

    @property
    def budget_seconds(self) -> float | None:
        return parse_duration(self.time_budget, "--time-budget") if self.time_budget else None

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.budget_seconds and self.preset:
            raise UserError("--time-budget shortens the search, and --preset runs none. Drop one.")
        return self


class WhereOptions(Options):
    address: str | None = flag(None, "local|HOST:PORT", "An embedded Ray, or a running one.")
    cluster: Path | None = flag(None, "FILE", "A cluster that `ray up` launched.")
    worker_timeout: str = flag("30m", "TIME", "Stop if no worker comes for this long.")

    @property
    def wait_seconds(self) -> float:
        return parse_duration(self.worker_timeout, "--worker-timeout")


class PlaceOptions(GPUModeOptions, WhereOptions):
    gpus_per_trial: float | None = flag(
        None, "X", "0, a fraction or 1. By default 1, or a share under --gpu-mode fast."
    )
    cpus_per_trial: int = flag(1, "N", "And as many threads.", ge=1)
    workers_per_trial: int = flag(1, "N", "Train each sequence network data-parallel.", ge=1)
    stall_timeout: str = flag(
        "15m", "TIME", "Restart a trial that makes no progress for this long."
    )
