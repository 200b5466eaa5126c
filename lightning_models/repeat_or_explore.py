"""Repeat or explore: a decoder that mixes a pointer into the history with the catalogue's softmax.

p(i) = the pointer's mass on the events whose item is i,      if i is in the history
p(i) = its mass on "any other item" * softmax over the rest,  if not
"""

from typing import Any, NamedTuple, cast

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from lightning_models.data.histories import Histories
from lightning_models.data.windows import Batch
from lightning_models.decoders.item_scores import item_scores
from lightning_models.decoders.pointer import Past, Pointer
from lightning_models.sequential import S, SequenceRecommender


class Reading(NamedTuple):
    summaries: dict[int, Tensor]
    """As `represent` gives them."""
    clues: dict[int, Tensor]
    """[B, T, L, C] What else the network tells the pointer about each event, if anything."""
    loss: Tensor | float = 0
    """Added to the targets' summed loss."""


class RepeatOrExplore(SequenceRecommender[S]):
    """Subclasses call `add_pointers`. With none, the output layer alone decodes."""

    pointers: nn.ModuleList | None
    typical_validations = 15

    @classmethod
    def pairwise(cls, config: S) -> bool:
        return True

    def add_pointers(self, clues: int = 0) -> None:
        layers = [cast(nn.Linear, output) for output in self.outputs]
        self.pointers = nn.ModuleList(Pointer(layer.in_features, clues) for layer in layers)

    def read(self, histories: Histories, cuts: dict[int, Tensor]) -> Reading:
        return Reading(self.represent(histories, cuts), {})

    def training_step(self, batch: Batch, *_: Any) -> Tensor:
        reading, losses = self.read(batch.histories, batch.cuts), []
        for domain, summary in reading.summaries.items():
            asked, summary = batch.items[domain] >= 0, self.dropout(summary)
            target = batch.items[domain][asked]
            if self.pointers is None:
                losses.append(self.loss(summary[asked], target, domain))
                continue
            cuts, clues = batch.cuts[domain], reading.clues.get(domain)
            past, choice = self._point(batch.histories, domain, cuts, asked, summary, clues)
            repeats = past.real & (past.item == target[:, None])
            new = ~repeats.any(1)
            right = torch.cat([repeats, new[:, None]], 1)
            losses.append(-choice.masked_fill(~right, -torch.inf).logsumexp(1).sum())
            barred = past.item.where(past.real, target[:, None])
            losses.append(self.loss(summary[asked][new], target[new], domain, barred[new]))
        return (torch.stack(losses).sum() + reading.loss) / len(batch.histories.item)

    def score(self, histories: Histories, domain: int) -> Tensor:
        """With pointers, log-probabilities."""
        if self.pointers is None:
            return super().score(histories, domain)
        cuts = histories.length[:, None]
        reading, output = (
            self.read(histories, {domain: cuts}),
            cast(nn.Linear, self.outputs[domain]),
        )
        summary, clues = reading.summaries[domain], reading.clues.get(domain)
        past, choice = self._point(histories, domain, cuts, cuts >= 0, summary, clues)

        scores = item_scores(summary[:, 0], output.weight, output.bias)
        seen, limits = (past.real.nonzero()[:, 0], past.item[past.real]), torch.finfo(scores.dtype)
        scores[seen] = limits.min
        scores = scores.log_softmax(1).add_(choice[:, -1:])
        scores[seen] = 0
        scores.index_put_(seen, choice[:, :-1][past.real].exp(), accumulate=True)
        scores[seen] = scores[seen].clamp_min(limits.tiny).log()
        return scores

    def _point(
        self,
        histories: Histories,
        domain: int,
        cuts: Tensor,
        asked: Tensor,
        summary: Tensor,
        clues: Tensor | None,
    ) -> tuple[Past, Tensor]:
        """The pointer's choice at each of the `cuts` [B, T] that is `asked` [B, T]."""
        assert self.pointers is not None
        pointer, output = (
            cast(Pointer, self.pointers[domain]),
            cast(nn.Linear, self.outputs[domain]),
        )
        row, column = asked.nonzero().unbind(1)
        past = Past.of(histories, domain, row, cuts[asked])
        keys = F.embedding(histories.item * (histories.domain == domain), output.weight)
        at = row[:, None], column[:, None], past.column
        match = (pointer.query(summary) @ keys.mT)[at] / keys.shape[-1] ** 0.5
        popularity = self.counts(domain)[past.item].log1p() / 4
        parts = [match[..., None], popularity[..., None], *([] if clues is None else [clues[at]])]
        return past, pointer(summary[asked], past, torch.cat(parts, -1))
