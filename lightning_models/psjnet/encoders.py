"""PSJNet's domain encoder with the choices that its paper leaves open."""

import torch
from torch import Tensor, nn

from lightning_models.data.histories import Histories
from lightning_models.layers.encoder import Encoded
from lightning_models.layers.streams import Stream


def encode(reader: nn.Module, histories: Histories, domain: int, embedded: Tensor) -> Encoded:
    """A GRU's or a `CausalEncoder`'s states over one domain's part of `embedded` [B, L, H]."""
    stream = Stream(histories.domain == domain)
    inputs = embedded.flatten(0, 1).index_select(0, stream.row * embedded.shape[1] + stream.column)
    if isinstance(reader, nn.GRU):
        return Encoded(stream, stream.run(reader, inputs))
    zero = inputs.new_zeros(1, inputs.shape[1])
    states = reader(stream.padded(torch.cat([zero, inputs])))
    packed = states[stream.row, stream.before[stream.row, stream.column + 1]]
    return Encoded(stream, torch.cat([zero, packed]))
