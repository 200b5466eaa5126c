"""The records of trials and runs, and from them how far one model has come on one task."""

from dataclasses import dataclass, field
from typing import Literal

from pydantic import BaseModel

from harness.evaluation.role_match import RoleMatch
from harness.registry.entry import Entry
from harness.registry.space import Settings
from harness.results.manifest import Manifest
from harness.training.progress import Epoch, Precision, Scores
from harness.training.stopping import has_converged

Key = tuple[str, str]
"""Task and model."""


LONG_SEARCH = 6
"""Trials. In a shorter search, a provisional run would add too much to the cost."""

EXTERNAL = "external:"
"""Begins the model name of predictions made by another tool."""


def public(key: Key) -> Key:
    """In files a grid point is part of the task: `all@roles=3`, not `psjnet2@roles=3`."""
    model, at, point = key[1].partition("@")
    return key[0] + at + point, model


def label(key: Key) -> str:
    task, model = key
    return model if task == "all" else f"{task}/{model}"


class TrialRecord(BaseModel):
    """A row of `trials.csv`."""

    task: str
    model: str
    number: int
    state: Literal["complete", "pruned", "failed"]
    value: float | None
    epochs: int
    seconds: float
    params: Settings
    cause: str | None = None


class Setup(BaseModel):
    """Besides the hardware, these decide the last digits of a run's scores."""

    device: str = "cpu"
    threads: int = 1
    workers: int = 1
    precision: Precision = "float32"
    fast: bool = False
    """Whether it had `--gpu-mode fast`."""
    shared_gpu: bool = False
    """Whether other fits could use it too. That changes the run's times, and not its scores."""


class Cost(BaseModel):
    """What one confirmed run took."""

    parameters: int
    """Those that are trained by gradient; or of another model, all the numbers that it keeps."""
    training_seconds: float
    """With preparation, validation and any refit."""
    cases_per_second: float
    """In ranking the test cases."""
    peak_bytes: int
    """On a GPU, of its tensors; and otherwise of the worker's whole process."""


class RunRecord(BaseModel):
    """`run.json`: one seed of a confirmed config."""

    seed: int
    config: Settings
    seconds: float
    cause: str | None = None
    """Why it failed, if it did."""
    depth: int | None = None
    """How far down its ranks are known. None if they all are."""
    best_epoch: dict[str, int | float] = {}
    valid: Scores = {}
    epochs: list[Epoch] = []
    setup: Setup = Setup()
    roles: dict[str, RoleMatch] = {}
    """On the test cases, by domain."""
    cost: Cost | None = None


@dataclass
class Standing:
    """A model's trials and confirmed runs on one task, and what it still lacks."""

    manifest: Manifest
    task: str
    model: str
    trials: list[TrialRecord] = field(default_factory=list)
    stored_runs: dict[int, RunRecord] = field(default_factory=dict)
    parent: "Standing | None" = None
    """The standing of the model that it `follows`. None while that model is being redone."""

    @property
    def key(self) -> Key:
        return self.task, self.model

    @property
    def label(self) -> str:
        return label(self.key)

    @property
    def entry(self) -> Entry:
        return self.manifest.models[self.model]

    @property
    def trial_budget(self) -> int:
        return self.manifest.trial_budget(self.model)

    @property
    def seed_budget(self) -> int:
        return self.manifest.seed_budget(self.model)

    @property
    def searched(self) -> bool:
        if self.entry.follows:
            return self.parent is not None and self.parent.searched
        return len(self.trials) >= self.trial_budget

    @property
    def best(self) -> TrialRecord | None:
        complete = [trial for trial in self.trials if trial.state == "complete"]
        return max(complete, key=lambda trial: (trial.value, -trial.number), default=None)

    @property
    def config(self) -> Settings | None:
        """The config to confirm; None during the search, or if every trial failed."""
        return self.best_so_far if self.searched else None

    @property
    def best_so_far(self) -> Settings | None:
        if self.entry.follows:
            best = self.parent.best_so_far if self.parent else None
            changes = {key: self.entry.base[key] for key in self.entry.differs}
            return None if best is None else best | changes
        if not self.trial_budget:
            return self.entry.base
        return self.entry.base | self.best.params if self.best else None

    @property
    def wants_provisional_run(self) -> bool:
        """A long search is not waited for: one seed of an early config gives the model a row."""
        long = (self.parent or self).trial_budget >= LONG_SEARCH
        return long and not self.searched and not self.stored_runs

    @property
    def stale(self) -> bool:
        """Whether a longer search has found a better config than the stored runs had."""
        if not self.searched or (config := self.config) is None:
            return self.searched and bool(self.stored_runs)
        # A run from before a setting was added is not stale for that.
        return any(config | run.config != config for run in self.stored_runs.values())

    @property
    def runs(self) -> dict[int, RunRecord]:
        return {} if self.stale else dict(sorted(self.stored_runs.items()))

    @property
    def scored_runs(self) -> list[RunRecord]:
        return [run for run in self.runs.values() if run.cause is None]

    @property
    def converged(self) -> bool:
        """False if the epoch limit ended one of its runs before the stopping rule did."""
        return not any(map(self.met_the_limit, self.scored_runs))

    def met_the_limit(self, run: RunRecord) -> bool:
        entry, objective = self.entry, self.manifest.tasks[self.task].objective
        reached = entry.trained and bool(run.epochs) and run.epochs[-1].number >= entry.max_epochs
        return reached and not has_converged(run.epochs, objective, entry.patience)

    @property
    def timed(self) -> bool:
        """Whether one of its fits has run to its end."""
        return bool(self.best or self.scored_runs)

    @property
    def missing_seeds(self) -> list[int]:
        """Seeds start at 1, as search trials use 0."""
        if self.searched and self.config is None:
            return []
        return [seed for seed in range(1, self.seed_budget + 1) if seed not in self.runs]

    @property
    def finished(self) -> bool:
        return self.searched and not self.missing_seeds

    @property
    def failures(self) -> dict[str, str]:
        """The cause of each failed trial and seed."""
        return {f"trial {trial.number}": trial.cause for trial in self.trials if trial.cause} | {
            f"seed {run.seed}": run.cause for run in self.runs.values() if run.cause
        }
