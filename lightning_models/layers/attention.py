"""Causal self-attention over padded sequences."""

from torch import Tensor, nn
from torch.nn import functional as F


def check_heads(heads: int, size: int) -> None:
    if size % heads:
        raise ValueError(f"heads ({heads}) must divide hidden_size ({size})")


class Block(nn.Module):
    """Attention, then a feed-forward net; each is `x + dropout(layer(norm(x)))`."""

    def __init__(self, size: int, heads: int, dropout: float) -> None:
        super().__init__()
        self.heads = heads
        self.project = nn.Sequential(nn.LayerNorm(size), nn.Linear(size, 3 * size))
        self.mix = nn.Sequential(nn.Linear(size, size), nn.Dropout(dropout))
        self.feed = nn.Sequential(
            nn.LayerNorm(size),
            nn.Linear(size, size),
            nn.ReLU(),
            nn.Linear(size, size),
            nn.Dropout(dropout),
        )

    def forward(self, x: Tensor) -> Tensor:
        query, key, value = self.project(x).unflatten(2, (3, self.heads, -1)).permute(2, 0, 3, 1, 4)
        read = F.scaled_dot_product_attention(query, key, value, is_causal=True)
        x = x + self.mix(read.transpose(1, 2).flatten(2))
        return x + self.feed(x)


class CausalEncoder(nn.Module):
    """[B, N, H] to [B, N, H]. A place reads itself and earlier ones, so never the padding."""

    def __init__(self, places: int, size: int, layers: int, heads: int, dropout: float) -> None:
        super().__init__()
        self.place = nn.Embedding(places, size)
        nn.init.normal_(self.place.weight, std=0.02)
        blocks = (Block(size, heads, dropout) for _ in range(layers))
        self.layers = nn.Sequential(nn.Dropout(dropout), *blocks, nn.LayerNorm(size))

    def forward(self, embedded: Tensor) -> Tensor:
        return self.layers(embedded + self.place.weight[: embedded.shape[1]])
