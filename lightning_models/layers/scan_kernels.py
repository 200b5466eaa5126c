"""Triton kernels that run a whole recurrence in one launch, with a program for each history.

A program holds its history's K states of H units, both padded to a power of two. Its threads
exchange them through global memory, with a barrier at each step. Products are in the tensors' own
type: nothing is rounded to TF32.

`table` [P + 1, K, H] is a `Stream`'s state table and `slots` [B, N + 1] its `slot`. A cell has G
gates. `terms` [P, K, G, H] is what each gate reads of the input, and `recalled` what it reads of
the last state. The equations are numbered as in PSJNet's paper.
"""

from typing import TypeAlias

import triton
import triton.language as tl

# Triton resolves these names itself, and takes them only if they are classes.
Tile: TypeAlias = tl.tensor
Number: TypeAlias = tl.tensor
Pointer: TypeAlias = tl.tensor
Gates: TypeAlias = tl.tuple
"""Three tiles. A cell with two gates has an arbitrary third."""

GRU, SPLIT_BY_JOIN, SPLIT = tl.constexpr(0), tl.constexpr(1), tl.constexpr(2)
SIZES = ["size", "runs", "width", "keep"]
"""Arguments whose values must not each compile a kernel of their own."""


@triton.jit
def _tanh(x: Tile) -> Tile:
    return 2 * tl.sigmoid(2 * x) - 1


@triton.jit
def _over_roles(x: Tile, real: Tile) -> Tile:
    return tl.sum(tl.where(real, x, 0), 0, keep_dims=True)


@triton.jit
def _load_gates(place: Tile, size: Number, real: Tile, G: tl.constexpr) -> Gates:
    first, second = tl.load(place, real, 0), tl.load(place + size, real, 0)
    return first, second, tl.load(place + 2 * size, real, 0) if G == 3 else second


@triton.jit
def _store_gates(place: Tile, gates: Gates, size: Number, real: Tile, G: tl.constexpr) -> None:
    for g in tl.static_range(G):
        tl.store(place + g * size, gates[g], real)


@triton.jit
def _activate(terms: Gates, recalled: Gates, real: Tile, runs: Number, CELL: tl.constexpr) -> Gates:
    """A GRU's r, z and n; or a split unit's gate (Eq. 4), candidate (Eq. 5) and none (Eq. 9)."""
    first = tl.sigmoid(terms[0] + recalled[0])
    if CELL == GRU:
        second, third = tl.sigmoid(terms[1] + recalled[1]), _tanh(terms[2] + first * recalled[2])
    else:
        second = _tanh(terms[1] + recalled[1])
        third = tl.sigmoid(_over_roles(terms[2] + recalled[2], real) / runs)
    return first, second, third


@triton.jit
def _cell(
    terms: Gates, recalled: Gates, last: Tile, real: Tile, runs: Number, CELL: tl.constexpr
) -> Tile:
    if CELL == GRU:
        _, z, n = _activate(terms, recalled, real, runs, CELL)
        state = n + z * (last - n)
    else:
        gate, candidate, none = _activate(terms, recalled, real, runs, CELL)
        if CELL == SPLIT_BY_JOIN:  # Eq. 3 and 6. Each role keeps a copy of the shared state.
            mean = _over_roles(last + gate * (candidate - last), real) / runs
            state = tl.broadcast_to(mean, last.shape)
        else:  # Eq. 8 and 10
            total = tl.maximum(_over_roles(gate, real) + none, 1e-12)
            state = (gate * candidate + none * last) / total
    return state


@triton.jit
def _cell_backward(
    d: Tile, terms: Gates, recalled: Gates, last: Tile, real: Tile, runs: Number, CELL: tl.constexpr
) -> tl.tuple:
    """The gradients of `terms`, of `recalled`, and of `last` other than through `recalled`."""
    if CELL == GRU:
        r, z, n = _activate(terms, recalled, real, runs, CELL)
        d_n = d * (1 - z) * (1 - n * n)
        d_r, d_z = d_n * recalled[2] * r * (1 - r), d * (last - n) * z * (1 - z)
        d_terms, d_recalled, d_last = (d_r, d_z, d_n), (d_r, d_z, d_n * r), d * z
    else:
        gate, candidate, none = _activate(terms, recalled, real, runs, CELL)
        if CELL == SPLIT_BY_JOIN:
            d_role = _over_roles(d, real) / runs
            d_gate, d_none, d_last = d_role * (candidate - last), d, d_role * (1 - gate)
        else:
            total = tl.maximum(_over_roles(gate, real) + none, 1e-12)
            d_role = d / total
            d_total = -_over_roles(d_role * (gate * candidate + none * last), real) / total
            d_gate, d_last = d_total + d_role * candidate, d_role * none
            pooled = (d_total + _over_roles(d_role * last, real)) * none * (1 - none) / runs
            d_none = tl.broadcast_to(pooled, d.shape)
        d_terms = d_gate * gate * (1 - gate), d_role * gate * (1 - candidate * candidate), d_none
        d_recalled = d_terms
    return d_terms, d_recalled, d_last


@triton.jit(do_not_specialize=SIZES)
def forward(
    terms: Pointer,
    weight: Pointer,
    bias: Pointer,
    slots: Pointer,
    lengths: Pointer,
    table: Pointer,
    recalled: Pointer,
    size: Number,
    runs: Number,
    width: Number,
    keep: Number,
    CELL: tl.constexpr,
    G: tl.constexpr,
    K: tl.constexpr,
    H: tl.constexpr,
) -> None:
    """`weight` is [inputs, G, padded H]. It fills `table`, and `recalled` if it is to `keep` it."""
    role, unit = tl.arange(0, K)[:, None], tl.arange(0, H)[None, :]
    real, wide = (role < runs) & (unit < size), unit < size
    slots += tl.program_id(0).to(tl.int64) * width
    zero = tl.zeros((K, H), table.dtype.element_ty)
    biases, state = _load_gates(bias + unit, size, wide, G), zero
    for step in range(tl.load(lengths + tl.program_id(0)).to(tl.int32)):
        row = tl.load(slots + step + 1)
        gates = ((row - 1) * runs + role) * G * size + unit
        given = _load_gates(terms + gates, size, real, G)
        last = table + (tl.load(slots + step) * runs + tl.minimum(role, runs - 1)) * size
        first, second, third = zero + biases[0], zero + biases[1], zero + biases[2]
        for i in tl.range(size, loop_unroll_factor=10):
            x, weights = tl.load(last + i), _load_gates(weight + i * G * H + unit, H, wide, G)
            first += x * weights[0]
            second += x * weights[1]
            third += x * weights[2]
        if keep != 0:
            _store_gates(recalled + gates, (first, second, third), size, real, G)
        state = _cell(given, (first, second, third), state, real, runs, CELL)
        tl.store(table + (row * runs + role) * size + unit, state, real)
        tl.debug_barrier()


@triton.jit(do_not_specialize=SIZES[:-1])
def backward(
    terms: Pointer,
    weight: Pointer,
    recalled: Pointer,
    slots: Pointer,
    lengths: Pointer,
    table: Pointer,
    d_table: Pointer,
    d_terms: Pointer,
    d_recalled: Pointer,
    lasts: Pointer,
    size: Number,
    runs: Number,
    width: Number,
    CELL: tl.constexpr,
    G: tl.constexpr,
    K: tl.constexpr,
    H: tl.constexpr,
) -> None:
    """`weight` is [G * H, padded inputs]. It fills `d_terms` and `d_recalled`, and `lasts`
    [P, K, H] with the state before each event.
    """
    role, unit = tl.arange(0, K)[:, None], tl.arange(0, H)[None, :]
    real, wide = (role < runs) & (unit < size), unit < size
    slots += tl.program_id(0).to(tl.int64) * width
    length = tl.load(lengths + tl.program_id(0)).to(tl.int32)
    d = tl.zeros((K, H), table.dtype.element_ty)
    for back in range(length):
        row, previous = tl.load(slots + length - back), tl.load(slots + length - back - 1)
        gates = ((row - 1) * runs + role) * G * size + unit
        last = tl.load(table + (previous * runs + role) * size + unit, real, 0)
        d += tl.load(d_table + (row * runs + role) * size + unit, real, 0)
        given = _load_gates(terms + gates, size, real, G)
        read = _load_gates(recalled + gates, size, real, G)
        d_given, d_read, d = _cell_backward(d, given, read, last, real, runs, CELL)
        tl.store(lasts + ((row - 1) * runs + role) * size + unit, last, real)
        _store_gates(d_terms + gates, d_given, size, real, G)
        _store_gates(d_recalled + gates, d_read, size, real, G)
        tl.debug_barrier()
        own = d_recalled + ((row - 1) * runs + tl.minimum(role, runs - 1)) * G * size
        for i in tl.range(G * size, loop_unroll_factor=30):
            d += tl.load(own + i) * tl.load(weight + i * H + unit, wide, 0)
