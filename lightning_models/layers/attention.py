"""Self-attention over sequences laid end to end, so that no layer works on padding."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from lightning_models.data.indices import Indices
from lightning_models.layers.dropout import Dropout
from lightning_models.layers.products import Linear
from lightning_models.layers.streams import Stream


def check_heads(heads: int, size: int) -> None:
    if size % heads:
        raise ValueError(f"heads ({heads}) must divide hidden_size ({size})")


class Layout(Indices):
    """A stream as R = B + P rows: for each history in turn, those after 0, 1, 2, ... events.

    They are padded for attention alone. That costs the square of the padded length, so the short
    sequences are padded apart, as a group of their own.
    """

    def __init__(self, stream: Stream) -> None:
        self.stream = stream
        length, longest = stream.length + 1, stream.slot.shape[1]
        self.first = length.cumsum(0) - length
        """[B] Each history's first row."""
        steps = torch.arange(longest, device=length.device)
        sequence, self.place = (steps < length[:, None]).nonzero().unbind(1)
        members = stream.members
        self.to_end = (members[sequence] - self.place).clamp_min(0)
        """[R] With `place`: how many of its history's events follow each row, and precede it."""
        self.slot = stream.slot[sequence, self.place]
        """[R] Each row's event, as a row of the stream's state table."""
        short, groups, real = 2 * length <= longest, [], []
        self.audible: list[Tensor] = []
        """[b, 1, 1, n] for each group: false in the padding."""
        for chosen, width in (short, longest // 2), (~short, longest):
            if len(size := length[chosen, None]):
                groups.append(self.first[chosen, None] + steps[:width].minimum(size - 1))
                real.append((steps[:width] < size).flatten())
                self.audible.append(steps[:width] <= members[chosen, None, None, None])
        self.groups = [tuple(group.shape) for group in groups]
        self.rows = torch.cat([group.flatten() for group in groups])
        """The groups' rows, where a sequence's last row also fills its padding."""
        kept = torch.cat(real).nonzero()[:, 0]
        self.back = torch.empty_like(kept).index_put_((self.rows[kept],), kept)
        """[R] Each row's place among the groups' rows."""

    def spread(self, events: Tensor) -> Tensor:
        """[R, H] from the stream's events [P, H]. Each history's first row is zero."""
        return F.pad(events, (0, 0, 1, 0)).index_select(0, self.slot)

    def at(self, states: Tensor, cuts: Tensor) -> Tensor:
        """[B, T, H] The `states` [R, H] after the first `cuts` [B, T] events of each history."""
        return F.embedding(self.first[:, None] + self.stream.count(cuts), states)

    def attend(self, projected: Tensor, heads: int, causal: bool = True) -> Tensor:
        """[R, H] from each row's query, key and value, [R, 3 H]."""
        padded = projected.index_select(0, self.rows).split([b * n for b, n in self.groups])
        read = []
        for group, rows, audible in zip(self.groups, padded, self.audible, strict=True):
            query, key, value = (
                part.transpose(1, 2) for part in rows.view(*group, 3, heads, -1).unbind(2)
            )
            mask = None if causal else audible
            heard = F.scaled_dot_product_attention(query, key, value, mask, is_causal=causal)
            read.append(heard.transpose(1, 2).reshape(len(rows), -1))
        return torch.cat(read).index_select(0, self.back)


class Block(nn.Module):
    """Attention, then a feed-forward net; each is `x + dropout(layer(norm(x)))`."""

    def __init__(self, size: int, heads: int, dropout: float) -> None:
        super().__init__()
        self.heads = heads
        self.project = nn.Sequential(nn.LayerNorm(size), Linear(size, 3 * size))
        self.mix = nn.Sequential(Linear(size, size), Dropout(dropout))
        self.feed = nn.Sequential(
            nn.LayerNorm(size),
            Linear(size, size),
            nn.ReLU(),
            Linear(size, size),
            Dropout(dropout),
        )

    def forward(self, x: Tensor, layout: Layout, causal: bool) -> Tensor:
        x = x + self.mix(layout.attend(self.project(x), self.heads, causal))
        return x + self.feed(x)


class Encoder(nn.Module):
    """If `causal`, a place reads itself and earlier ones. If not, places count from the end."""

    def __init__(
        self, places: int, size: int, layers: int, heads: int, dropout: float, causal: bool = True
    ) -> None:
        super().__init__()
        self.causal = causal
        self.place = nn.Embedding(places, size)
        nn.init.normal_(self.place.weight, std=0.02)
        blocks = (Block(size, heads, dropout) for _ in range(layers))
        self.layers = nn.ModuleList([Dropout(dropout), *blocks, nn.LayerNorm(size)])

    def forward(self, layout: Layout, embedded: Tensor) -> Tensor:
        """[R, H] The states of the layout's rows, from its stream's events [P, H]."""
        place = layout.place if self.causal else layout.to_end
        dropout, *blocks, norm = self.layers
        x = dropout(layout.spread(embedded) + self.place.weight.index_select(0, place))
        for block in blocks:
            x = block(x, layout, self.causal)
        return norm(x)
