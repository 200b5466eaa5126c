"""The settings of an MLP that starts from a trained factorisation model."""

from pydantic import Field

from lightning_models.per_target import PairConfig


class DeepConfig(PairConfig):
    width: int = Field(64, ge=1)
    """Units in the first hidden layer. Each later one has half as many, but at least 16."""
    dropout: float = Field(0.1, ge=0, lt=1)
    """Share of the MLP's inputs that are dropped."""
    pretrain_epochs: int = Field(5, ge=0)
    """Epochs of the shallow model. They do not count towards the epoch limit."""
    pretrain_lr: float = Field(0.01, gt=0)
    """The shallow model's learning rate."""
