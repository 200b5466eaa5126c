"""PSJNet with what its paper leaves as future work, each part behind a switch."""

from typing import Literal, Self, cast

import torch
from pydantic import Field, model_validator
from torch import Tensor, nn
from torch.nn import functional as F

from lightning_models.histories import Histories
from lightning_models.layers.attention import CausalEncoder
from lightning_models.log import Catalogue
from lightning_models.psjnet.encoders import TableEncoder
from lightning_models.psjnet.model import PSJNetConfig, Transfer, gated_roles, summarise
from lightning_models.psjnet.roles import AdaptiveRoles
from lightning_models.ranking import ChoosesLoss, LossConfig
from lightning_models.repeating import Reading, RepeatOrExplore

FADES = (0.5, 0.9, 1.0)
"""The history is read this many times. Each step back multiplies an event's weight by these."""


class PSJNetPlusConfig(LossConfig, PSJNetConfig):
    roles: int = Field(4, ge=1)
    """K, the most roles that an account may use, in the split and the adaptive roles alike."""
    variant: int = Field(1, ge=1, le=2)
    """1 splits and joins at every step; 2 splits at every step and joins at the end."""
    split: bool = False
    """Without it, the encoder's states go straight into the transfer GRU."""
    repeat: bool = True
    """Decode by repeat or explore: a pointer into the history beside the catalogue's softmax."""
    adaptive: bool = True
    """Infer who acts next, and weigh the history by it. Without it, only recency weighs."""
    encoder: Literal["gru", "attention"] = "gru"
    """What reads each domain's events."""
    layers: int = Field(1, ge=1)
    """Attention blocks."""
    heads: int = Field(2, ge=1)
    """Attention heads. They divide the hidden size."""
    tied: bool = True
    """An item's row of the output layer is also its embedding."""

    @model_validator(mode="after")
    def _heads_divide(self) -> Self:
        if self.encoder == "attention" and self.hidden_size % self.heads:
            raise ValueError(f"heads ({self.heads}) must divide hidden_size ({self.hidden_size})")
        return self


class PSJNetPlus(RepeatOrExplore[PSJNetPlusConfig], ChoosesLoss[PSJNetPlusConfig]):
    """PSJNet's states and weighted means of the history's items, mixed into one summary."""

    Config = PSJNetPlusConfig

    def __init__(self, config: PSJNetPlusConfig, catalogue: Catalogue) -> None:
        size, domains = config.hidden_size, range(len(catalogue.domains))
        super().__init__(config, catalogue, width=size)
        self.transfers = nn.ModuleList(Transfer(config) for _ in domains if config.cross_domain)
        self.initialise()
        self.encoders = nn.ModuleList(self._encoder(domain) for domain in domains)
        self.casting = AdaptiveRoles(size, config.roles) if config.adaptive else None
        width = size * (1 + len(FADES)) * (1 + config.cross_domain) + config.roles * config.adaptive
        self.mixers = nn.ModuleList(nn.Linear(width, size) for _ in domains)
        self.direct = nn.Parameter(torch.ones(len(domains), len(FADES)))
        self.norm = nn.LayerNorm(size)
        self.pointers = None
        if config.repeat:
            self.add_pointers(clues=config.adaptive + 2 * config.cross_domain)

    def _encoder(self, domain: int) -> TableEncoder:
        config, size = self.config, self.config.hidden_size
        table = self.outputs[domain].get_parameter("weight")
        nn.init.normal_(table, std=0.02)
        if not config.tied:
            table = nn.Parameter(torch.randn_like(table) * 0.02)
        if config.encoder == "gru":
            return TableEncoder(domain, table, nn.GRU(size, size), config.dropout)
        assert self.catalogue.max_history
        places = self.catalogue.max_history + 1
        reader = CausalEncoder(places, size, config.layers, config.heads, config.dropout)
        return TableEncoder(domain, table, reader, config.dropout)

    def represent(self, histories: Histories, cuts: dict[int, Tensor]) -> dict[int, Tensor]:
        return self.read(histories, cuts).summaries

    def read(self, histories: Histories, cuts: dict[int, Tensor]) -> Reading:
        config = self.config
        item, tables = self._items(histories)
        embedded = self.dropout(F.embedding(item, torch.cat(tables)) * config.hidden_size**0.5)
        casting = (
            self.casting(histories, item, tables, self.counts.counts) if self.casting else None
        )
        summaries, clues = summarise(self.encoders, self.transfers, histories, cuts), {}
        for domain, cut in cuts.items():
            own = histories.domain == domain
            other = (histories.domain >= 0) & ~own
            parts, hints, weight = [summaries[domain]], [], embedded.new_ones(())
            if casting is not None:
                acting = casting.next_in(domain, cut)
                weight = acting @ casting.acted.mT + 0.01  # [B, T, L] The same role as next?
                parts.append(acting)
                hints.append(weight.log())
            means = [_means(embedded, own, cut, weight)]
            if config.cross_domain:
                means.append(_means(embedded, other, cut, weight))
                since = _since(other, cut).clamp_min(0).to(embedded.dtype)
                hints += [since.log1p(), F.pad(other, (1, 0))[:, None, :-1].expand_as(since)]
            mixed = self.mixers[domain](torch.cat([*parts, *(m.flatten(2) for m in means)], -1))
            summaries[domain] = self.norm(mixed + self.direct[domain] @ means[0])
            if hints:
                clues[domain] = torch.stack(hints, -1)
        return Reading(summaries, clues, 0 if casting is None else casting.loss)

    def roles(self, histories: Histories, domain: int) -> Tensor | None:
        if self.casting is None:
            return gated_roles(self.encoders, self.transfers, histories, domain)
        acted = self.casting(histories, *self._items(histories), self.counts.counts).acted
        return acted.argmax(-1).where(histories.domain >= 0, -1)

    def _items(self, histories: Histories) -> tuple[Tensor, list[Tensor]]:
        """[B, L] global item numbers, 0 in the padding, and each domain's embeddings."""
        offsets = torch.as_tensor(self.catalogue.offsets, device=histories.item.device)
        item = (offsets[histories.domain] + histories.item) * (histories.domain >= 0)
        return item, [cast(TableEncoder, encoder).table for encoder in self.encoders]


def _since(member: Tensor, cuts: Tensor) -> Tensor:
    """[B, T, L] How many events that are a `member` [B, L] lie between each event and each cut."""
    counted = F.pad(member.cumsum(1), (1, 0))
    return counted.gather(1, cuts)[..., None] - counted[:, None, 1:]


def _means(embedded: Tensor, member: Tensor, cuts: Tensor, weight: Tensor) -> Tensor:
    """[B, T, fades, H] Weighted means of the members before each cut; zero if there is none."""
    age = _since(member, cuts)
    fades = embedded.new_tensor(FADES).log()[:, None]
    weight = (weight * (member[:, None] & (age >= 0)))[:, :, None]
    weight = weight * (fades * age.clamp(0, 100)[:, :, None]).exp()
    weight = weight / weight.sum(-1, keepdim=True).clamp_min(1e-12)
    return (weight.flatten(1, 2) @ embedded).unflatten(1, weight.shape[1:3])
