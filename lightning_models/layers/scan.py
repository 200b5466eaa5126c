"""Recurrences over packed sequences, with hand-written backward passes.

Autograd would record some twenty small operations per step, and take each weight's gradient once
per step. Here a loop holds only what depends on the previous step. The rest, each weight's
gradient included, is one operation over all P events.
"""

from collections.abc import Iterator
from typing import Any

import torch
from torch import Tensor, nn

from lightning_models.layers.products import linear, product_type, weight_gradient

# d * y * (1 - y) and d * (1 - y * y), each in one pass, from the function's output y.
through_sigmoid = torch.ops.aten.sigmoid_backward
through_tanh = torch.ops.aten.tanh_backward


def steps(sizes: list[int], *packed: Tensor) -> Iterator[tuple[Tensor, ...]]:
    """Each step's rows of each tensor. They are views, so a step may write to them."""
    return zip(*(tensor.split_with_sizes(sizes) for tensor in packed), strict=True)


def earlier(sizes: list[int], states: Tensor) -> list[Tensor]:
    """For each step, the rows of `states` that it continues. For the first, new zeros."""
    pieces = [
        n
        for size, going_on in zip(sizes, [*sizes[1:], 0], strict=True)
        for n in (going_on, size - going_on)
    ]
    first = states.new_zeros(sizes[0], *states.shape[1:])
    return [first, *states.split_with_sizes(pieces)[:-2:2]]


def flow_back(
    sizes: list[int], d_state: Tensor, kept: Tensor, slopes: Tensor, weight: Tensor
) -> None:
    """Backpropagate in place through steps where each unit reads G products of the last state.

    `kept` [P, H] is a state's slope in the same unit of the last state. `slopes` [P, G, H] are its
    slopes in the products with `weight` [G * H, H], and become the products' gradients.
    """
    rows = steps(sizes, d_state, d_state[:, None], kept, slopes, slopes.flatten(1))
    for d_last, (d, d_each, keep, slope, d_products) in reversed(
        list(zip(earlier(sizes, d_state), rows, strict=True))
    ):
        slope.mul_(d_each)
        d_last.addcmul_(d, keep).addmm_(d_products, weight)


def gru_scan(gru: nn.GRU, inputs: Tensor, sizes: list[int]) -> Tensor:
    """[P, H] What `gru` gives for `PackedSequence(inputs, sizes)`."""
    input_weight, state_weight, input_bias, state_bias = gru.parameters()
    gates = 2 * gru.hidden_size
    return _GRUScan.apply(
        linear(inputs, input_weight[:gates], input_bias[:gates] + state_bias[:gates]),
        linear(inputs, input_weight[gates:], input_bias[gates:]),
        state_weight,
        state_bias[gates:],
        sizes,
    )


class _GRUScan(torch.autograd.Function):
    """r, z = sigmoid(gates + U h);  n = tanh(new + r (U_n h + b));  h' = z h + (1 - z) n

    `gates` and `new` are overwritten.
    """

    @staticmethod
    def forward(
        ctx: Any, gates: Tensor, new: Tensor, weight: Tensor, bias: Tensor, sizes: list[int]
    ) -> Tensor:
        states, recalled = torch.empty_like(new), bias.expand_as(new).clone()
        for_gates, for_new = (part.T.contiguous() for part in weight.split(gates.shape[1]))
        rows = steps(sizes, gates, *gates.chunk(2, 1), recalled, new, states)
        for last, (both, r, z, recall, n, state) in zip(earlier(sizes, states), rows, strict=True):
            both.addmm_(last, for_gates).sigmoid_()
            n.addcmul_(r, recall.addmm_(last, for_new)).tanh_()
            torch.lerp(n, last, z, out=state)
        ctx.sizes, ctx.dtype = sizes, product_type(weight)
        ctx.save_for_backward(gates, recalled, new, states, weight)
        return states

    @staticmethod
    def backward(ctx: Any, *outer: Tensor) -> tuple[Tensor | None, ...]:
        gates, recalled, new, states, weight = ctx.saved_tensors
        (r, z), last = gates.chunk(2, 1), torch.cat(earlier(ctx.sizes, states))
        d_state = outer[0].clone(memory_format=torch.contiguous_format)
        in_new, slopes = through_tanh(1 - z, new), new.new_empty(len(new), 3, new.shape[1])
        through_sigmoid(in_new * recalled, r, grad_input=slopes[:, 0])
        through_sigmoid(last - new, z, grad_input=slopes[:, 1])
        torch.mul(in_new, r, out=slopes[:, 2])
        flow_back(ctx.sizes, d_state, z, slopes, weight)
        d_gates = slopes[:, :2].flatten(1)
        d_weight = weight_gradient(slopes.flatten(1), last, ctx.dtype)
        return d_gates, in_new.mul_(d_state), d_weight, slopes[:, 2].sum(0), None
