"""One job, as a worker runs it."""

import gc
import io
import re
import time
import traceback
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
import ray
import torch

from harness.execution.array_cache import from_cache
from harness.execution.node_check import check_node
from harness.execution.work_order import WorkOrder
from harness.protocols.split import Cases, Development, Refit
from harness.registry.model_files import laid_out
from harness.results.damage import parquet_bytes
from harness.results.run_state import Cost, Setup
from harness.sweep.jobs import (
    Alive,
    Done,
    Failed,
    Footprint,
    Lost,
    Message,
    Note,
    Outcome,
    Prepared,
    Validated,
)
from harness.training import distributed
from harness.training.fit import Fit, fit, refit
from harness.training.memory import watching_memory
from harness.training.preparation import pack, prepare
from harness.training.progress import Epoch, Observer
from lightning_models.base import Workshop
from lightning_models.layers.gpu_mode import fast_paths, is_fast

HEARTBEAT_SECONDS = 2
BROKEN_WORKER = re.compile("CUDA error|CUDNN_STATUS|CUBLAS_STATUS|gloo/|NCCL")
OUT_OF_MEMORY = re.compile("out of memory|ALLOC_FAILED")


class Reporter(Observer):
    def __init__(self, send: Callable[[Message], None], spent: float, device: torch.device) -> None:
        self.send, self.last_sent = send, time.monotonic()
        self.unmeasured = device if device.type == "cuda" and is_fast() else None
        self.began, self.epochs = self.last_sent - spent, 0.0
        send(Alive(0, spent))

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
        if gpu := self.unmeasured:  # By now the fit has both trained and ranked.
            total, self.unmeasured = torch.cuda.get_device_properties(gpu).total_memory, None
            self.send(Footprint(torch.cuda.max_memory_allocated(gpu), total))
        self.send(Validated(epoch, self.seconds))


class SweepWorkshop(Workshop):
    def __init__(self, order: WorkOrder, reporter: Reporter, refitting: bool = False) -> None:
        super().__init__()
        self.cache, self.reporter = order.cache, reporter
        self.data = order.job.key[0] + "/refit" * refitting

    def shared(self, name: str, compute: Callable[[], np.ndarray]) -> np.ndarray:
        return from_cache(self.cache, self.data, name, compute)

    def alive(self) -> None:
        self.reporter.on_scored()


def run_job(
    order: WorkOrder, send: Callable[[Message], None], device: torch.device | None = None
) -> Outcome | None:
    """None from a data-parallel worker other than rank 0. After `Lost`, retire the process."""
    with fast_paths(order.fast):
        return _run(order, send, device or job_device(order.shape.gpus))


def _run(order: WorkOrder, send: Callable[[Message], None], device: torch.device) -> Outcome | None:
    cpus, gpus = order.shape
    torch.set_num_threads(int(cpus))
    if unfit := check_node(order, device, send):
        return unfit
    data = ray.get(order.data)
    test, item_ids, more_data = (None, None, None) if order.test is None else ray.get(order.test)
    reporter = Reporter(send, order.job.spent, device)
    try:
        with laid_out(ray.get(order.files) if order.files else {}, order.job.config) as config:
            order = replace(order, job=replace(order.job, config=config))
            if order.job.phase == "preparing":
                return _prepare(order, reporter, [data, more_data] if more_data else [data])
            if device.type == "cuda":
                torch.cuda.set_per_process_memory_fraction(float(gpus), device)
            with watching_memory(device) as peak:
                result = _fit(order, reporter, device, data, more_data)
                if distributed.rank() > 0:
                    return None
                return _done(order, reporter, result, test, item_ids, peak)
    except Exception as error:
        return blame(error, gpus)


def _done(
    order: WorkOrder,
    reporter: Reporter,
    result: Fit,
    test: Cases | None,
    item_ids: Sequence[np.ndarray] | None,
    peak: Callable[[], int],
) -> Done:
    best, files, roles, cost, trained = result.best, {}, {}, None, reporter.seconds
    if test is not None:
        cases = result.test(test, item_ids)
        cost = Cost(
            parameters=result.parameters(),
            training_seconds=trained,
            cases_per_second=len(test) / (reporter.seconds - trained),
            peak_bytes=peak(),
        )
        torch.save(best.weights, weights := io.BytesIO())
        files = {"weights.pt": weights.getvalue(), "cases.parquet": parquet_bytes(cases)}
        roles = result.roles(test)
    setup = Setup(
        device=result.course.device.type,
        threads=int(order.shape.cpus),
        workers=order.workers,
        precision=order.precision,
        fast=order.fast,
        shared_gpu=0 < order.shape.gpus < 1,
    )
    outcome = best.objective, best.epochs, best.number, best.valid
    return Done(reporter.seconds, *outcome, files, setup, roles, cost)


def job_device(gpus: float) -> torch.device:
    """Ray shows a worker only the GPU that it has been given."""
    return torch.device("cuda:0" if gpus else "cpu")


def _prepare(order: WorkOrder, reporter: Reporter, parts: list[Development | Refit]) -> Prepared:
    job, kind, models = order.job, order.job.entry.model_class(), []
    for refitting, data in enumerate(parts):
        workshop = SweepWorkshop(order, reporter, bool(refitting))
        model = prepare(kind, kind.Config.model_validate(job.config), data, job.seed, workshop)
        try:
            models.append(pack(model))
        except Exception as error:
            reporter.send(Note(f"{job.entry.name} prepares on its GPU's worker, since {error}"))
            return Prepared(0)
    ray.get(order.cache.leave_models.remote(str(job), models))
    return Prepared(reporter.seconds)


def _fit(
    order: WorkOrder,
    reporter: Reporter,
    device: torch.device,
    data: Development,
    more_data: Refit | None,
) -> Fit:
    job, kind = order.job, order.job.entry.model_class()
    models: list[bytes] = []
    if job.phase == "prepared":
        if not distributed.rank():
            models = ray.get(order.cache.take_models.remote(str(job)))
        models = distributed.from_leader(models)
    first, second, *_ = *models, None, None
    result = fit(
        kind,
        kind.Config.model_validate(job.config),
        data,
        seed=job.seed,
        max_epochs=job.entry.max_epochs,
        patience=job.entry.patience,
        device=device,
        precision=order.precision,
        observer=reporter,
        workshop=SweepWorkshop(order, reporter),
        packed=first,
    )
    if more_data is None:
        return result
    return refit(result, more_data, job.seed, SweepWorkshop(order, reporter, True), second)


def release_memory() -> None:
    """Between jobs. A finished fit's model and trainer hold each other, and an idle cache would
    starve the trials that share the GPU.
    """
    gc.collect()
    if not gc.get_freeze_count():
        gc.freeze()  # The libraries' objects, so that later collections are quick.
    if torch.cuda.is_initialized():
        torch.cuda.empty_cache()


def blame(error: Exception, gpus: float) -> Failed | Lost:
    first_line = str(error).strip().partition("\n")[0][:300]
    cause = f"{type(error).__name__}: {first_line}"
    broken = isinstance(error, torch.AcceleratorError | torch.distributed.DistError) or (
        isinstance(error, RuntimeError) and BROKEN_WORKER.search(first_line)
    )
    full = isinstance(error, torch.OutOfMemoryError) or (
        broken and OUT_OF_MEMORY.search(first_line)
    )
    if full and 0 < gpus < 1:
        return Lost(f"out of memory on a shared GPU ({cause})", alone=True)
    if broken:
        return Lost(cause)
    return Failed(cause, "".join(traceback.format_exception(error)))
