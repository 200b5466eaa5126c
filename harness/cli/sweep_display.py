"""A sweep's progress: a live table on a terminal, plain lines elsewhere."""

import os
import time

from rich.console import Group
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Table
from rich.text import Text

from harness.cli.console import notes
from harness.sweep.progress import Progress, Watcher

PLAIN_SECONDS = 30


class SweepDisplay(Watcher):
    def __init__(self) -> None:
        # A descriptor of its own, since the sweep sends standard error to its log file.
        self.console = notes(os.fdopen(os.dup(2), "w", errors="replace"))
        self.live = Live(
            console=self.console, auto_refresh=False, redirect_stdout=False, redirect_stderr=False
        )
        self.began = self.printed = time.monotonic()

    def __enter__(self) -> "SweepDisplay":
        return self

    def __exit__(self, *_: object) -> None:
        self.live.stop()
        self.console.file.close()

    def on_event(self, text: str, routine: bool = False) -> None:
        if not (routine and self.console.is_terminal):
            self.console.print(text, soft_wrap=True)

    def on_progress(self, progress: Progress) -> None:
        now, left = time.monotonic(), progress.seconds_left()
        clock = f"{duration(now - self.began)} elapsed"
        if left:
            clock += f", about {duration(left)} left"
        if self.console.is_terminal:
            self.live.start()
            self.live.update(Group(_table(progress), Text(clock, "dim")), refresh=True)
        elif now - self.printed >= PLAIN_SECONDS:
            self.printed = now
            running = [f"{r.job} (epoch {r.epochs:.1f})" for r in progress.running if r.started]
            self.on_event(f"{clock}; running: {', '.join(running) or 'waiting for workers'}")


def duration(seconds: float) -> str:
    minutes, seconds = divmod(round(seconds), 60)
    if minutes >= 60:
        return f"{minutes // 60} h {minutes % 60} min"
    return f"{minutes} min {seconds} s" if minutes else f"{seconds} s"


def _table(progress: Progress) -> Table:
    table = Table("model", "", "trials", "seeds", "best valid", "now", box=None, pad_edge=False)
    for standing in progress.standings:
        trials, seeds, best = len(standing.trials), len(standing.runs), standing.best
        total = standing.trial_budget + standing.seed_budget
        running = progress.running_for(standing)
        now = Text("done" if standing.finished else "")
        if len(running) == 1:
            job = running[0].job
            now = Text(f"{job.stage} {job.number}, epoch {running[0].epochs:.1f}")
        elif running:
            now = Text(f"{len(running)} running")
        if standing.failures:
            now.append(f" ({len(standing.failures)} failed)", "red")
        table.add_row(
            Text(standing.model),
            ProgressBar(total, total if standing.finished else trials + seeds, width=14),
            f"{trials}/{standing.trial_budget}",
            f"{seeds}/{standing.seed_budget}",
            f"{best.value:.2%}" if best else "",
            now,
        )
    return table
