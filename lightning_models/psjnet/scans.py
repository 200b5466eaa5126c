"""The split units' recurrences. Each `forward` is the paper's; `backward` is its derivative.

`gates` and `candidates` [P, K, H] hold the terms of Eq. 4 and 5 that need no previous state.
A scan overwrites such terms, so they must be tensors that nothing else uses.
"""

from typing import Any

import torch
from torch import Tensor

from lightning_models.layers.products import product_type, weight_gradient
from lightning_models.layers.scan import earlier, flow_back, steps, through_sigmoid, through_tanh


class SplitByJoinScan(torch.autograd.Function):
    """[P, H] `weight` is U_f above U_h."""

    @staticmethod
    def forward(
        ctx: Any, gates: Tensor, candidates: Tensor, weight: Tensor, sizes: list[int]
    ) -> Tensor:
        events, roles, size = gates.shape
        weight_t = weight.T.contiguous()
        states, recalled = gates.new_empty(events, 1, size), gates.new_empty(events, 2, size)
        rows = steps(sizes, gates, candidates, recalled.flatten(1), *recalled.chunk(2, 1), states)
        for last, (gate, candidate, both, for_gate, for_candidate, state) in zip(
            earlier(sizes, states), rows, strict=True
        ):
            torch.mm(last[:, 0], weight_t, out=both)
            gate.add_(for_gate).sigmoid_()  # Eq. 4
            candidate.add_(for_candidate).tanh_()  # Eq. 5
            torch.sum(torch.lerp(last, candidate, gate), 1, keepdim=True, out=state)  # Eq. 3
            state.div_(roles)  # Eq. 6
        ctx.sizes, ctx.dtype = sizes, product_type(gates)
        ctx.save_for_backward(gates, candidates, states, weight)
        return states[:, 0]

    @staticmethod
    def backward(ctx: Any, *outer: Tensor) -> tuple[Tensor | None, ...]:
        gates, candidates, states, weight = ctx.saved_tensors
        last, roles = torch.cat(earlier(ctx.sizes, states)), gates.shape[1]
        d_state = outer[0].clone(memory_format=torch.contiguous_format)
        in_gate = through_sigmoid(candidates - last, gates)
        in_candidate = through_tanh(gates, candidates)
        slopes = torch.stack([in_gate.mean(1), in_candidate.mean(1)], 1)
        flow_back(ctx.sizes, d_state, 1 - gates.mean(1), slopes, weight)
        d_role = d_state[:, None] / roles
        return (
            in_gate.mul_(d_role),
            in_candidate.mul_(d_role),
            weight_gradient(slopes.flatten(1), last[:, 0], ctx.dtype),
            None,
        )


class SplitScan(torch.autograd.Function):
    """[P, K, H] `nones` [P, H] holds those terms of Eq. 9; `weights` stacks U_f, U_h and its U."""

    @staticmethod
    def forward(
        ctx: Any,
        gates: Tensor,
        candidates: Tensor,
        nones: Tensor,
        weights: Tensor,
        sizes: list[int],
    ) -> Tensor:
        roles, nones = gates.shape[1], nones[:, None].clone()
        states, totals = torch.empty_like(gates), torch.empty_like(nones)
        for_gate, for_candidate, for_none = weights.mT.contiguous()
        rows = steps(sizes, gates, candidates, nones, totals, states)
        for last, (gate, candidate, none, total, state) in zip(
            earlier(sizes, states), rows, strict=True
        ):
            flat = last.flatten(0, 1)
            gate.flatten(0, 1).addmm_(flat, for_gate).sigmoid_()  # Eq. 4
            candidate.flatten(0, 1).addmm_(flat, for_candidate).tanh_()  # Eq. 5
            none[:, 0].addmm_(last.sum(1), for_none, alpha=1 / roles).sigmoid_()  # Eq. 9
            # Eq. 10. The floor only matters if every gate underflows, which would give 0 / 0.
            torch.sum(gate, 1, keepdim=True, out=total).add_(none).clamp_min_(1e-12)
            torch.mul(gate, candidate, out=state).addcmul_(none, last).div_(total)  # Eq. 8
        ctx.sizes, ctx.dtype = sizes, product_type(gates)
        ctx.save_for_backward(gates, candidates, nones, totals, states, weights)
        return states

    @staticmethod
    def backward(ctx: Any, *outer: Tensor) -> tuple[Tensor | None, ...]:
        gates, _, nones, _, states, (for_gate, for_candidate, for_none) = saved = ctx.saved_tensors
        sizes, roles = ctx.sizes, gates.shape[1]
        d_state = outer[0].clone(memory_format=torch.contiguous_format)
        d_gates, d_candidates, d_nones = map(torch.empty_like, (gates, gates, nones))
        lasts = earlier(sizes, states)
        rows = steps(sizes, *saved[:5], d_state, d_gates, d_candidates, d_nones)
        for last, d_last, row in reversed(
            list(zip(lasts, earlier(sizes, d_state), rows, strict=True))
        ):
            gate, candidate, none, total, state, d, d_gate, d_candidate, d_none = row
            d.div_(total)  # Now in Eq. 8's numerator.
            d_total = (d * state).sum(1, keepdim=True).neg_()
            through_sigmoid(torch.addcmul(d_total, d, candidate), gate, grad_input=d_gate)
            through_tanh(d * gate, candidate, grad_input=d_candidate)
            through_sigmoid((d * last).sum(1, keepdim=True).add_(d_total), none, grad_input=d_none)
            d_last.addcmul_(d, none).add_(d_none @ for_none, alpha=1 / roles)
            flat = d_last.flatten(0, 1)
            flat.addmm_(d_gate.flatten(0, 1), for_gate).addmm_(
                d_candidate.flatten(0, 1), for_candidate
            )
        last = torch.cat(lasts)
        d_weights = [
            weight_gradient(d.flatten(0, 1), last.flatten(0, 1), ctx.dtype)
            for d in (d_gates, d_candidates)
        ]
        d_weights.append(weight_gradient(d_nones[:, 0], last.mean(1), ctx.dtype))
        return d_gates, d_candidates, d_nones[:, 0], torch.stack(d_weights), None
