"""Ends the search early, at equal trial counts, so that confirming still fits the time."""

import time

from harness.results.manifest import TimeBudget
from harness.sweep.forecast import Forecast

MARGIN = 1.2
"""Forecasts rest on few fits, and leave out the start-up of workers."""


class Clock:
    """Counts on from the time that earlier runs of the same command have spent."""

    def __init__(self, budget: TimeBudget) -> None:
        self.budget, self.began = budget, time.monotonic() - budget.spent

    def tick(self) -> None:
        self.budget.spent = round(time.monotonic() - self.began, 1)

    def allows(self, trials: int, forecast: Forecast) -> bool:
        """Whether every model can have this many trials and then be confirmed."""
        self.tick()
        needed = forecast.seconds_left(trials)
        return needed is not None and self.budget.spent + MARGIN * needed <= self.budget.seconds
