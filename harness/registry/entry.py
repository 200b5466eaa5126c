"""A model as it enters a sweep or a debug run, with every setting decided or searched."""

from pydantic import BaseModel

from harness.registry.space import Dimension, Settings, grid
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

    def grid(self) -> list[Settings] | None:
        return grid(self.search, self.base, MAX_GRID)
