"""The debug run's progress bar, and a line per epoch."""

from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

from harness.cli.console import notes
from harness.report.tables import label
from harness.training.progress import Epoch, Observer


class TrainDisplay(Observer):
    def __init__(self, objective: str, max_epochs: int) -> None:
        self.objective, self.max_epochs, self.console = objective, max_epochs, notes()
        # Redrawn only between steps and with the streams left alone, so `breakpoint()` works.
        self.progress = Progress(
            *("{task.description}", BarColumn(), MofNCompleteColumn(), TimeRemainingColumn()),
            console=self.console,
            auto_refresh=False,
            transient=True,
            redirect_stdout=False,
            redirect_stderr=False,
        )
        self.bar = self.progress.add_task("")
        self.drawn = 0.0

    def __enter__(self) -> "TrainDisplay":
        return self

    def __exit__(self, *_: object) -> None:
        if self.console.is_terminal:
            self.progress.stop()

    def on_step(self, epoch: int, step: int, steps: int) -> None:
        if not self.console.is_terminal:
            return
        if step == 1:
            self.progress.reset(
                self.bar, description=f"epoch {epoch}/{self.max_epochs}", total=steps
            )
            self.progress.start()
            self.console.show_cursor()
        self.progress.update(self.bar, completed=step)
        if step == steps or self.progress.get_time() - self.drawn > 0.1:
            self.progress.refresh()
            self.drawn = self.progress.get_time()

    def on_epoch(self, epoch: Epoch) -> None:
        if epoch.loss is not None:
            scores = ", ".join(f"{d} {100 * m[self.objective]:.2f}" for d, m in epoch.valid.items())
            self.console.print(
                f"epoch {epoch.number}: loss {epoch.loss:.3f}, {epoch.seconds:.1f} s, "
                f"validation {label(self.objective)} {scores}",
                soft_wrap=True,
            )
