"""`harness train`."""

import json
from typing import TYPE_CHECKING, Annotated, Any

import typer

from harness.cli import flags
from harness.cli.console import note, results
from harness.cli.data import load
from harness.errors import UserError

if TYPE_CHECKING:
    from harness.training.progress import Scores


def train(
    model: Annotated[str, typer.Argument(metavar="MODEL", help="See `harness models`.")],
    dataset: flags.Dataset,
    settings: Annotated[
        list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Change a setting.")
    ] = None,
    seed: Annotated[int, typer.Option(min=0, max=2**32 - 1, metavar="N")] = 0,
    max_epochs: flags.MaxEpochs = 50,
    preset: flags.Preset = None,
    device: Annotated[
        str | None, typer.Option(metavar="D", help="cpu, cuda or cuda:N. By default a GPU, if any.")
    ] = None,
    test: Annotated[bool, typer.Option("--test", help="Score the test cases too.")] = False,
    as_json: flags.Json = False,
    protocol: flags.Protocol = None,
    max_history: flags.MaxHistory = 50,
    valid_cases: flags.ValidCases = 20_000,
) -> None:
    """Fit one model in this process, without Ray: the run to debug with."""
    from harness.cli.train_display import TrainDisplay
    from harness.evaluation.evaluator import domain_means
    from harness.protocols.audit import audit
    from harness.protocols.named import make_split
    from harness.protocols.options import DataOptions
    from harness.registry.resolve import resolve
    from harness.registry.space import show_all
    from harness.registry.specs import model_class
    from harness.training.devices import choose_device
    from harness.training.fit import fit

    (entry,) = resolve([model.lower()], settings or (), preset).values()
    chosen = choose_device(device, entry.trained)
    data = load(dataset)
    options = DataOptions(protocol=protocol, max_history=max_history, valid_cases=valid_cases)
    split = make_split(data, options.under(preset))
    if missing := set(entry.needs) - split.offers:
        raise UserError(f"{entry.name} needs {' and '.join(missing)}. Choose other data.")
    note(f"{entry.name} on {data.name}, {split.options.protocol} protocol, {chosen}, seed {seed}")
    for line in filter(None, [show_all(entry.base), audit(split).leak, *data.notes, *split.notes]):
        note(line)

    kind = model_class(entry.source)
    with TrainDisplay(split.development.objective, max_epochs) as display:
        result = fit(
            kind,
            kind.Config.model_validate(entry.base),
            split.development,
            seed=seed,
            max_epochs=max_epochs,
            device=chosen,
            observer=display,
        )
    best = result.best
    scores = {"valid": best.valid} | (
        {"test": domain_means(result.test(split.test))} if test else {}
    )
    if as_json:
        seconds = [epoch.seconds for epoch in best.epochs if epoch.number]
        extra: dict[str, Any] = {"epoch_seconds": seconds, "best_epoch": best.number}
        print(json.dumps(scores | extra | {"config": entry.base}))
    else:
        _print_scores(scores, best.number)


def _print_scores(scores: dict[str, "Scores"], best_epoch: dict[str, int]) -> None:
    from harness.report.tables import TextTable, label
    from harness.report.terminal import rich_table

    columns = {
        f"{part} {domain}": (best_epoch[domain], metrics)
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
