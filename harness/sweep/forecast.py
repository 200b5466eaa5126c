"""How long a sweep has left, from a few steps of each model and the fits timed so far."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from statistics import fmean

from harness.results.progress import Progress
from harness.results.run_state import Key, Standing
from harness.sweep.jobs import Running
from harness.sweep.progress import by_model

TYPICAL_EPOCHS = 10
"""Assumed of a model that has no estimate, until one of its fits has ended."""
START_SECONDS = 15
"""That Ray and its workers take to start, and the leaderboard to be written."""


@dataclass(frozen=True)
class Forecast:
    standings: list[Standing]
    running: list[Running]
    slots: int
    """Networks that can train at once."""
    estimates: Mapping[str, float] = field(default_factory=dict)
    """By model, the seconds of a fit, as `Probe` gives them."""

    def progress(self, seconds: float, trials: int | None = None) -> Progress:
        models = by_model(self.standings, self.running)
        left = self.seconds_left(trials)
        return Progress(models=models, seconds=seconds, seconds_left=left, slots=self.slots)

    def seconds_left(self, trials: int | None = None) -> float | None:
        """Were the search to end at `trials` per model. None until something has been timed."""
        total, longest = 0.0, 0.0
        for standing in (standing for standing in self.standings if not standing.finished):
            if (left := self._left(standing, trials)) is None:
                return None
            total, longest = total + left[0], max(longest, left[1])
        # Work spreads evenly over the slots, except for the chain of fits that ends last.
        return longest + (total - longest) / max(self.slots, 1)

    def work(self, standing: Standing, trials: int | None = None) -> float | None:
        """The seconds that one slot would need for what the model has left."""
        left = (0.0, 0.0) if standing.finished else self._left(standing, trials)
        return left and left[0]

    def _left(self, standing: Standing, trials: int | None) -> tuple[float, float] | None:
        """Its work, and how much of that must be done in a row."""
        trial, run = self._fit_seconds[standing.key]
        if trial is None or run is None:
            return None
        searcher = standing.parent or standing
        budget = min(standing.trial_budget, trials or standing.trial_budget)
        trials_left, seeds_left = max(0, budget - len(standing.trials)), len(standing.missing_seeds)
        search = min(searcher.trial_budget, trials or searcher.trial_budget)
        if search > max(1, len(searcher.trials)):  # A better config may set the runs so far aside.
            seeds_left = standing.seed_budget + standing.wants_provisional_run
        spent = [
            min(r.seconds, 0.9 * (trial if r.job.stage == "trial" else run))
            for r in self._of(standing)
        ]
        work = max(0, trials_left * trial + seeds_left * run - sum(spent))
        # However many workers there are, confirming has to wait for the search.
        return work, min(work, (trial if trials_left else 0) + run - max(spent, default=0))

    def _of(self, standing: Standing) -> list[Running]:
        return [r for r in self.running if r.job.key == standing.key and r.started]

    @cached_property
    def _fit_seconds(self) -> dict[Key, list[float | None]]:
        """The expected length of a trial, which may be pruned, and of a confirming run."""
        ended = {s.key: [_ended(s, pruned) for pruned in (True, False)] for s in self.standings}
        both = [
            (seconds, self.estimates[s.model])
            for s in self.standings
            if s.entry.trained and s.model in self.estimates and (seconds := ended[s.key][1])
        ]
        pace = sum(real for real, _ in both) / sum(guess for _, guess in both) if both else 1
        known = {}
        for s in self.standings:
            guess = pace * self.estimates[s.model] if s.model in self.estimates else self._so_far(s)
            known[s.key] = [guess if seconds is None else seconds for seconds in ended[s.key]]
        networks = [known[s.key] for s in self.standings if s.entry.random]
        usual = [_mean(pair[at] for pair in networks) for at in (0, 1)]
        return {
            s.key: [
                own if own is not None else usual[at] if s.entry.random else 1
                for at, own in enumerate(known[s.key])
            ]
            for s in self.standings
        }

    def _so_far(self, standing: Standing) -> float | None:
        limit = standing.entry.max_epochs
        return _mean(
            r.seconds / r.epochs * min(limit, max(TYPICAL_EPOCHS, r.epochs + 1))
            for r in self._of(standing)
            if r.epochs > 0
        )


def _ended(standing: Standing, pruned: bool) -> float | None:
    states = ("complete", "pruned") if pruned else ("complete",)
    trials = [trial.seconds for trial in standing.trials if trial.state in states]
    return _mean(trials + [run.seconds for run in standing.scored_runs])


def _mean(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return fmean(known) if known else None
