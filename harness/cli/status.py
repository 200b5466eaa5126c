"""`harness status`."""

from harness import api
from harness.cli import flags
from harness.display.console import results

STATES = {
    "running": "Running.",
    "finished": "Finished.",
    "detached": "Detached: this is the last copy from the head. The sweep's command reattaches.",
    "stopped": "Stopped. The sweep's command resumes it.",
}


def status(path: flags.Folder) -> None:
    """Show a running or stopped sweep: its progress, best configs and failures."""
    from harness.display.sweep_progress import clock, progress_table
    from harness.registry.space import show_all
    from harness.sweep.status import Status

    found, console = Status.model_validate(api.status(path)), results()
    place = f", on {found.where}" if found.where else ""
    console.print(f"{found.dataset}, {found.protocol} protocol{place}", style="bold")
    console.print(f"Running: {clock(found)}." if found.seconds else STATES[found.state], end="\n\n")
    console.print(progress_table(found.models))
    sections = {
        "Damaged files": found.damage,
        "Best configs": [
            f"{model}, trial {number}: {show_all(searched)}"
            for model, (number, searched) in found.best.items()
            if searched
        ],
        f"Failures (tracebacks are in {path / 'sweep.log'})": [
            f"{job}: {cause}" for job, cause in found.failures.items()
        ],
    }
    for title, lines in sections.items():
        if lines:
            console.print(f"\n{title}", style="bold", soft_wrap=True)
            console.print("\n".join(lines), soft_wrap=True)
