"""A model as it enters a sweep or a debug run, with every setting decided or searched."""

from pathlib import Path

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
    fixed: list[str]
    """The settings that its name stands for."""
    pinned: Settings
    """What `--set` gave."""
    search: dict[str, Dimension]
    code: str
    """A hash of the model's code."""
    max_epochs: int
    """0 for a model that is not trained by gradient."""
    file_code: str | None = None
    """The text of a user's model file, which travels to the workers in this way."""
    follows: str | None = None
    """It has no search: it takes that model's best config, apart from the keys in `differs`."""
    differs: list[str] = []
    data_parallel: bool = False
    """Whether its batches can be shared out among several workers."""
    pairwise: bool = False
    """Whether its memory grows with the square of a history's length."""
    external_runs: int = 0
    """For predictions made by another tool: how many sets of them there are."""

    @property
    def grid_point(self) -> str | None:
        """Such as `roles=3`, from the name `psjnet2@roles=3`."""
        return self.name.partition("@")[2] or None

    def fingerprint(self) -> dict[str, str]:
        """All that its results depend on, the data apart, by the name that a user knows it by."""
        return {
            "code": f"{Path(self.source).name} {self.code}",
            "search space": "; ".join(f"{key}: {d}" for key, d in self.search.items())
            or (f"that of {self.follows}" if self.follows else "none"),
            "setting": show_all(self.base, "; "),
            "--max-epochs": str(self.max_epochs),
        }

    def grid(self) -> list[Settings] | None:
        return grid(self.search, self.base, MAX_GRID)
