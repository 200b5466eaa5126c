"""Roles that adapt: who in the account acted, and who is likely to act next.

Each of the K roles has its own taste over all domains' items. An event is given to a role by
Bayes' rule, from that taste and from who was expected. The role at the screen tends to stay; after
it, those that the account has used are the likeliest. So an account opens another role only for
events that its own ones explain badly.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F


class Casting(NamedTuple):
    acted: Tensor
    """[B, L, K] The chance that each role was behind each event, given those up to it."""
    expected: Tensor
    """[B, L + 1, K] The chance that each acts next, after 0, 1, ... L events."""
    domains: Tensor
    """[domains, K] The share of each role's events that falls in each domain."""
    loss: Tensor
    """How much less likely the events are under the roles than by popularity alone, in nats."""

    def next_in(self, domain: int, cuts: Tensor) -> Tensor:
        """[B, T, K] Who acts after `cuts` [B, T] events, given that it is in `domain`."""
        chance = self.expected.take_along_dim(cuts[..., None], 1) * self.domains[domain]
        return chance / chance.sum(-1, keepdim=True)


class AdaptiveRoles(nn.Module):
    def __init__(self, size: int, roles: int) -> None:
        super().__init__()
        self.taste = nn.Parameter(torch.randn(roles, size) / size**0.5)
        self.stay = nn.Parameter(torch.ones(()))
        """The logit of the chance that the last event's role simply goes on."""
        self.opening = nn.Parameter(torch.full((roles,), -2.0))
        """The log of how many events each role is credited with before an account has used it."""

    def within(self, member: Tensor, item: Tensor, embedding: Tensor, counts: Tensor) -> Casting:
        """For one domain, whose events are a `member` [B, L]. The others change nothing."""
        packed = (~member).argsort(dim=1, stable=True)
        alone = self(
            member.gather(1, packed), (item * member).gather(1, packed), [embedding], counts
        )
        before = F.pad(member.cumsum(1), (1, 0))[..., None]
        return alone._replace(
            acted=alone.acted.take_along_dim(before[:, :-1], 1),
            expected=alone.expected.take_along_dim(before, 1),
        )

    def forward(
        self, real: Tensor, item: Tensor, embeddings: list[Tensor], counts: Tensor
    ) -> Casting:
        """`real` [B, L] is false in the padding. `item` [B, L] and `counts` number the items of
        `embeddings`, which are by domain, end to end.
        """
        popularity = (counts + 1.0).log().log_softmax(0).to(self.taste.dtype)[:, None]
        leaning = torch.cat([table @ self.taste.T for table in embeddings])
        likes = (popularity + leaning).log_softmax(0)  # log p(item | role)
        domains = [part.logsumexp(0) for part in likes.split([len(e) for e in embeddings])]
        evidence = F.embedding(item, likes - popularity).clamp(-20, 20).exp()

        stay, used = self.stay.sigmoid(), self.opening.exp().expand(len(item), -1)
        expected, acted, totals = [used / used.sum(1, keepdim=True)], [], []
        for event in evidence.unbind(1):
            joint = expected[-1] * event
            totals.append(joint.sum(1, keepdim=True))
            acted.append(joint / totals[-1])
            used = used + acted[-1]
            expected.append(torch.lerp(used / used.sum(1, keepdim=True), acted[-1], stay))
        return Casting(
            torch.stack(acted, 1),
            torch.stack(expected, 1),
            torch.stack(domains).clamp_min(-20).exp(),
            -(torch.cat(totals, 1).log() * real).sum(),
        )
