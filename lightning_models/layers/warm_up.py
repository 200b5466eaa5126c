"""An optimiser whose learning rate rises from zero."""

from collections.abc import Callable
from typing import Any

from torch.optim import AdamW


class WarmingAdamW(AdamW):
    """The warm-up is part of `step`, so it holds under any scheduler, and in a manual loop."""

    def __init__(self, groups: list[dict[str, Any]], lr: float, warm_up: int) -> None:
        super().__init__(groups, lr, fused=True)
        self.warm_up, self.steps = warm_up, 0

    def step(self, closure: Callable[[], Any] | None = None) -> Any:
        self.steps += 1
        rates = [group["lr"] for group in self.param_groups]
        for group in self.param_groups:
            group["lr"] *= min(1, self.steps / (self.warm_up + 1))
        try:
            return super().step(closure)
        finally:
            for group, rate in zip(self.param_groups, rates, strict=True):
                group["lr"] = rate
