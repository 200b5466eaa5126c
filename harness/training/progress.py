"""What a fit tells whoever watches it."""

from pydantic import BaseModel

PATIENCE = 5
"""A fit stops when no domain has improved for this many epochs."""

Scores = dict[str, dict[str, float]]
"""By domain, then metric."""


class Epoch(BaseModel):
    number: int
    """From 1. A model that is not trained by gradient has the one epoch 0."""
    seconds: float
    """Training alone, without validation."""
    loss: float | None
    valid: Scores
    objective: float
    """Each domain's best objective so far, averaged."""


class Observer:
    """Does nothing; subclasses override what they care about."""

    def on_step(self, epoch: int, step: int, steps: int) -> None:
        """A training batch is done."""

    def on_scored(self) -> None:
        """A batch of cases has been ranked."""

    def on_epoch(self, epoch: Epoch) -> None:
        """An epoch has been validated."""

    def on_note(self, text: str) -> None:
        """Something else has happened."""
