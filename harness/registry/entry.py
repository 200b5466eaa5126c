"""A model as it enters a sweep or a debug run, with every setting decided or searched."""

from pydantic import BaseModel

from harness.registry.space import Dimension, Settings, grid, show_all
from harness.registry.specs import Kind

MAX_GRID = 256
"""A space with at most this many points is walked through, so that none is tried twice."""


class Entry(BaseModel):
    name: str
    source: str
    kind: Kind
    ablation_of: list[str]
    trained: bool
    random: bool
    needs: list[str]
    base: Settings
    """The whole default config, after the name's own settings, the preset and `--set`."""
    pinned: Settings
    """What `--set` gave."""
    search: dict[str, Dimension]
    code: str
    """A hash of the model's code."""
    max_epochs: int
    """0 for a model that is not trained by gradient."""

    def fingerprint(self) -> dict[str, str]:
        """All that its results depend on, the data apart, by the name that a user knows it by."""
        return {
            "code": f"{self.source} {self.code}",
            "search space": "; ".join(f"{key}: {d}" for key, d in self.search.items()) or "none",
            "setting": show_all(self.base, "; "),
            "--max-epochs": str(self.max_epochs),
        }

    def grid(self) -> list[Settings] | None:
        return grid(self.search, self.base, MAX_GRID)
