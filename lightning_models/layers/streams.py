"""Some of a batch's events, such as one domain's, packed so that a scan never meets padding."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F
from torch.nn.utils.rnn import PackedSequence

from lightning_models.data.indices import Indices
from lightning_models.layers.fused_scan import Cell, can_fuse, fused_scan
from lightning_models.layers.products import linear
from lightning_models.layers.scan import gru_scan


class Stream(Indices):
    """The P events for which `member` [B, L] is true.

    Packed order is that of `PackedSequence`: every history's first member, longest stream first,
    then every second member, and so on. A *state table* has P + 1 rows: the zero state, then the
    state after each event in packed order.

    For `fixed` shapes, every history runs for L steps. Those past its last member take arbitrary
    inputs, and nothing reads their states.
    """

    def __init__(self, member: Tensor, fixed: bool = False) -> None:
        self.member = member
        self.before = F.pad(member.cumsum(1), (1, 0))
        """[B, L + 1] Members among a history's first 0, 1, ... L events."""
        self.members = members = self.before[:, -1]
        self.length = torch.full_like(members, member.shape[1]) if fixed else members
        """[B] The steps that each history runs for."""
        step = torch.arange(int(self.length.max()), device=member.device)
        running = step < self.length[:, None]  # [B, N]
        sizes = running.sum(0)
        order = self.length.argsort(descending=True, stable=True)
        packed = sizes.cumsum(0) - sizes + order.argsort()[:, None]
        self.sizes: list[int] = sizes.tolist()
        """How many histories are still running at each of the N steps."""
        self.slot = F.pad((packed + 1) * (step < members[:, None]), (1, 0))
        """[B, N + 1] The state table's row after 0, 1, ... N members; 0 past the stream's end."""
        nth, place = running[order].T.nonzero().unbind(1)
        self.row = order[place]
        self.column = (~member).argsort(dim=1, stable=True)[self.row, nth]
        """[P] With `row`, where in the batch each packed event lies."""

    def take(self, values: Tensor) -> Tensor:
        """[P] The members' `values` [B, L], and 0 for a step that only pads."""
        return values.where(self.member, 0)[self.row, self.column]

    def count(self, cuts: Tensor) -> Tensor:
        """[B, T] Members among the first `cuts` [B, T] events."""
        return self.before.gather(1, cuts)

    def state(self, table: Tensor, cuts: Tensor) -> Tensor:
        """[B, T, ...] The state after the last member among the first `cuts` [B, T] events."""
        return _rows(table, self.slot.gather(1, self.count(cuts)))

    def state_at(self, table: Tensor, row: Tensor, cut: Tensor) -> Tensor:
        """[Q, ...] The same for single places, `row` [Q] and `cut` [Q]."""
        return _rows(table, self.slot[row, self.before[row, cut]])

    def padded(self, table: Tensor) -> Tensor:
        """[B, N + 1, ...] Each history's states, starting with the zero state."""
        return _rows(table, self.slot)

    def run(self, gru: nn.GRU, inputs: Tensor) -> Tensor:
        """The state table of `gru` over `inputs`: [P, H], or [P, K, H] for K separate runs."""
        zero = inputs.new_zeros(1, *inputs.shape[1:-1], gru.hidden_size)
        if not self.sizes:
            return zero
        runs = inputs.shape[1:-1].numel()
        rows, sizes = inputs.flatten(0, -2), [size * runs for size in self.sizes]
        if can_fuse(rows, runs, gru.hidden_size):
            input_weight, weight, input_bias, bias = gru.parameters()
            terms = linear(rows, input_weight, input_bias).view(len(inputs), runs, 3, -1)
            return self.scan("GRU", terms, weight, bias).view(-1, *zero.shape[1:])
        if rows.is_cuda:  # cuDNN has a kernel for the whole scan.
            states = gru(PackedSequence(rows, torch.tensor(sizes)))[0].data
        else:
            states = gru_scan(gru, rows, sizes)
        return torch.cat([zero, states.view(len(inputs), *zero.shape[1:])])

    def scan(self, cell: Cell, terms: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
        """The state table that `fused_scan` gives."""
        return fused_scan(cell, terms, weight, bias, self.slot, self.members)


def _rows(table: Tensor, index: Tensor) -> Tensor:
    # index_select, because its backward is far cheaper than that of table[index].
    return table.index_select(0, index.flatten()).unflatten(0, index.shape)
