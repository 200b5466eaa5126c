"""A sweep's progress at one moment: plain data, so it can be stored and sent."""

from pydantic import BaseModel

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

    @classmethod
    def of(cls, standing: Standing, running: list[str]) -> "ModelProgress":
        return cls(
            model=standing.model,
            trials=len(standing.trials),
            trial_budget=standing.trial_budget,
            seeds=len(standing.runs),
            seed_budget=standing.seed_budget,
            best=standing.best.value if standing.best else None,
            failures=len(standing.failures),
            finished=standing.finished,
            running=running,
        )


class Progress(BaseModel):
    models: list[ModelProgress]
    seconds: float
    seconds_left: float | None


class Watcher:
    """Told how a sweep is going. Does nothing; subclasses override what they care about.

    While a sweep runs, standard output and error lead to its log file.
    """

    def on_event(self, text: str, routine: bool = False) -> None:
        """Something has happened. A `routine` event also shows in the next `Progress`."""

    def on_progress(self, progress: Progress) -> None:
        """Called about once a second."""
