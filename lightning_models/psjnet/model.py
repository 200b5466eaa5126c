"""PSJNet-I, PSJNet-II and their ablations: one network with switches."""

from typing import NamedTuple, cast

import torch
from pydantic import Field
from torch import Tensor, cat, nn

from lightning_models.data.histories import Histories
from lightning_models.data.log import Catalogue
from lightning_models.layers.encoder import Encoded, domain_encoders
from lightning_models.layers.streams import Stream
from lightning_models.psjnet.join import Join
from lightning_models.psjnet.split import Split, SplitByJoin
from lightning_models.psjnet.streams import Streams
from lightning_models.sequential import RecurrentConfig, SequenceRecommender


class PSJNetConfig(RecurrentConfig):
    roles: int = Field(4, ge=1)
    """K, the latent roles in an account. It has no effect without a split."""
    cross_domain: bool = True
    """Whether the other domains contribute at all."""
    variant: int = Field(2, ge=1, le=2)
    """1 splits and joins at every step; 2 splits at every step and joins at the end."""
    split: bool = True
    """Without it, the encoder's states go straight into the transfer GRU."""
    join: bool = True
    """Variant 2 only. Without it, the roles' last transferred states are summed."""


class Gates(NamedTuple):
    stream: Stream
    values: Tensor
    """[P, K, H] Eq. 4."""


class Transfer(nn.Module):
    """h_(A→B): what the other domains, A, say about one target domain, B."""

    def __init__(self, config: PSJNetConfig) -> None:
        super().__init__()
        size = config.hidden_size
        unit = SplitByJoin if config.variant == 1 else Split
        self.split = unit(size, config.roles) if config.split else None
        self.gru = nn.GRU(size, size)
        self.join = Join(size) if config.variant == 2 and config.join else None

    def forward(self, stream: Stream, source: Tensor, own: Encoded, cuts: Tensor) -> Tensor:
        """[B, T, H] from A's stream and states h_Ai [P, H], and B's encoding."""
        if self.split is not None and stream.sizes:
            target = own.stream.state_at(own.states, stream.row, stream.column)  # h_Bj
            per_role = self.split(source, target, stream)
        else:
            per_role = source[:, None]
        transferred = stream.run(self.gru, per_role)  # Eq. 7 and 11: [P + 1, K or 1, H]
        if self.join is None:
            return stream.state(transferred, cuts).sum(2)
        return self.join(
            stream.padded(transferred),
            own.stream.padded(own.states),
            stream.count(cuts),
            own.stream.count(cuts),
        )


class PSJNet(SequenceRecommender[PSJNetConfig]):
    Config = PSJNetConfig

    def __init__(self, config: PSJNetConfig, catalogue: Catalogue) -> None:
        size = config.hidden_size
        super().__init__(config, catalogue, width=2 * size if config.cross_domain else size)
        self.encoders = domain_encoders(catalogue.sizes, size, config.dropout)
        self.transfers = nn.ModuleList(
            Transfer(config) for _ in catalogue.domains if config.cross_domain
        )
        self.initialise()

    @classmethod
    def pairwise(cls, config: PSJNetConfig) -> bool:
        return config.cross_domain and config.variant == 2 and config.join

    def build_indices(self, histories: Histories, cuts: dict[int, Tensor], fixed: bool) -> Streams:
        return Streams(histories, len(self.encoders), cuts if self.transfers else {}, fixed)

    def represent(self, histories: Histories, cuts: dict[int, Tensor]) -> dict[int, Tensor]:
        streams = self.indices_for(histories, cuts)
        return summarise(self._encode(histories, streams), self.transfers, streams, cuts)

    def roles(self, histories: Histories, domain: int) -> Tensor | None:
        return widest(self.gates(histories, domain))

    def gates(self, histories: Histories, domain: int) -> Gates | None:
        streams = self.indices_for(histories, {domain: histories.length[:, None]})
        return role_gates(self._encode(histories, streams), self.transfers, streams, domain)

    def _encode(self, histories: Histories, streams: Streams) -> list[Encoded]:
        encoded = []
        for domain, encoder in enumerate(self.encoders):
            table = self.with_features(encoder.get_parameter("embedding.weight"), domain)
            encoded.append(encoder(histories, streams.own[domain], table))
        return encoded


def summarise(
    encoded: list[Encoded], transfers: nn.ModuleList, streams: Streams, cuts: dict[int, Tensor]
) -> dict[int, Tensor]:
    """The input of Eq. 15. `transfers` is empty if the other domains do not contribute."""
    summaries = {}
    for domain, cut in cuts.items():
        own = encoded[domain]
        summary = own.stream.state(own.states, cut)  # h_B
        if transfers:
            stream = streams.others[domain]
            source = _source_states(encoded, domain, stream)
            summary = cat([summary, transfers[domain](stream, source, own, cut)], -1)
        summaries[domain] = summary
    return summaries


def role_gates(
    encoded: list[Encoded], transfers: nn.ModuleList, streams: Streams, domain: int
) -> Gates | None:
    """At each event outside `domain`. None without a split."""
    split = cast(Transfer, transfers[domain]).split if transfers else None
    if split is None:
        return None
    stream, own = streams.others[domain], encoded[domain]
    if not stream.sizes:
        return Gates(stream, split.roles.expand(0, -1, -1))
    target = own.stream.state_at(own.states, stream.row, stream.column)
    return Gates(stream, split.gates(_source_states(encoded, domain, stream), target, stream))


def widest(gates: Gates | None) -> Tensor | None:
    """[B, L] The role whose gate is widest at each event that has gates, and -1 elsewhere."""
    if gates is None:
        return None
    stream, roles = gates.stream, torch.full_like(gates.stream.member, -1, dtype=torch.long)
    roles[stream.row, stream.column] = gates.values.mean(-1).argmax(-1)
    return roles


def _source_states(encoded: list[Encoded], domain: int, stream: Stream) -> Tensor:
    """[P, H] For the `stream` of events outside `domain`, their own domains' encoder states."""
    source = None
    for index, other in enumerate(encoded):
        if index != domain or len(encoded) == 1:
            state = other.stream.state_at(other.states, stream.row, stream.column + 1)
            if source is not None:
                state = state.where(other.stream.member[stream.row, stream.column, None], source)
            source = state
    assert source is not None
    return source
