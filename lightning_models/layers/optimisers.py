"""Adam with a warm-up, and Adam for the rows of a table that a batch used."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor
from torch.optim import AdamW, SparseAdam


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


class RowAdam(SparseAdam):
    """`SparseAdam`'s update by plain indexing, which is quicker than its sparse operations.

    It leaves each gradient coalesced.
    """

    @torch.no_grad()
    def step(self, closure: Callable[[], Any] | None = None) -> Any:
        with torch.enable_grad():
            loss = closure() if closure else None
        for group in self.param_groups:
            for table in group["params"]:
                if table.grad is not None:
                    table.grad = table.grad.coalesce()
                    self._update(table, table.grad.indices()[0], table.grad.values(), group)
        return loss

    def _update(self, table: Tensor, rows: Tensor, gradient: Tensor, group: dict[str, Any]) -> None:
        state, (fade, square_fade) = self.state[table], group["betas"]
        if not state:
            state.update(
                step=0, exp_avg=torch.zeros_like(table), exp_avg_sq=torch.zeros_like(table)
            )
        state["step"] = step = state["step"] + 1
        mean = state["exp_avg"].index_select(0, rows).lerp_(gradient, 1 - fade)
        square = state["exp_avg_sq"].index_select(0, rows).lerp_(gradient.square(), 1 - square_fade)
        state["exp_avg"].index_copy_(0, rows, mean)
        state["exp_avg_sq"].index_copy_(0, rows, square)
        rate = group["lr"] * (1 - square_fade**step) ** 0.5 / (1 - fade**step)
        moved = table.index_select(0, rows).addcdiv_(
            mean, square.sqrt_().add_(group["eps"]), value=-rate
        )
        table.index_copy_(0, rows, moved)
