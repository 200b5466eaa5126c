"""What a sweep is about to do."""

import pandas as pd

from harness.registry.space import show_all
from harness.report.tables.captions import count, data_notes, skipped
from harness.results.repair import inspect
from harness.results.run_state import Standing
from harness.results.where import Where
from harness.sweep.plan import Plan
from harness.sweep.resume import outlook


def plan_notes(plan: Plan, where: Where, dry_run: bool) -> list[str]:
    standings = outlook(plan)
    manifest = standings[0].manifest
    fits = sum(s.trial_budget + s.seed_budget for s in standings)
    done = sum(len(s.trials) + len(s.runs) for s in standings)
    tasks = f"{len(manifest.tasks)} tasks, " if len(manifest.tasks) > 1 else ""
    moved = manifest.where and not manifest.where.same_place(where)
    lines = [
        f"{'Would run' if dry_run else 'Running'} on {where}"
        + (f"; moved from {manifest.where}" if moved else ""),
        f"{manifest.dataset}, {manifest.data.protocol} protocol, into {plan.folder.path}: "
        f"{count(len(plan.manifest.models), 'model')}, {tasks}{count(fits, 'fit')}"
        + (f", {done:,} already done" if done else ""),
        *plan.dataset.reading,
        *manifest.notes,
    ]
    lines += [line for task in manifest.tasks.values() for line in task.audit.warnings]
    lines += data_notes(manifest)
    if dry_run and plan.folder.stored_manifest():
        inspect(plan.folder, plan.folder.manifest())
        lines += map(str, plan.folder.damage.values())
    if manifest.preset:
        lines.append(f"--preset {manifest.preset} runs no search, whatever --trials is.")
    if manifest.trials > plan.manifest.trials or manifest.seeds > plan.manifest.seeds:
        lines.append(
            f"Using --trials {manifest.trials} --seeds {manifest.seeds}: "
            "a model in this folder has had as many, and budgets stay equal."
        )
    if others := [name for name in manifest.models if name not in plan.manifest.models]:
        lines.append(f"The folder's results for {', '.join(others)} stay as they are.")
    lines += skipped(manifest)
    for entry in plan.manifest.models.values():
        if (
            (entry.texts or entry.pickled)
            and entry.trained
            and not (entry.search or entry.follows or plan.manifest.preset)
        ):
            lines.append(
                f"{entry.name} has nothing to search, so it is not tuned as its rivals are."
            )
    return lines


def plan_table(plan: Plan) -> pd.DataFrame:
    """A row for each model. They are the same on every task."""
    standings = outlook(plan)
    rows = [_row(standing) for standing in standings if standing.task == standings[0].task]
    return pd.DataFrame(rows, columns=["model", "trials", "seeds", "epochs", "settings"])


def _row(standing: Standing) -> list[str | int]:
    entry = standing.entry
    if entry.follows:
        changed = show_all({key: entry.base[key] for key in entry.differs})
        counts: list[str | int] = [0, standing.seed_budget, entry.max_epochs or "-"]
        return [entry.name, *counts, f"the best of {entry.follows}, with {changed}"]
    searched = [f"{key}: {dimension}" for key, dimension in entry.search.items()]
    fixed = show_all({key: value for key, value in entry.base.items() if key not in entry.search})
    return [
        standing.model,
        standing.trial_budget,
        standing.seed_budget,
        entry.max_epochs or "-",
        "\n".join(filter(None, [*searched, fixed])) or "-",
    ]
