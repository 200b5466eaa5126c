"""A sweep whose jobs are answered by a formula, in place of Ray and training."""

import io
import math
from contextlib import nullcontext
from pathlib import Path
from unittest.mock import patch

import pandas as pd

from harness.data.datasets import load_dataset
from harness.execution import run
from harness.registry.resolve import resolve
from harness.sweep.jobs import Alive, Done, Validated
from harness.sweep.plan import plan_sweep
from harness.training.progress import Epoch
from support.results import WEIGHTS

DEMO = load_dataset("demo")


class Killed(BaseException):
    pass


def plan(models, settings=(), space=None, epochs=6, data=None, dataset=DEMO, **options):
    if space:
        Path("space.yaml").write_text(space)
    preset = options.get("preset")
    entries = resolve(models.split(","), settings, preset, space and Path("space.yaml"), epochs)
    return plan_sweep(dataset, entries, data, out=Path("out?%41"), **{"seeds": 2} | options)


def quality(job):
    """Best at a learning rate of 0.004."""
    return 0.5 / (1 + abs(math.log(job.config.get("lr", 0.004) / 0.004)))


def messages(job, metrics):
    value, epochs = quality(job), []
    valid = {domain: dict.fromkeys(metrics, value) for domain in "VE"}
    yield Alive(0, 0)
    for number in range(1, job.entry.max_epochs + 1):
        epochs.append(Epoch(number=number, seconds=1, loss=1, valid=valid, objective=value))
        yield Validated(epochs[-1], number)
    cases = {"case": range(4), "account": list("aabb"), "domain": list("VEVE")}
    file = io.BytesIO()
    pd.DataFrame(cases | dict.fromkeys(metrics, value)).to_parquet(file)
    files = {"cases.parquet": file.getvalue(), "weights.pt": WEIGHTS} if job.stage == "seed" else {}
    yield Done(len(epochs), value, epochs, {}, valid, files)


def sweep(plan, slots=2, die_after=math.inf, answer=messages, on_round=lambda: None):
    """Returns the leaderboard and the jobs handed out. Each round, every job sends one message."""
    jobs = []

    def work(plan, coordinator, *_):
        coordinator.slots, running, rounds = slots, {}, 0
        while not coordinator.finished:
            while len(running) < slots and (job := coordinator.next_job(str(len(jobs)))):
                running[str(len(jobs))] = answer(job, plan.manifest.tasks["all"].metrics)
                jobs.append(job)
            assert running or coordinator.finished, "nothing runs, yet the sweep is not finished"
            if (rounds := rounds + 1) > die_after:
                raise Killed
            on_round()
            for ticket, replies in list(running.items()):
                coordinator.receive(ticket, next(replies))
                if ticket not in coordinator.running:
                    del running[ticket]

    with (
        patch.multiple(run, _work=work, connected=nullcontext),
        patch("harness.report.formats.charts.charts", return_value=[]),  # They take seconds.
    ):
        try:
            return run.run_sweep(plan), jobs
        except Killed:
            return None, jobs
