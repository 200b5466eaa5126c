"""`sweep.json`: what a sweep was asked to do, on what, and where."""

from typing import Any

from pydantic import BaseModel, model_validator

from harness.cluster.where import Where
from harness.protocols.findings import Audit
from harness.protocols.options import DataOptions
from harness.registry.entry import Entry
from lightning_models.log import Catalogue

FORMAT = 2


class Task(BaseModel):
    """One split of the data. Each model is searched and confirmed on each task."""

    target: str | None
    train_share: float | None
    digest: str
    catalogue: Catalogue
    """What the confirmed models were built for."""
    excludes_seen: list[bool]
    """By domain."""
    scales: dict[str, tuple[float, float]] = {}
    """By domain, the factor and shift that brought its ratings to the common scale."""
    optional_columns: list[str]
    """Which of `time` and `rating` its histories have."""
    metrics: list[str]
    objective: str
    audit: Audit
    notes: list[str]

    @model_validator(mode="before")
    @classmethod
    def _one_rule_for_all_domains(cls, raw: Any) -> Any:
        if isinstance(raw.get("excludes_seen"), bool):
            return raw | {
                "excludes_seen": [raw["excludes_seen"]] * len(raw["catalogue"]["domains"])
            }
        return raw


class Environment(BaseModel):
    """Where a part of the sweep ran."""

    started: str
    commit: str | None
    versions: dict[str, str]
    hardware: str
    resources: str
    """What a trial of a network asked for."""


class TimeBudget(BaseModel):
    seconds: float
    trials: int
    """As asked for."""
    spent: float = 0
    cut: int | None = None
    """The trials per model at which the search was ended."""


class Manifest(BaseModel):
    format: int = FORMAT
    dataset: str
    origin: list[str]
    """The arguments that load it: its name or path as typed, and any `Hints.flags`."""
    release: str | None
    notes: list[str]
    data: DataOptions
    preset: str | None
    trials: int
    seeds: int
    tasks: dict[str, Task]
    models: dict[str, Entry]
    skipped: dict[str, str] = {}
    """Models that cannot run on this data, with the reason."""
    redoing: list[str] = []
    """Models whose `--redo` is under way, so that repeating the command resumes it."""
    time_budget: TimeBudget | None = None
    where: Where | None = None
    environments: list[Environment] = []

    def trial_budget(self, model: str) -> int:
        if self.models[model].follows or self.models[model].external_runs:
            return 0
        points = self.models[model].grid()
        return self.trials if points is None else min(self.trials, len(points))

    def seed_budget(self, model: str) -> int:
        entry = self.models[model]
        return entry.external_runs or (self.seeds if entry.random else 1)
