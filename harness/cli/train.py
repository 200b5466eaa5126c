"""`harness train`."""

import json
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING, Annotated, Any

import typer

from harness.cli import flags
from harness.cli.console import note, results
from harness.cli.loading import load, splitting
from harness.cli.options import with_flags
from harness.data.hints import Hints
from harness.errors import UserError
from harness.protocols.options import DataOptions

if TYPE_CHECKING:
    from harness.evaluation.role_match import RoleMatch
    from harness.training.progress import Scores


@with_flags(DataOptions, Hints)
def train(
    model: Annotated[str, typer.Argument(metavar="MODEL", help="See `harness models`.")],
    dataset: flags.Dataset,
    settings: Annotated[
        list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Change a setting.")
    ] = None,
    seed: Annotated[int, typer.Option(min=0, max=2**32 - 1, metavar="N")] = 0,
    seeds: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Average seeds 1 to N, as a sweep does.")
    ] = None,
    max_epochs: flags.MaxEpochs = 50,
    preset: flags.Preset = None,
    device: flags.Device = None,
    threads: flags.Threads = None,
    tensorboard: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write the per-epoch curves there.")
    ] = None,
    test: Annotated[bool, typer.Option("--test", help="Score the test cases too.")] = False,
    as_json: flags.Json = False,
    **given: Any,
) -> None:
    """Fit one model in this process, without Ray: the run to debug with."""
    import torch

    from harness.cli.train_display import TrainDisplay
    from harness.evaluation.evaluator import domain_means
    from harness.protocols.audit import audit
    from harness.protocols.named import make_splits
    from harness.registry.resolve import resolve
    from harness.registry.space import show_all
    from harness.registry.specs import model_class
    from harness.training.curves import write_curve
    from harness.training.devices import choose_device
    from harness.training.fit import fit, refit
    from harness.training.limits import check_memory

    if seed and seeds:
        raise UserError("Give either --seed or --seeds.")
    numbers = range(1, seeds + 1) if seeds else [seed]
    torch.set_num_threads(threads or torch.get_num_threads())
    (entry,) = resolve([model], settings or (), preset, debugging=True).values()
    chosen = choose_device(device, entry.trained)
    data = load(dataset, Hints.take(given))
    options = DataOptions.parse(**given)
    with splitting(data):
        splits = list(make_splits(data, options, preset).values())
    if len(options.train_share) > 1:
        raise UserError("`train` takes one --train-share. `harness sweep` draws the curve.")
    if why := splits[0].lacks(entry.needs):
        raise UserError(f"{entry.name} cannot run: {why}. Choose another model.")
    check_memory(entry, splits[0])
    which = f"seeds 1 to {seeds}" if seeds else f"seed {seed}"
    note(f"{entry.name} on {data.name}, {splits[0].options.protocol} protocol, {chosen}, {which}")
    remarks = [show_all(entry.base), *data.reading, *data.notes]
    remarks += [line for split in splits for line in (*audit(split).warnings, *split.notes)]
    note("\n".join(filter(None, dict.fromkeys(remarks))))

    kind, config = model_class(entry.source), entry.base
    runs: dict[str, list[Scores]] = {"valid": [], "test": []} if test else {"valid": []}
    best_epoch: dict[str, int] = {}
    seconds: list[float] = []
    matches: dict[str, list[RoleMatch]] = {}
    for split, number in ((split, number) for split in splits for number in numbers):
        with TrainDisplay(split.development.objective, max_epochs) as display:
            result = fit(
                kind,
                kind.Config.model_validate(config),
                split.development,
                seed=number,
                max_epochs=max_epochs,
                device=chosen,
                observer=display,
            )
            for domain, match in result.roles(split.development.valid).items():
                matches.setdefault(domain, []).append(match)
            if test and split.refit:
                note("Refitting on training plus validation")
                result = refit(result, split.refit, number)
        if tensorboard:
            write_curve(
                tensorboard / split.task / entry.name / f"seed-{number}", result.best.epochs
            )
        runs["valid"].append(result.best.valid)
        if test:
            runs["test"].append(domain_means(result.test(split.test)))
        best_epoch = best_epoch | result.best.number if len(numbers) == 1 else {}
        seconds += [epoch.seconds for epoch in result.best.epochs if epoch.number]
    scores = {part: _mean(each) for part, each in runs.items()}
    if as_json:
        roles = {domain: [match.model_dump() for match in each] for domain, each in matches.items()}
        facts = {"epoch_seconds": seconds, "best_epoch": best_epoch, "config": config}
        print(json.dumps(scores | facts | ({"roles": roles} if roles else {})))
    else:
        _print_scores(scores, best_epoch)
        if matches:
            _print_roles(matches)


def _mean(runs: "list[Scores]") -> "Scores":
    """Each domain's scores, over the runs that have it."""
    return {
        domain: {m: fmean(run[domain][m] for run in runs if domain in run) for m in metrics}
        for each in runs
        for domain, metrics in each.items()
    }


def _print_scores(scores: dict[str, "Scores"], best_epoch: dict[str, int]) -> None:
    from harness.report.tables import TextTable, label
    from harness.report.terminal import rich_table

    columns = {
        f"{part} {domain}": (best_epoch.get(domain), metrics)
        for part, domains in scores.items()
        for domain, metrics in domains.items()
    }
    rows = [
        [label(metric), *(f"{100 * metrics[metric]:.2f}" for _, metrics in columns.values())]
        for metric in next(iter(columns.values()))[1]
    ]
    if any(best_epoch.values()):
        rows.append(["best epoch", *(str(epoch) for epoch, _ in columns.values())])
    results().print(rich_table(TextTable("", ["percent", *columns], rows), left=("percent",)))


def _print_roles(matches: "dict[str, list[RoleMatch]]") -> None:
    from harness.report.roles import HEADER, cells
    from harness.report.tables import TextTable
    from harness.report.terminal import rich_table

    rows = [[f"valid {domain}", *cells(seeds)] for domain, seeds in matches.items()]
    results().print("", rich_table(TextTable("", ["roles", *HEADER], rows), left=("roles",)))
