"""`harness leaderboard`."""

import warnings
from pathlib import Path
from typing import Annotated, Any

from typer import Argument

from harness.cli.options import with_flags
from harness.cli.printing import print_report
from harness.display.console import note
from harness.errors import HarnessWarning
from harness.report.options import ReportOptions


@with_flags(ReportOptions)
def leaderboard(
    folders: Annotated[list[Path], Argument(metavar="DIR...", help="One sweep, or several.")],
    **options: Any,
) -> None:
    """Print a sweep's leaderboard from its files alone, or several side by side."""
    with warnings.catch_warnings(record=True, action="always", category=HarnessWarning) as caught:
        print_report(*folders, **options)
    for warning in caught:
        note(str(warning.message))
