"""`harness bench`."""

import json
import os
import platform
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from harness.cli import flags
from harness.cli.console import note, results
from harness.cli.loading import load
from harness.cli.options import with_flags
from harness.data.hints import Hints
from harness.errors import UserError
from harness.protocols.options import DataOptions

if TYPE_CHECKING:
    from harness.bench.models import ModelTimes
    from harness.bench.steps import StepTimes
    from harness.bench.sweep import SweepTimes


@with_flags(DataOptions, Hints)
def bench(
    dataset: Annotated[str, Argument(metavar="[DATASET]", help="A name, file or folder.")] = "demo",
    models: Annotated[
        list[str] | None, Option(metavar="a,b", help="By default those of a sweep.")
    ] = None,
    settings: Annotated[
        list[str] | None, Option("--set", metavar="[MODEL.]KEY=VALUE", help="Change a setting.")
    ] = None,
    device: flags.Device = None,
    threads: flags.Threads = None,
    steps: Annotated[int, Option(min=1, metavar="N", help="Training steps to time.")] = 20,
    sweep_trials: Annotated[
        int, Option(min=0, metavar="N", help="Trials of the timed sweep; 0 for none.")
    ] = 40,
    as_json: flags.Json = False,
    **given: Any,
) -> None:
    """Time the models, PSJNet against a plain version and its floor, and a sweep."""
    import torch

    from harness.bench.models import time_model
    from harness.bench.steps import time_steps
    from harness.protocols.named import make_splits
    from harness.registry.resolve import default_models, resolve
    from harness.training.devices import choose_device
    from harness.training.limits import check_memory

    chosen, data = choose_device(device, trained=True), load(dataset, Hints.take(given))
    torch.set_num_threads(threads or torch.get_num_threads())
    split = next(iter(make_splits(data, DataOptions.parse(**given)).values()))
    entries = resolve(flags.names(models) or default_models(split.next_item), settings or ())
    skipped = {name: why for name, entry in entries.items() if (why := split.lacks(entry.needs))}
    if len(skipped) == len(entries):
        raise UserError(f"No model can run: {next(iter(skipped.values()))}. Choose other --models.")
    by_model, by_step, sweep = [], [], None
    for name, entry in entries.items():
        note(f"Skipping {name}: {skipped[name]}" if name in skipped else f"Timing {name}")
        if name not in skipped:
            check_memory(entry, split)
            where = chosen if entry.trained else torch.device("cpu")
            by_model.append(time_model(entry, split.development, where, steps))
            if name in ("psjnet1", "psjnet2"):
                by_step.append(time_steps(name, split.development, chosen, steps))
    if sweep_trials:
        from harness.bench.sweep import time_sweep

        note(f"Timing a sweep of {sweep_trials} trials")
        options = split.options.for_task(split.target, split.train_share)
        model = "gru4rec" if split.next_item else "fm"
        sweep = time_sweep(data, options, model, sweep_trials, chosen.type == "cuda")

    about = {
        "dataset": data.name,
        "protocol": split.options.protocol,
        "device": torch.cuda.get_device_name(chosen) if chosen.type == "cuda" else "cpu",
        "threads": torch.get_num_threads(),
        "hardware": f"{platform.system()} {platform.machine()} with {os.cpu_count()} CPUs",
        "torch": torch.__version__,
    }
    if as_json:
        measured = {
            "models": [times.model_dump() for times in by_model],
            "steps": [times.model_dump() for times in by_step],
            "sweep": sweep and sweep.model_dump(),
        }
        print(json.dumps(about | measured | {"skipped": skipped}))
    else:
        results().print(", ".join(f"{key} {value}" for key, value in about.items()), style="bold")
        _print(by_model, by_step, sweep)


def _print(
    by_model: "list[ModelTimes]", by_step: "list[StepTimes]", sweep: "SweepTimes | None"
) -> None:
    from harness.report.tables import TextTable
    from harness.report.terminal import rich_table

    def show(value: float | None, form: str, scale: float = 1) -> str:
        return "-" if value is None else format(value * scale, form)

    console = results()
    header = [
        "model",
        "prepare\ns",
        "step\nms",
        "epoch\ns, est.",
        "targets\nper s",
        "cases\nper s",
        "Lightning\nand loading",
    ]
    rows = [
        [
            t.model,
            show(t.prepare_seconds, ".1f"),
            show(t.step_seconds, ".1f", 1000),
            show(t.epoch_seconds, ",.1f"),
            show(t.targets_per_second, ",.0f"),
            show(t.cases_per_second, ",.0f"),
            show(t.overhead, ".1%"),
        ]
        for t in by_model
    ]
    console.print(rich_table(TextTable("", header, rows)))
    if by_step:
        header = [
            "model",
            "step\nms",
            "plain\nms",
            "floor\nms",
            "plain\n/ step",
            "step\n/ floor",
            "epoch, all\n/ last",
        ]
        rows = [
            [
                s.model,
                *(show(seconds, ".1f", 1000) for seconds in (s.ours, s.plain, s.floor)),
                *(f"{ratio:.2f}" for ratio in (s.plain / s.ours, s.ours / s.floor, s.epoch_ratio)),
            ]
            for s in by_step
        ]
        title = "At the paper's settings, with targets=last"
        console.print("", title, rich_table(TextTable("", header, rows)), sep="\n")
        console.print(
            f"targets=all has {by_step[0].target_ratio:.1f} times the targets; softmax sampled."
        )
    if sweep:
        console.print(
            f"\nA sweep of {sweep.trials} {sweep.model} trials on {sweep.workers} workers took "
            f"{sweep.wall_seconds:.0f} s; its trials sum to {sweep.trial_seconds:.0f} s. After "
            f"{sweep.startup_seconds:.0f} s of start-up, workers were {sweep.busy:.1%} busy.\n"
            f"harness --help: {sweep.help_seconds:.2f} s. "
            f"harness leaderboard: {sweep.leaderboard_seconds:.2f} s."
        )
