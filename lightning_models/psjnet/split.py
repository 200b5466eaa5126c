"""The split units: from a source domain's mixed states to what each role contributes.

A is the source domain and B the target. Tensors are in a `Stream`'s packed order, with P events,
K roles and hidden size H.
"""

import torch
from torch import Tensor, nn

from lightning_models.layers.fused_scan import can_fuse
from lightning_models.layers.products import Linear
from lightning_models.layers.scan import earlier
from lightning_models.layers.streams import Stream
from lightning_models.psjnet.scans import SplitByJoinScan, SplitScan


class RoleUnit(nn.Module):
    """The gate (Eq. 4) and candidate (Eq. 5) that both variants use."""

    def __init__(self, size: int, roles: int) -> None:
        super().__init__()
        self.roles = nn.Parameter(torch.empty(roles, size))  # emb(r_k)
        self.gate_source = Linear(size, size)  # W_fA, b_f
        self.gate_target = Linear(size, size, bias=False)  # W_fB
        self.gate_state = Linear(size, size, bias=False)  # U_f
        self.gate_role = Linear(size, size, bias=False)  # V_f
        self.candidate_source = Linear(size, size)  # W_h, b_h
        self.candidate_state = Linear(size, size, bias=False)  # U_h
        self.candidate_role = Linear(size, size, bias=False)  # V_h

    def fixed_terms(self, source: Tensor, target: Tensor) -> tuple[Tensor, Tensor]:
        """[P, K, H] twice: the terms of Eq. 4 and 5 that do not depend on the previous state."""
        gate = self.gate_source(source) + self.gate_target(target)
        return (
            gate[:, None] + self.gate_role(self.roles),
            self.candidate_source(source)[:, None] + self.candidate_role(self.roles),
        )

    def gates(self, source: Tensor, target: Tensor, stream: Stream) -> Tensor:
        """[P, K, H] Eq. 4, which the scan does not hand out."""
        last = torch.cat(earlier(stream.sizes, self(source, target, stream)))
        return (self.fixed_terms(source, target)[0] + self.gate_state(last)).sigmoid()


class SplitByJoin(RoleUnit):
    """PSJNet-I: the roles share one state, the mean of their updates."""

    def forward(self, source: Tensor, target: Tensor, stream: Stream) -> Tensor:
        """[P, 1, H] from h_Ai [P, H] and h_Bj [P, H]."""
        gates, candidates = self.fixed_terms(source, target)
        weight = torch.cat([self.gate_state.weight, self.candidate_state.weight])
        if can_fuse(gates, *gates.shape[1:]):
            return stream.scan("SPLIT_BY_JOIN", torch.stack([gates, candidates], 2), weight)[1:, :1]
        return SplitByJoinScan.apply(gates, candidates, weight, stream.sizes)[:, None]  # Eq. 3 to 6


class Split(RoleUnit):
    """PSJNet-II: each role keeps its own state, and the roles compete for each event."""

    def __init__(self, size: int, roles: int) -> None:
        super().__init__(size, roles)
        self.none_source = Linear(size, size)
        self.none_target = Linear(size, size, bias=False)
        self.none_state = Linear(size, size, bias=False)

    def forward(self, source: Tensor, target: Tensor, stream: Stream) -> Tensor:
        """[P, K, H] from h_Ai [P, H] and h_Bj [P, H]."""
        gates, candidates = self.fixed_terms(source, target)
        nones = self.none_source(source) + self.none_target(target)
        layers = self.gate_state, self.candidate_state, self.none_state
        weights = torch.stack([layer.weight for layer in layers])
        if can_fuse(gates, *gates.shape[1:]):
            terms = torch.stack([gates, candidates, nones[:, None].expand_as(gates)], 2)
            return stream.scan("SPLIT", terms, weights.flatten(0, 1))[1:]
        return SplitScan.apply(gates, candidates, nones, weights, stream.sizes)  # Eq. 4, 5, 8 to 10
