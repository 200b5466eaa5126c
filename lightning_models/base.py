"""The interface between a model and the harness."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, ClassVar, Literal, Self

import numpy as np
import torch
from pydantic import BaseModel, ConfigDict, Field
from pytorch_lightning import LightningModule
from pytorch_lightning.utilities.types import OptimizerLRScheduler
from torch import Tensor

from lightning_models.data.histories import Histories
from lightning_models.data.log import Catalogue, Log
from lightning_models.layers.loss_terms import LossTerms, adding_losses

Need = Literal["order", "time of day", "another domain", "item table"]


class ModelConfig(BaseModel):
    """A model's settings: the one source of their defaults, ranges and descriptions."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, use_attribute_docstrings=True
    )

    never_searched: ClassVar[frozenset[str]] = frozenset()
    plain: ClassVar[dict[str, Any]] = {}
    """Settings that switch off what only speeds learning up. `--preset paper` starts from them."""

    def for_part(self, events: int, of: int) -> Self:
        """The settings for timing a fit on `events` of the data's, with that share of its work."""
        return self


class TrainedConfig(ModelConfig):
    batch_size: int = Field(64, ge=1)
    """Training examples per step."""
    lr: float = Field(0.001, gt=0)
    """Adam's learning rate."""
    averaging: float = Field(0.0, ge=0, le=1)
    """The weights that are kept are a running mean over about this last share of the steps."""


class Workshop:
    """What a model's `prepare` may ask of whoever runs it. A sweep supplies its own."""

    def __init__(self) -> None:
        self.kept: dict[str, np.ndarray] = {}

    def shared(self, name: str, compute: Callable[[], np.ndarray]) -> np.ndarray:
        """`compute()`, unless a fit on this training data has already done so under `name`.

        The name must hold every setting that the result depends on, and the seed must not matter.
        """
        if name not in self.kept:
            self.kept[name] = compute()
        return self.kept[name]

    def alive(self) -> None:
        """Call this now and then, so that long work is not taken for a stall."""


class Recommender[C: ModelConfig](LightningModule):
    """Scores every item of a domain for a batch of histories.

    All that a model learns must be in its parameters and buffers, so that its `state_dict`
    restores it.
    """

    Config: ClassVar[type[ModelConfig]] = ModelConfig
    needs: ClassVar[frozenset[Need]] = frozenset()
    """What the data must have for the model to run."""
    random: ClassVar[bool] = False
    """Whether the seed matters. A model with no randomness is confirmed once."""

    version: ClassVar[int] = 1
    """Raise it in a class when a change alters its scores. That covers its subclasses too."""

    def __init__(self, config: C, catalogue: Catalogue) -> None:
        super().__init__()
        self.config = config
        self.catalogue = catalogue
        self.workshop = Workshop()

    @classmethod
    def needs_with(cls, config: C) -> frozenset[Need]:
        """`needs`, and whatever these settings add to it."""
        return cls.needs

    @classmethod
    def pairwise(cls, config: C) -> bool:
        """Whether it compares each pair of a history's events, so that long ones fill memory."""
        return False

    def prepare(self, train: Log) -> None:
        """Count, cluster or pretrain. Called once, on the CPU, before any gradient step.

        It is not called when weights are loaded, so what it makes must be in buffers.
        """

    def score(self, histories: Histories, domain: int) -> Tensor:
        """[B, items in `domain`] Higher is better."""
        raise NotImplementedError

    def roles(self, histories: Histories, domain: int) -> Tensor | None:
        """[B, L] The latent role behind each event, when scoring `domain`, if the model has roles.

        They count from 0. An event that is given to none, and the padding, have -1.
        """
        return None

    def restore(self, weights: Mapping[str, Tensor]) -> None:
        """Load a `state_dict`, including buffers whose size only `prepare` knew."""
        for prefix, module in self.named_modules():
            for own_name, buffer in module._buffers.items():
                stored = weights.get(f"{prefix}.{own_name}".lstrip("."))
                if stored is not None and (buffer is None or not _is_dense_as(buffer, stored)):
                    device = self.device if buffer is None else buffer.device
                    module._buffers[own_name] = stored.to(device, copy=True)
        self.load_state_dict(weights)


def _is_dense_as(buffer: Tensor, stored: Tensor) -> bool:
    alike = (buffer.dtype, buffer.shape) == (stored.dtype, stored.shape)
    return alike and buffer.layout == stored.layout == torch.strided


class TrainedRecommender[T: TrainedConfig](Recommender[T], LossTerms):
    """A recommender that Lightning trains by gradient: it adds `batches` and `training_step`."""

    random = True
    version = 2
    epoch_limit: ClassVar[int] = 50
    """Unless `--max-epochs` gives another."""
    patience: ClassVar[int | None] = None
    """Validations without a gain that end a fit, unless `--patience` says. None: the usual rule."""
    typical_validations: ClassVar[int] = 20
    """How many a fit usually takes to stop. Only a sweep's first forecast uses it."""
    steps_on_cpu: ClassVar[bool] = False
    """Whether under `--gpu-mode fast`, a built-in model uses its GPU for ranking alone."""

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        step = cls.training_step
        if step is not LightningModule.training_step and not hasattr(step, "adds_losses"):
            cls.training_step = adding_losses(step)  # type: ignore[method-assign]

    def log(self, name: str, value: Any, *arguments: Any, **options: Any) -> None:
        """Its mean since the last validation is shown and stored beside the loss."""
        LossTerms.log(self, name, value)
        if self._trainer is not None and self._trainer.lr_scheduler_configs:  # It may be monitored.
            super().log(name, value, *arguments, **options)

    def batches(self, train: Log, max_history: int) -> Iterable[Any]:
        """The training batches, shuffled anew in each epoch by torch's global generator."""
        raise NotImplementedError

    def work(self, train: Log) -> int:
        """About how many next-item targets cost as much as an epoch. It spaces the validations."""
        return len(train)

    def configure_optimizers(self) -> OptimizerLRScheduler:
        return torch.optim.Adam(self.parameters(), lr=self.config.lr, fused=True)
