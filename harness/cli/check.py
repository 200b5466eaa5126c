"""`harness check`."""

from typing import Annotated

import typer

from harness.cli import flags


def check(
    model: Annotated[str, typer.Argument(metavar="MODEL", help="A name, or my_model.py:MyModel.")],
    settings: Annotated[
        list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Change a setting.")
    ] = None,
    max_epochs: flags.MaxEpochs = 30,
) -> None:
    """Run the contract that every model must keep, on simulated data."""
    from harness.contract import CHECKS, Contract
    from harness.registry.resolve import resolve
    from harness.registry.specs import model_class

    (entry,) = resolve([model], settings or (), debugging=True).values()
    kind, failed = model_class(entry.source), False
    for ratings in [False] if "order" in entry.needs else [False, True]:
        contract = Contract(kind, kind.Config.model_validate(entry.base), max_epochs, ratings)
        for name in CHECKS:
            try:
                getattr(contract, name)()
                outcome = "ok"
            except AssertionError as error:
                outcome, failed = f"FAILED: {error}", True
            print(f"{'ratings' if ratings else 'next item'}, {name}: {outcome}", flush=True)
    if failed:
        raise typer.Exit(1)
