"""What a sweep will cost, and what would fit into a day."""

import sys

from rich.prompt import Confirm

from harness.display.console import notes
from harness.durations import duration
from harness.errors import UserError
from harness.report.tables.captions import count
from harness.results.manifest import TimeBudget
from harness.results.where import Where
from harness.sweep.forecast import START_SECONDS, Forecast
from harness.sweep.time_budget import planned_trials, trials_within

DAY = 86_400


def total_seconds(forecast: Forecast) -> float | None:
    seconds = forecast.seconds_left(planned_trials(forecast))
    return seconds and seconds + START_SECONDS


def cost_notes(forecast: Forecast, where: Where) -> list[str]:
    manifest, seconds = forecast.standings[0].manifest, total_seconds(forecast)
    if seconds is None:
        return ["No model could be timed, so the forecast comes with the first fits."]
    if not seconds:
        return []
    if where.kind != "local":
        return [
            f"One core of this machine would need about {duration(forecast.seconds_left() or 0)}. "
            "The cluster's own forecast comes with its first fits."
        ]
    line = f"Forecast: about {duration(seconds)}, with {count(forecast.slots, 'fit')} at a time"
    if (trials := planned_trials(forecast)) and trials < manifest.trials:
        line += f" and {trials} of {manifest.trials} trials per model"
    lines = [f"{line}."]
    unfinished = (
        s.model for s in forecast.standings if s.entry.trained and not (s.finished or s.timed)
    )
    if untimed := [name for name in dict.fromkeys(unfinished) if name not in forecast.estimates]:
        lines.append(f"{', '.join(untimed)} could not be timed, and counts as an average model.")
    if manifest.time_budget and seconds > manifest.time_budget.seconds - manifest.time_budget.spent:
        lines.append(
            "That is over the time budget, since the first trial and the seeds always run."
        )
    if seconds > DAY:
        lines.append(f"That is over a day. {_within_a_day(forecast)}")
    return lines


def ask_if_long(forecast: Forecast, where: Where) -> None:
    """Only on a terminal, and not if a time budget has allowed for it."""
    budget, seconds = forecast.standings[0].manifest.time_budget, total_seconds(forecast) or 0
    long = where.kind == "local" and seconds > max(DAY, budget.seconds if budget else 0)
    if not (long and sys.stdin and sys.stdin.isatty() and sys.stderr.isatty()):
        return
    if not Confirm.ask("Start it?", console=notes(), default=False):
        raise UserError("Nothing was started. --yes skips the question.")


def _within_a_day(forecast: Forecast) -> str:
    manifest, ways = forecast.standings[0].manifest, []
    if not manifest.preset and (forecast.seconds_left(1) or 0) <= DAY:
        trials = trials_within(TimeBudget(seconds=DAY, trials=manifest.trials), forecast)
        ways.append(f"--time-budget 24h, with about {count(trials, 'trial')} per model")
    work: dict[str, float] = {}
    for standing in forecast.standings:
        model = standing.entry.follows or standing.model
        work[model] = work.get(model, 0) + (forecast.work(standing) or 0) / forecast.slots
    quickest = sorted(work, key=work.__getitem__)
    while sum(work[model] for model in quickest) > DAY:
        quickest.pop()
    if quickest:
        ways.append(f"--models {','.join(quickest)}")
    if not ways:
        return "No model fits into one: use fewer --seeds or --max-epochs, or a cluster."
    return f"One would do for {'; or for '.join(ways)}."
