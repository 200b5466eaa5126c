"""PSJNet's domain encoder with the choices that its paper leaves open."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from lightning_models.histories import Histories
from lightning_models.layers.attention import CausalEncoder
from lightning_models.layers.encoder import Encoded
from lightning_models.layers.streams import Stream


class TableEncoder(nn.Module):
    """A GRU or self-attention over the rows of `table`, which the output layer may share."""

    def __init__(
        self, domain: int, table: nn.Parameter, reader: nn.GRU | CausalEncoder, dropout: float
    ) -> None:
        super().__init__()
        self.domain, self.table, self.reader = domain, table, reader
        self.dropout = nn.Dropout(dropout)
        self.scale: float = table.shape[1] ** 0.5
        """An output layer's rows are small. This brings them to the size of a state."""

    def forward(self, histories: Histories) -> Encoded:
        stream = Stream(histories.domain == self.domain)
        embedded = F.embedding(histories.item[stream.row, stream.column], self.table) * self.scale
        if isinstance(self.reader, nn.GRU):
            return Encoded(stream, stream.run(self.reader, self.dropout(embedded)))
        zero: Tensor = embedded.new_zeros(1, embedded.shape[1])
        states = self.reader(stream.padded(torch.cat([zero, embedded])))
        packed = states[stream.row, stream.before[stream.row, stream.column + 1]]
        return Encoded(stream, torch.cat([zero, packed]))
