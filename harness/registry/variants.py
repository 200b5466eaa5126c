"""`--grid` and `--ablations`: variants that take a model's best config and change a part of it."""

import re
from collections.abc import Sequence

from harness.errors import UserError, unknown
from harness.registry.entry import Entry
from harness.registry.plugins import IN_MEMORY, file_of
from harness.registry.resolve import checked, settled
from harness.registry.space import Settings, show
from harness.registry.specs import Space, Spec, load_specs


def with_variants(
    models: dict[str, Entry], grids: Sequence[str], ablations: bool, space: Space | None = None
) -> dict[str, Entry]:
    """A grid is `MODEL.KEY=a,b,c`. An ablation that is among `models` keeps its own search."""
    variants: list[Entry] = []
    if ablations:
        sources = [entry.source for entry in models.values()]
        own = [source for source in sources if file_of(source) or source.startswith(IN_MEMORY)]
        for name, spec in load_specs(space, own).items():
            full = [models[other] for other in spec.ablation_of if other in models]
            if full and name not in models:
                variants.append(_ablation(name, spec, full[-1]))
        if not variants and not any(entry.kind == "ablation" for entry in models.values()):
            raise UserError(
                "None of these models has an ablation. Drop --ablations, or add an entry with "
                "ablation_of to your model's YAML file."
            )
    for grid in grids:
        variants += _points(grid, models)
    return models | {entry.name: entry for entry in variants}


def with_ablations_following(models: dict[str, Entry]) -> dict[str, Entry]:
    """Ablations take their full model's best config, unless they have their own space or --set."""
    specs, following = load_specs(), dict(models)
    for name, entry in models.items():
        if full := [models[other] for other in entry.ablation_of if other in models]:
            usual = {key: d for key, d in specs[name].search.items() if key not in entry.pinned}
            if entry.search == usual and entry.pinned.items() <= full[-1].pinned.items():
                following[name] = _ablation(name, specs[name], full[-1])
    return following


def _ablation(name: str, spec: Spec, full: Entry) -> Entry:
    rivals = {"ablation_of": spec.ablation_of, "fixed": list(spec.fixed)}
    return _variant(name, full, spec.fixed).model_copy(update=rivals)


def _points(grid: str, models: dict[str, Entry]) -> list[Entry]:
    target, _, listed = grid.partition("=")
    name, _, key = target.strip().rpartition(".")
    values = [value.strip() for value in listed.split(",")]
    if not name or not all(re.fullmatch(r"[\w.+-]+", value) for value in values):
        raise UserError(f"--grid {grid} is not MODEL.KEY=a,b,c, such as psjnet2.roles=1,2,3.")
    if name.lower() not in models:
        raise unknown("model of this sweep in --grid:", name, models)
    entry = models[name.lower()]
    if entry.follows:
        raise UserError(f"{entry.name} is not searched here. Name it in --models to use --grid.")
    if key in entry.fixed:
        raise UserError(f"The name {entry.name} fixes {key}, so --grid cannot change it.")
    points = [_variant("", entry, {key: value}) for value in values]
    return [
        p.model_copy(update={"name": f"{entry.name}@{key}={show(p.base[key])}"}) for p in points
    ]


def _variant(name: str, parent: Entry, changes: Settings) -> Entry:
    config, where = parent.model_class().Config, f"Bad variant {name}".strip()
    variant = parent.model_copy(
        update={
            "name": name,
            "kind": "ablation",
            "ablation_of": [parent.name],
            "base": checked(config, parent.base | changes, f"{where} of {parent.name}"),
            "pinned": {key: value for key, value in parent.pinned.items() if key not in changes},
            "search": {},
            "follows": parent.name,
            "differs": list(changes),
        }
    )
    return settled(variant)
