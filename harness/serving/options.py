"""The flags of `harness recommend`."""

from typing import Any

from harness.options import Options, flag


class RunOptions(Options):
    """Which of a sweep's runs is meant."""

    model: Any = flag(None, "MODEL", "By default the best on validation.")
    seed: int | None = flag(None, "N", "By default the first that is confirmed.", ge=1)


class ListOptions(Options):
    top: int = flag(10, "N", "Items per history and domain.", ge=1)
    domain: str | None = flag(None, "D", "By default each.")
    explain: bool = flag(False, "", "Show the role and the past events behind each item.")
