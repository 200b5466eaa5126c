"""`harness models`."""

from typing import Annotated

import typer

from harness.cli.console import note, results


def models(
    name: Annotated[
        str | None, typer.Argument(metavar="[MODEL]", help="Show this model's settings.")
    ] = None,
) -> None:
    """List the models, or one model's settings and search space."""
    from harness.registry.space import show
    from harness.registry.specs import load_specs, model_class
    from harness.report.tables import TextTable
    from harness.report.terminal import rich_table

    specs = load_specs()
    if name is None:
        rows = [[name, spec.kind, spec.about] for name, spec in specs.items()]
        results().print(rich_table(TextTable("", ["model", "kind", "what it is"], rows)))
        note("`harness models MODEL` shows a model's settings and search space.")
        return

    from harness.registry.resolve import resolve

    (entry,) = resolve([name]).values()
    spec = load_specs(None, [name])[entry.name]
    rows = [
        [
            key,
            show(entry.base[key]),
            "fixed" if key in spec.fixed else str(entry.search.get(key, "")),
            field.description or "",
        ]
        for key, field in model_class(entry.source).Config.model_fields.items()
    ]
    results().print(f"{entry.name}: {spec.about}", style="bold")
    table = TextTable("", ["setting", "default", "search", "meaning"], rows)
    results().print(rich_table(table) if rows else "It has no settings.")
