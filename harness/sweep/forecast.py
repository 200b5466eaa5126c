"""How long a sweep has left, from the fits timed so far."""

from collections.abc import Iterable
from dataclasses import dataclass
from statistics import fmean

from harness.results.progress import Progress
from harness.results.run_state import Standing
from harness.sweep.jobs import Running
from harness.sweep.progress import by_model

TYPICAL_EPOCHS = 15
"""Assumed of a model until one of its fits has ended."""


@dataclass(frozen=True)
class Forecast:
    standings: list[Standing]
    running: list[Running]
    slots: int
    """Networks that can train at once."""

    def progress(self, seconds: float) -> Progress:
        models = by_model(self.standings, self.running)
        left = self.seconds_left()
        return Progress(models=models, seconds=seconds, seconds_left=left, slots=self.slots)

    def seconds_left(self, trials: int | None = None) -> float | None:
        """Were the search to end at `trials` per model. None until something has been timed."""
        total, longest = 0.0, 0.0
        for standing in (standing for standing in self.standings if not standing.finished):
            trial, run = self._fit_seconds(standing, True), self._fit_seconds(standing, False)
            if trial is None or run is None:
                return None
            budget = min(standing.trial_budget, trials or standing.trial_budget)
            trials_left = max(0, budget - len(standing.trials))
            seeds_left = len(standing.missing_seeds) if standing.searched else standing.seed_budget
            spent = [
                min(r.seconds, 0.9 * (trial if r.job.stage == "trial" else run))
                for r in self._of(standing)
            ]
            work = max(0, trials_left * trial + seeds_left * run - sum(spent))
            total += work
            # However many workers there are, confirming has to wait for the search.
            chain = (trial if trials_left else 0) + run - max(spent, default=0)
            longest = max(longest, min(work, chain))
        # Work spreads evenly over the slots, except for the chain of fits that ends last.
        return longest + (total - longest) / max(self.slots, 1)

    def _of(self, standing: Standing) -> list[Running]:
        return [r for r in self.running if r.job.key == standing.key and r.started]

    def _fit_seconds(self, standing: Standing, pruned: bool) -> float | None:
        """The expected length of a fit; with `pruned`, of one that may be cut short."""
        if (own := self._measured(standing, pruned)) is not None:
            return own
        if not standing.entry.random:  # A model that only counts.
            return 1
        others = [self._measured(s, pruned) for s in self.standings if s.entry.random]
        return _mean(seconds for seconds in others if seconds is not None)

    def _measured(self, standing: Standing, pruned: bool) -> float | None:
        states = ("complete", "pruned") if pruned else ("complete",)
        ended = [trial.seconds for trial in standing.trials if trial.state in states]
        if ended := ended + [run.seconds for run in standing.scored_runs]:
            return fmean(ended)
        limit = standing.entry.max_epochs
        return _mean(
            r.seconds / r.epochs * min(limit, max(TYPICAL_EPOCHS, r.epochs + 1))
            for r in self._of(standing)
            if r.epochs > 0
        )


def _mean(values: Iterable[float]) -> float | None:
    values = list(values)
    return fmean(values) if values else None
