"""PSJNet with what its paper leaves as future work, each part behind a switch."""

from collections.abc import Iterable, Mapping
from typing import Literal, Self, cast

import torch
from pydantic import Field, model_validator
from torch import Tensor, nn
from torch.nn import functional as F

from lightning_models.data.histories import Histories
from lightning_models.data.log import Catalogue
from lightning_models.layers.attention import Encoder, Layout, check_heads
from lightning_models.layers.embedding import embed
from lightning_models.layers.encoder import Encoded
from lightning_models.layers.products import Linear
from lightning_models.loss_choice import ChoosesLoss, LossConfig
from lightning_models.psjnet.encoders import encode
from lightning_models.psjnet.model import PSJNetConfig, Transfer, role_gates, summarise, widest
from lightning_models.psjnet.roles import AdaptiveRoles, Casting
from lightning_models.psjnet.streams import Streams
from lightning_models.repeat_or_explore import Reading, RepeatOrExplore

FADES = (0.1, 0.6, 0.95)
"""The history is read this many times. Each step back multiplies an event's weight by these."""
FLOOR = 0.01
"""The weight of an event that the next role surely had no part in."""


class PSJNetPlusConfig(LossConfig, PSJNetConfig):
    lr: float = Field(0.004, gt=0)
    """Adam's learning rate."""
    dropout: float = Field(0.35, ge=0, lt=1)
    """Share of units dropped from the embeddings, each sublayer and the output layer's input."""
    roles: int = Field(4, ge=1)
    """K, the most roles that an account may use, in the split and the adaptive roles alike."""
    variant: int = Field(1, ge=1, le=2)
    """1 splits and joins at every step; 2 splits at every step and joins at the end."""
    split: bool = False
    """Without it, the encoder's states go straight into the transfer GRU."""
    repeat: bool = True
    """Decode by repeat or explore: a pointer into the history beside the catalogue's softmax."""
    adaptive: bool = False
    """Infer who acts next, and weigh the history by it. Without it, only recency weighs."""
    encoder: Literal["gru", "attention"] = "attention"
    """What reads each domain's events."""
    layers: int = Field(2, ge=1)
    """Attention blocks."""
    heads: int = Field(2, ge=1)
    """Attention heads. They divide the hidden size."""
    tied: bool = True
    """An item's row of the output layer is also its embedding."""

    @model_validator(mode="after")
    def _heads_divide(self) -> Self:
        if self.encoder == "attention":
            check_heads(self.heads, self.hidden_size)
        return self


class PSJNetPlus(RepeatOrExplore[PSJNetPlusConfig], ChoosesLoss[PSJNetPlusConfig]):
    """Its summary is a mix of PSJNet's states, plus weighted means of the history's items."""

    Config = PSJNetPlusConfig
    version = 2

    def __init__(self, config: PSJNetPlusConfig, catalogue: Catalogue) -> None:
        size, domains = config.hidden_size, range(len(catalogue.domains))
        super().__init__(config, catalogue, width=size)
        self.transfers = nn.ModuleList(Transfer(config) for _ in domains if config.cross_domain)
        self.initialise()
        self.untied = nn.ParameterList(
            torch.empty(items, size) for items in catalogue.sizes if not config.tied
        )
        for table in list(self.untied) or [o.get_parameter("weight") for o in self.outputs]:
            nn.init.normal_(table, std=0.02)
        self.readers = nn.ModuleList(self._reader() for _ in domains)
        shared = config.adaptive and config.cross_domain
        self.casting = AdaptiveRoles(size, config.roles) if shared else None
        self.own_castings = nn.ModuleList(
            AdaptiveRoles(size, config.roles) for _ in domains if config.adaptive and not shared
        )
        """Without the other domains, each has roles of its own that read only its events."""
        width = size * (1 + len(FADES)) * (1 + config.cross_domain) + config.roles * config.adaptive
        self.mixers = nn.ModuleList(Linear(width, size) for _ in domains)
        self.direct = nn.Parameter(torch.ones(len(domains), len(FADES)))
        """How much of each mean of the domain's own items bypasses the mixer."""
        self.norm = nn.LayerNorm(size)
        self.pointers = None
        if config.repeat:
            self.add_pointers(clues=config.adaptive + 2 * config.cross_domain)

    def build_indices(self, histories: Histories, cuts: dict[int, Tensor], fixed: bool) -> Streams:
        streams = Streams(histories, len(self.readers), cuts if self.transfers else {}, fixed)
        if self.config.encoder == "attention":
            streams.layouts = list(map(Layout, streams.own))
        return streams

    def represent(self, histories: Histories, cuts: dict[int, Tensor]) -> dict[int, Tensor]:
        return self.read(histories, cuts).summaries

    def read(self, histories: Histories, cuts: dict[int, Tensor]) -> Reading:
        streams = self.indices_for(histories, cuts)
        embedded, encoded = self._encode(histories, streams)
        castings = self._cast(histories, cuts)
        summaries, clues = summarise(encoded, self.transfers, streams, cuts), {}
        for domain, cut in cuts.items():
            own = histories.domain == domain
            sides = [(own, _since(own, cut))]
            parts, hints, weight = [summaries[domain]], [], embedded.new_ones(())
            if casting := castings.get(domain):
                acting = casting.next_in(domain, cut)
                weight = acting @ casting.acted.mT + FLOOR  # [B, T, L] The same role as next?
                parts.append(acting)
                hints.append(weight.log())
            if self.config.cross_domain:
                other = (histories.domain >= 0) & ~own
                sides.append((other, age := _since(other, cut)))
                since = age.clamp_min(0).to(embedded.dtype)
                hints += [since.log1p(), F.pad(other, (1, 0))[:, None, :-1].expand_as(since)]
            means = [_means(embedded, *side, weight) for side in sides]
            mixed = self.mixers[domain](torch.cat([*parts, *(m.flatten(2) for m in means)], -1))
            own_state = parts[0][..., : self.config.hidden_size]
            bypass = own_state + (self.direct[domain, :, None] * means[0]).sum(2)
            summaries[domain] = self.norm(mixed + bypass)
            if hints:
                clues[domain] = torch.stack(hints, -1)
        distinct = {id(casting): casting for casting in castings.values()}.values()
        return Reading(summaries, clues, sum(casting.loss for casting in distinct))

    def roles(self, histories: Histories, domain: int) -> Tensor | None:
        if (casting := self._cast(histories, [domain]).get(domain)) is None:
            streams = self.indices_for(histories, {domain: histories.length[:, None]})
            encoded = self._encode(histories, streams)[1]
            return widest(role_gates(encoded, self.transfers, streams, domain))
        read = histories.domain == domain if self.own_castings else histories.domain >= 0
        return casting.acted.argmax(-1).where(read, -1)

    def restore(self, weights: Mapping[str, Tensor]) -> None:
        if self.own_castings and "casting.taste" in weights:  # Format 1 shared the roles even so.
            self.casting, self.own_castings = self.own_castings[0], nn.ModuleList()  # type: ignore
        super().restore(weights)

    def _reader(self) -> nn.Module:
        config, size = self.config, self.config.hidden_size
        if config.encoder == "gru":
            return nn.GRU(size, size)
        assert self.catalogue.max_history
        places = self.catalogue.max_history + 1
        return Encoder(places, size, config.layers, config.heads, config.dropout)

    def _tables(self) -> list[Tensor]:
        if self.untied:
            return [self.with_features(table, domain) for domain, table in enumerate(self.untied)]
        return [self.output_rows(domain)[0] for domain in range(len(self.outputs))]

    def _encode(self, histories: Histories, streams: Streams) -> tuple[Tensor, list[Encoded]]:
        # An output layer's rows are small. The root brings them to the size of a state.
        rows = embed(histories.item, histories.domain, dict(enumerate(self._tables())))
        embedded = self.dropout(rows * self.config.hidden_size**0.5)
        readers = enumerate(self.readers)
        return embedded, [encode(reader, streams, d, embedded) for d, reader in readers]

    def _cast(self, histories: Histories, domains: Iterable[int]) -> dict[int, Casting]:
        """By domain. Empty without adaptive roles."""
        tables = self._tables()
        if self.casting is not None:
            item = histories.global_items(self.catalogue)
            casting = self.casting(histories.domain >= 0, item, tables, self.counts.counts)
            return dict.fromkeys(domains, casting)
        castings = {}
        for domain in domains if self.own_castings else ():
            roles, own = cast(AdaptiveRoles, self.own_castings[domain]), histories.domain == domain
            alone = roles.within(own, histories.item, tables[domain], self.counts(domain))
            castings[domain] = alone._replace(domains=alone.domains.expand(len(tables), -1))
        return castings


def _since(member: Tensor, cuts: Tensor) -> Tensor:
    """[B, T, L] How many events that are a `member` [B, L] lie between each event and each cut."""
    counted = F.pad(member.cumsum(1), (1, 0))
    return counted.gather(1, cuts)[..., None] - counted[:, None, 1:]


def _means(embedded: Tensor, member: Tensor, age: Tensor, weight: Tensor) -> Tensor:
    """[B, T, fades, H] Weighted means of the members before each cut; zero if there is none.

    `age` is from `_since`.
    """
    fades = torch.stack([embedded.new_full((1,), fade) for fade in FADES]).log()
    weight = (weight * (member[:, None] & (age >= 0)))[:, :, None]
    weight = weight * (fades * age.clamp(0, 100)[:, :, None]).exp()
    weight = weight / weight.sum(-1, keepdim=True).clamp_min(1e-12)
    return (weight.flatten(1, 2) @ embedded).unflatten(1, weight.shape[1:3])
