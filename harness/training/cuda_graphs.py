"""A training step's forward and backward passes, captured once per shape and then replayed.

These networks are so small that launching their kernels takes longer than running them. Clipping
and the optimiser, which launch few, stay outside the graph, so schedulers and hooks work as ever.
"""

from collections.abc import Sequence
from functools import cache
from typing import Any, TypeGuard

import torch
from pytorch_lightning.strategies import SingleDeviceStrategy
from torch import Tensor

from harness.registry.fingerprint import BUILT_IN
from harness.training import distributed
from harness.training.packed_batch import PackedBatch
from lightning_models.base import Recommender
from lightning_models.data.indices import IndexedBatch
from lightning_models.layers.gpu_mode import is_fast
from lightning_models.layers.loss_terms import logging_apart
from lightning_models.sequential import SequenceRecommender

MAX_EVENTS, MAX_PAIRS = 1 << 16, 1 << 21
"""In a padded batch. Beyond these, the padding is likely to cost more than the launches."""
MAX_GRAPHS = 16
"""A step of yet another shape runs without one."""


def is_built_in(model: Recommender) -> bool:
    return type(model).__module__.startswith(BUILT_IN)


def can_capture(model: Recommender, device: torch.device) -> TypeGuard[SequenceRecommender]:
    """A replay skips the step's Python, so a user's own network must ask, by `fixed_shapes`."""
    if device.type != "cuda" or not is_fast() or distributed.world_size() > 1:
        return False
    if not isinstance(model, SequenceRecommender) or not model.automatic_optimization:
        return False
    length = model.catalogue.max_history or MAX_EVENTS
    events = model.config.batch_size * length
    small = events <= MAX_EVENTS and events * length * model.pairwise(model.config) <= MAX_PAIRS
    return model.config.fixed_shapes or (small and is_built_in(model))


class CapturedSteps:
    def __init__(self, model: SequenceRecommender, device: torch.device) -> None:
        """The model's batches must be made after this, and its parameters stay where they are."""
        self.model, self.device = model, device
        self.graphs: dict[bytes, _Graph] = {}
        self.stream, self.pool = _side_stream(device), torch.cuda.graph_pool_handle()
        self.gradients: Sequence[tuple[Tensor, Tensor]] = ()
        model.captured = True

    def run(self, batch: IndexedBatch) -> Tensor:
        """The loss. It and `gradients` last until the next call, as the graphs share memory."""
        packed = PackedBatch(batch)
        if packed.form not in self.graphs and len(self.graphs) < MAX_GRAPHS:
            self.graphs[packed.form] = _Graph(self, packed)
        if graph := self.graphs.get(packed.form):
            loss, self.gradients = graph.replay(packed)
        else:
            loss, self.gradients = self.step(packed.unpacked(packed.data.to(self.device)))
        return loss

    def step(self, batch: IndexedBatch) -> tuple[Tensor, list[tuple[Tensor, Tensor]]]:
        result: Any = self.model.training_step(self.model.with_targets(batch), 0)
        loss = result["loss"] if isinstance(result, dict) else result
        trained = [each for each in self.model.parameters() if each.requires_grad]
        found = zip(trained, torch.autograd.grad(loss, trained, allow_unused=True), strict=True)
        used = [(parameter, gradient) for parameter, gradient in found if gradient is not None]
        # Autograd's own tensors may be transposed or shared, which an optimiser cannot take.
        whole = torch.cat([gradient.flatten() for _, gradient in used])
        parts = whole.split([parameter.numel() for parameter, _ in used])
        return loss.detach(), [(p, g.view_as(p)) for (p, _), g in zip(used, parts, strict=True)]

    def hand_over(self) -> None:
        """What `loss.backward()` would do."""
        for parameter, gradient in self.gradients:
            parameter.grad = gradient

    def close(self) -> None:
        self.model.zero_grad()
        self.model.captured, self.graphs, self.gradients = False, {}, ()


class Replaying(SingleDeviceStrategy):
    """Lightning's loop, with `CapturedSteps` in place of the forward and backward passes."""

    def __init__(self, steps: CapturedSteps) -> None:
        super().__init__(torch.device("cuda", steps.device.index or 0))
        self.steps = steps

    def batch_to_device(self, batch: Any, *_: Any, **__: Any) -> Any:
        return batch

    def training_step(self, *arguments: Any, **_: Any) -> Tensor:
        return self.steps.run(arguments[0])

    def backward(self, closure_loss: Tensor, *_: Any, **__: Any) -> Tensor:
        self.precision_plugin.pre_backward(closure_loss, self.steps.model)
        self.steps.hand_over()
        return self.precision_plugin.post_backward(closure_loss, self.steps.model)


class _Graph:
    def __init__(self, steps: CapturedSteps, packed: PackedBatch) -> None:
        self.data, self.graph = packed.data.to(steps.device), torch.cuda.CUDAGraph()
        batch, current = packed.unpacked(self.data), torch.cuda.current_stream(steps.device)
        steps.stream.wait_stream(current)
        # Libraries load and kernels compile in a first run, which a capture does not allow.
        with torch.cuda.stream(steps.stream), logging_apart(steps.model):
            steps.step(batch)
        current.wait_stream(steps.stream)
        with (
            logging_apart(steps.model) as self.log_again,
            torch.cuda.graph(self.graph, steps.pool, steps.stream),
        ):
            self.result = steps.step(batch)

    def replay(self, packed: PackedBatch) -> tuple[Tensor, list[tuple[Tensor, Tensor]]]:
        self.data.copy_(packed.data.pin_memory(), non_blocking=True)
        self.graph.replay()
        self.log_again()
        return self.result


@cache
def _side_stream(device: torch.device) -> torch.cuda.Stream:
    """One for all fits, since cuBLAS keeps a workspace for each stream that it has seen."""
    return torch.cuda.Stream(device)
