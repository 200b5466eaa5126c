"""PSJNet's training step at the paper's settings, against the plain version and the floor."""

from collections.abc import Callable
from itertools import cycle, islice
from typing import Any

import torch
from pydantic import BaseModel

from harness.bench.clock import side_by_side
from harness.bench.floor import Products
from harness.bench.plain_psjnet import plain_loss
from harness.protocols.split import Development
from harness.registry.resolve import resolve
from harness.training.precision import fast_in_bfloat16
from harness.training.timing import WARM_UP
from lightning_models.psjnet.model import PSJNet, PSJNetConfig


class StepTimes(BaseModel):
    """Median seconds of forward, backward, clipping and update, on batches that are ready."""

    model: str
    ours: float
    plain: float
    floor: float
    floor_bfloat16: float | None = None
    """Where the device has it."""
    gflop: float
    every_target: float
    """Ours, with `targets=all` and a sampled softmax."""
    epoch_ratio: float
    """An epoch of those steps against one of `ours`."""
    target_ratio: float
    """How many times the targets that epoch has."""


def time_steps(name: str, data: Development, device: torch.device, rounds: int) -> StepTimes:
    config = PSJNetConfig.model_validate(resolve([name], preset="paper")[name].base)
    every = config.model_copy(update={"targets": "all", "softmax": "sampled"})
    ours, plain, every_target = (_Stepper(c, data, rounds) for c in (config, config, every))

    products = []
    for batch in ours.batches[:5]:
        with Products() as noted:
            ours.model.training_step(batch).backward()
        products.append(noted)

    def floor(dtype: torch.dtype) -> Callable[[int], None]:
        replays = [noted.replay(device, dtype) for noted in products]

        def step(number: int) -> None:
            replays[number % len(replays)]()
            ours.optimiser.step()

        return step

    rivals = {
        "ours": ours.on(device, ours.model.training_step, fused=True),
        "floor": floor(torch.float32),
        "plain": plain.on(device, lambda batch: plain_loss(plain.model, batch), fused=False),
        "every_target": every_target.on(device, every_target.model.training_step, fused=True),
    }
    if fast_in_bfloat16(device):
        rivals["floor_bfloat16"] = floor(torch.bfloat16)
    seconds = side_by_side(rivals, rounds, device)
    return StepTimes(
        model=name,
        **seconds,
        gflop=sum(noted.flop for noted in products) / len(products) / 1e9,
        epoch_ratio=seconds["every_target"] * every_target.steps / (seconds["ours"] * ours.steps),
        target_ratio=len(data.train) / len(data.train.as_given.finals()),
    )


class _Stepper:
    def __init__(self, config: PSJNetConfig, data: Development, rounds: int) -> None:
        torch.manual_seed(0)
        self.model = PSJNet(config, data.catalogue)
        self.model.prepare(data.train)
        loader = self.model.batches(data.train, data.max_history)
        self.steps, self.batches = len(loader), list(islice(cycle(loader), WARM_UP + rounds))

    def on(
        self, device: torch.device, loss: Callable[[Any], Any], fused: bool
    ) -> Callable[[int], None]:
        model = self.model.to(device)
        batches = [model.transfer_batch_to_device(batch, device, 0) for batch in self.batches]
        self.optimiser = torch.optim.Adam(model.parameters(), model.config.lr, fused=fused or None)

        def step(number: int) -> None:
            self.optimiser.zero_grad()
            loss(batches[number]).backward()
            torch.nn.utils.clip_grad_value_(model.parameters(), model.config.clip)
            self.optimiser.step()

        return step
