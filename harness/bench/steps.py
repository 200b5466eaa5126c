"""PSJNet's training step at the paper's settings, against the plain version and the floor."""

from collections.abc import Callable
from itertools import cycle, islice

import torch
from pydantic import BaseModel

from harness.bench.clock import side_by_side
from harness.bench.floor import Products
from harness.bench.plain_psjnet import plain_loss
from harness.protocols.split import Development
from harness.registry.resolve import resolve
from harness.training.cuda_graphs import CapturedSteps, can_capture
from harness.training.precision import fast_in_bfloat16
from harness.training.timing import WARM_UP
from lightning_models.data.indices import IndexedBatch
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
    for batch in ours.batches()[:5]:
        with Products() as noted:  # On the CPU, where no product is hidden in a fused kernel.
            ours.model.training_step(batch).backward()
        products.append(noted)

    def floor(dtype: torch.dtype) -> Callable[[int], None]:
        replays = [noted.replay(device, dtype) for noted in products]

        def step(number: int) -> None:
            replays[number % len(replays)]()
            ours.optimiser.step()

        return step

    rivals = {
        "ours": ours.on(device),
        "floor": floor(torch.float32),
        "plain": plain.on(device, plain=True),
        "every_target": every_target.on(device),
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
        self.loader, self.count = self.model.batches(data.train, data.max_history), WARM_UP + rounds
        self.steps = len(self.loader)

    def batches(self) -> list[IndexedBatch]:
        """The same windows at each call."""
        torch.manual_seed(0)
        return list(islice(cycle(self.loader), self.count))

    def on(self, device: torch.device, plain: bool = False) -> Callable[[int], None]:
        """A replayed step also has its batch to pack and copy. The others' are on the device."""
        model, graphs = self.model.to(device), None
        if not plain and can_capture(model, device):
            graphs = CapturedSteps(model, device)
        batches = [batch if graphs else batch.to(device) for batch in self.batches()]
        fused = None if plain else True
        self.optimiser = torch.optim.Adam(model.parameters(), model.config.lr, fused=fused)

        def step(number: int) -> None:
            self.optimiser.zero_grad()
            batch = batches[number]
            if graphs:
                graphs.run(batch)
                graphs.hand_over()
            else:
                (plain_loss(model, batch) if plain else model.training_step(batch)).backward()
            torch.nn.utils.clip_grad_value_(model.parameters(), model.config.clip)
            self.optimiser.step()

        return step
