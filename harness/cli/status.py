"""`harness status`."""

from harness.cli import flags
from harness.cli.console import results


def status(path: flags.Folder) -> None:
    """Show a running or stopped sweep: its progress, best configs and failures."""
    from harness.cli.sweep_display import clock, progress_table
    from harness.registry.space import show_all
    from harness.sweep.folder import ResultsFolder
    from harness.sweep.progress import by_model
    from harness.sweep.repair import inspect

    folder, console = ResultsFolder(path), results()
    manifest = folder.manifest()
    standings = list(inspect(folder, manifest).values())
    live = folder.progress() if (in_use := folder.in_use()) else None
    if in_use:
        state = f"Running: {clock(live)}." if live else "Running."
    elif all(standing.finished for standing in standings):
        state = "Finished."
    elif manifest.where and manifest.where.kind == "cluster":
        state = "Detached: this is the last copy from the head. The sweep's command reattaches."
    else:
        state = "Stopped. The sweep's command resumes it."
    place = f", on {manifest.where}" if manifest.where else ""
    console.print(f"{manifest.dataset}, {manifest.data.protocol} protocol{place}", style="bold")
    console.print(state, end="\n\n")
    console.print(progress_table(live.models if live else by_model(standings, [])))

    sections = {
        "Damaged files": list(map(str, folder.damage.values())),
        "Best configs": [
            f"{s.label}, trial {s.best.number}: {show_all(s.best.params)}"
            for s in standings
            if s.best and s.best.params
        ],
        f"Failures (tracebacks are in {folder.log_file})": [
            f"{s.label} {what}: {cause}" for s in standings for what, cause in s.failures.items()
        ],
    }
    for title, lines in sections.items():
        if lines:
            console.print(f"\n{title}", style="bold", soft_wrap=True)
            console.print("\n".join(lines), soft_wrap=True)
