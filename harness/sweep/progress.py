"""A sweep's progress at one moment, with the time left."""

from collections.abc import Iterable
from dataclasses import dataclass
from statistics import fmean

from harness.sweep.coordinator import Running
from harness.sweep.standing import Standing

TYPICAL_EPOCHS = 15
"""Assumed of a model until one of its fits has ended."""


@dataclass(frozen=True)
class Progress:
    standings: list[Standing]
    running: list[Running]
    slots: int
    """Networks that can train at once."""

    def running_for(self, standing: Standing) -> list[Running]:
        key = (standing.task, standing.model)
        return [r for r in self.running if r.job.key == key and r.started]

    def fit_seconds(self, standing: Standing, pruned: bool) -> float | None:
        """The expected length of a fit; with `pruned`, of one that may be cut short."""
        if (own := self._measured(standing, pruned)) is not None:
            return own
        if not standing.entry.trained:
            return 1
        others = [self._measured(s, pruned) for s in self.standings if s.entry.trained]
        return _mean(seconds for seconds in others if seconds is not None)

    def work_left(self, standing: Standing, trials: int | None = None) -> float | None:
        """Worker-seconds until the model is finished, were its budget cut to `trials`."""
        trial, run = self.fit_seconds(standing, True), self.fit_seconds(standing, False)
        if trial is None or run is None:
            return None
        budget = standing.trial_budget if trials is None else min(standing.trial_budget, trials)
        seeds = len(standing.missing_seeds) if standing.searched else standing.seed_budget
        spent = sum(
            min(r.seconds, 0.9 * (trial if r.job.stage == "trial" else run))
            for r in self.running_for(standing)
        )
        return max(0, max(0, budget - len(standing.trials)) * trial + seeds * run - spent)

    def seconds_left(self, trials: int | None = None) -> float | None:
        total, longest = 0.0, 0.0
        for standing in (standing for standing in self.standings if not standing.finished):
            if (work := self.work_left(standing, trials)) is None:
                return None
            total += work
            # However many workers there are, confirming has to wait for the search.
            chain = (1 if standing.searched else 2) * (self.fit_seconds(standing, False) or 0)
            longest = max(longest, min(work, chain))
        return max(total / max(self.slots, 1), longest)

    def _measured(self, standing: Standing, pruned: bool) -> float | None:
        states = ("complete", "pruned") if pruned else ("complete",)
        ended = [trial.seconds for trial in standing.trials if trial.state in states]
        if ended := ended + [run.seconds for run in standing.scored_runs]:
            return fmean(ended)
        epochs = min(standing.entry.max_epochs, TYPICAL_EPOCHS)
        return _mean(
            r.seconds / r.epochs * max(epochs, r.epochs + 0.5)
            for r in self.running_for(standing)
            if r.epochs > 0
        )


class Watcher:
    """Told how a sweep is going. Does nothing; subclasses override what they care about."""

    def on_event(self, text: str, routine: bool = False) -> None:
        """Something has happened. A `routine` event also shows in the next `Progress`."""

    def on_progress(self, progress: Progress) -> None:
        """Called about twice a second."""


def _mean(values: Iterable[float]) -> float | None:
    values = list(values)
    return fmean(values) if values else None
