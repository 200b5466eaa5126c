"""PSJNet-II's join unit (Eq. 12 to 14), for every prefix of a history in one pass.

B histories have K roles, N source events, M target-domain events and T prefixes asked for.
"""

import torch
from torch import Tensor, nn


class Similarity(nn.Module):
    """`w · [a, b, a ⊙ b]`. Eq. 12 as printed has no product, so b would cancel in the softmax."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.empty(1, 3 * size))

    def forward(self, a: Tensor, b: Tensor) -> Tensor:
        """[B, X, Y, J] from a [B, X, Y, H] and b [B, J, H]."""
        for_a, for_b, for_product = self.weight[0].chunk(3)
        pairs = a.flatten(1, 2) @ (b * for_product + for_a).mT + (b @ for_b)[:, None]
        return pairs.unflatten(1, a.shape[1:3])


class Join(nn.Module):
    def __init__(self, size: int) -> None:
        super().__init__()
        self.over_events = Similarity(size)  # S^I
        self.over_roles = Similarity(size)  # S^II

    def forward(self, transferred: Tensor, own: Tensor, n: Tensor, m: Tensor) -> Tensor:
        """[B, T, H] from `transferred` [B, N + 1, K, H] and `own` [B, M + 1, H].

        Prefix t holds `n[b, t]` source events and `m[b, t]` of the target domain. Both state
        sequences begin with the zero state, which stands in where a prefix has no such event.
        """
        similarity = self.over_events(transferred.transpose(1, 2), own)  # [B, K, N + 1, M + 1]
        # Eq. 13 as a running max, so that a prefix sees no later event of the target domain.
        running = torch.cat([similarity[..., :1], similarity[..., 1:].cummax(-1).values], -1)
        best = running.gather(-1, m[:, None, None].expand(*running.shape[:3], -1)).mT
        attention = _hide(best, _visible(n, best.shape[-1])[:, None]).softmax(-1)
        per_role = attention @ transferred.transpose(1, 2)  # Eq. 14: [B, K, T, H]

        similarity = self.over_roles(per_role, own)  # [B, K, T, M + 1]
        best = _hide(similarity, _visible(m, own.shape[1])[:, None]).max(-1).values
        return (best.softmax(1)[..., None] * per_role).sum(1)


def _visible(count: Tensor, states: int) -> Tensor:
    """[B, T, states] True for states 1 to `count`; for the zero state alone if `count` is 0."""
    index = torch.arange(states, device=count.device)
    count = count[..., None]
    return (index <= count) & ((index > 0) | (count == 0))


def _hide(values: Tensor, visible: Tensor) -> Tensor:
    return values.masked_fill(~visible, -torch.inf)
