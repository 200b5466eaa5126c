"""One job, as a worker runs it."""

import io
import time
import traceback
from collections.abc import Callable

import torch

from harness.protocols.split import Cases, Development
from harness.registry.specs import model_class
from harness.sweep.jobs import Alive, Done, Failed, Job, Lost, Message, Validated
from harness.training.fit import fit
from harness.training.progress import Epoch, Observer

HEARTBEAT_SECONDS = 2


class Reporter(Observer):
    def __init__(self, send: Callable[[Message], None]) -> None:
        self.send = send
        self.began = self.last_sent = time.monotonic()
        self.epochs = 0.0
        send(Alive(0, 0))

    @property
    def seconds(self) -> float:
        return time.monotonic() - self.began

    def on_step(self, epoch: int, step: int, steps: int) -> None:
        self.epochs = epoch - 1 + step / steps
        self.on_scored()

    def on_scored(self) -> None:
        if time.monotonic() - self.last_sent >= HEARTBEAT_SECONDS:
            self.send(Alive(self.epochs, self.seconds))
            self.last_sent = time.monotonic()

    def on_epoch(self, epoch: Epoch) -> None:
        self.send(Validated(epoch, self.seconds))


def run_job(
    job: Job,
    data: Development,
    test: Cases | None,
    send: Callable[[Message], None],
    gpus: float = 0,
) -> Done | Failed | Lost:
    """`gpus` is the job's share of a GPU. After `Lost`, the process must not be used again."""
    reporter = Reporter(send)
    try:
        model = model_class(job.source)
        result = fit(
            model,
            model.Config.model_validate(job.config),
            data,
            seed=job.seed,
            max_epochs=job.max_epochs,
            device=torch.device("cuda" if gpus else "cpu"),
            observer=reporter,
        )
        best, files = result.best, {}
        if test is not None:
            weights = io.BytesIO()
            torch.save(best.weights, weights)
            cases = result.test(test).to_parquet(index=False)
            files = {"weights.pt": weights.getvalue(), "cases.parquet": cases}
        return Done(reporter.seconds, best.objective, best.epochs, best.number, best.valid, files)
    except Exception as error:
        return blame(error, gpus)


def blame(error: Exception, gpus: float) -> Failed | Lost:
    first_line = str(error).strip().partition("\n")[0][:300]
    cause = f"{type(error).__name__}: {first_line}"
    if isinstance(error, torch.OutOfMemoryError):
        if 0 < gpus < 1:
            return Lost(f"out of memory on a shared GPU ({cause})", alone=True)
    elif isinstance(error, torch.AcceleratorError) or any(
        sign in first_line for sign in ("CUDA error", "CUDNN_STATUS", "CUBLAS_STATUS")
    ):
        return Lost(cause)
    return Failed(cause, "".join(traceback.format_exception(error)))
