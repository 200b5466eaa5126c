"""A sweep's progress at one moment: plain data, so it can be stored and sent."""

from statistics import fmean

from pydantic import BaseModel

from harness.sweep.jobs import Running
from harness.sweep.standing import Standing


class ModelProgress(BaseModel):
    model: str
    trials: int
    trial_budget: int
    seeds: int
    seed_budget: int
    best: float | None
    failures: int
    finished: bool
    running: list[str]


def by_model(standings: list[Standing], running: list[Running]) -> list[ModelProgress]:
    """Summed over each model's tasks; its best score is their mean."""
    rows = []
    for model in dict.fromkeys(standing.model for standing in standings):
        tasks = [standing for standing in standings if standing.model == model]
        best = [task.best.value or 0 for task in tasks if task.best]
        row = ModelProgress(
            model=model,
            trials=sum(len(task.trials) for task in tasks),
            trial_budget=sum(task.trial_budget for task in tasks),
            seeds=sum(len(task.runs) for task in tasks),
            seed_budget=sum(task.seed_budget for task in tasks),
            best=fmean(best) if best else None,
            failures=sum(len(task.failures) for task in tasks),
            finished=all(task.finished for task in tasks),
            running=[
                f"{r.job.stage} {r.job.number}, epoch {r.epochs:.1f}"
                for r in running
                if r.started and r.job.key[1] == model
            ],
        )
        rows.append(row)
    return rows


class Progress(BaseModel):
    models: list[ModelProgress]
    seconds: float
    seconds_left: float | None
    slots: int = 1
    """Networks that can train at once."""


class Watcher:
    """Told how a sweep is going. Does nothing; subclasses override what they care about.

    While a sweep runs, standard output and error lead to its log file.
    """

    def on_event(self, text: str, routine: bool = False) -> None:
        """Something has happened. A `routine` event also shows in the next `Progress`."""

    def on_progress(self, progress: Progress) -> None:
        """Called about once a second."""
