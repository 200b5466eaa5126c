"""What a sweep is about to do."""

from harness.cli.console import notes, results
from harness.cluster.where import Where
from harness.registry.space import show_all
from harness.report.captions import count, data_notes, skipped
from harness.report.tables import TextTable
from harness.report.terminal import rich_table
from harness.sweep.plan import Plan
from harness.sweep.repair import inspect
from harness.sweep.resume import outlook
from harness.sweep.standing import Standing


def show_plan(plan: Plan, where: Where, in_full: bool) -> None:
    """In full it is a dry run's result; otherwise a few notes."""
    standings = outlook(plan)
    manifest = standings[0].manifest
    fits = sum(s.trial_budget + s.seed_budget for s in standings)
    done = sum(len(s.trials) + len(s.runs) for s in standings)
    tasks = f"{len(manifest.tasks)} tasks, " if len(manifest.tasks) > 1 else ""
    moved = manifest.where and not manifest.where.same_place(where)
    lines = [
        f"{'Would run' if in_full else 'Running'} on {where}"
        + (f"; moved from {manifest.where}" if moved else ""),
        f"{manifest.dataset}, {manifest.data.protocol} protocol, into {plan.folder.path}: "
        f"{count(len(plan.manifest.models), 'model')}, {tasks}{count(fits, 'fit')}"
        + (f", {done:,} already done" if done else ""),
        *plan.dataset.reading,
        *manifest.notes,
    ]
    lines += [line for task in manifest.tasks.values() for line in task.audit.warnings]
    lines += data_notes(manifest)
    if in_full and plan.folder.stored_manifest():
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
            entry.file_code
            and entry.trained
            and not (entry.search or entry.follows or plan.manifest.preset)
        ):
            lines.append(
                f"{entry.name} has nothing to search, so it is not tuned as its rivals are."
            )
    console = results() if in_full else notes()
    console.print("\n".join(lines), soft_wrap=True)
    if in_full:
        header = ["model", "trials", "seeds", "epochs", "settings"]
        console.print(
            "",
            rich_table(
                TextTable("", header, [_row(s) for s in standings if s.task == standings[0].task])
            ),
        )


def _row(standing: Standing) -> list[str]:
    entry = standing.entry
    if entry.follows:
        changed = show_all({key: entry.base[key] for key in entry.differs})
        counts = [0, standing.seed_budget, entry.max_epochs or "-"]
        return [entry.name, *map(str, counts), f"the best of {entry.follows}, with {changed}"]
    searched = [f"{key}: {dimension}" for key, dimension in entry.search.items()]
    fixed = show_all({key: value for key, value in entry.base.items() if key not in entry.search})
    return [
        standing.model,
        str(standing.trial_budget),
        str(standing.seed_budget),
        str(entry.max_epochs or "-"),
        "\n".join(filter(None, [*searched, fixed])) or "-",
    ]
