"""Repeat or explore: a decoder that mixes a pointer into the history with the catalogue's softmax.

p(i) = the pointer's mass on the events whose item is i,      if i is in the history
p(i) = its mass on "any other item" * softmax over the rest,  if not
"""

from dataclasses import dataclass
from typing import Any, NamedTuple, cast

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from lightning_models.data.histories import Histories
from lightning_models.data.indices import IndexedBatch, Targets, places
from lightning_models.data.windows import Batch
from lightning_models.decoders.item_scores import item_scores
from lightning_models.decoders.pointer import Past, Pointer
from lightning_models.sequential import SequenceConfig, SequenceRecommender


class Reading(NamedTuple):
    summaries: dict[int, Tensor]
    """As `represent` gives them."""
    clues: dict[int, Tensor]
    """[B, T, L, C] What else the network tells the pointer about each event, if anything."""
    loss: Tensor | float = 0
    """Added to the targets' summed loss."""


@dataclass(frozen=True)
class PointerTargets(Targets):
    past: Past
    right: Tensor
    """[Q, N + 1] The pointer's right choices. For padding they all are, which costs nothing."""
    new: Targets
    """Those that repeat nothing, and so go on to the catalogue's softmax."""
    barred: Tensor
    """For each of the `new`, the items of its past."""


class RepeatOrExplore[S: SequenceConfig](SequenceRecommender[S]):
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

    def find_targets(self, batch: Batch, domain: int, fixed: bool) -> Targets:
        targets, cuts = super().find_targets(batch, domain, fixed), batch.cuts[domain]
        if self.pointers is None:
            return targets
        row, item = targets.place // cuts.shape[1], targets.item[:, None]
        past = Past(batch.histories, domain, row, targets.take(cuts), fixed)
        repeats = past.real & (past.item == item)
        is_new = ~repeats.any(1)
        right = torch.cat([repeats, is_new[:, None]], 1) | (item < 0)
        at = places(is_new, fixed)
        new = Targets(targets.place[at], targets.item.where(is_new, -1)[at])
        barred = past.item.where(past.real, item.clamp_min(0))[at]
        return PointerTargets(targets.place, targets.item, past, right, new, barred)

    def training_step(self, batch: IndexedBatch, *_: Any) -> Tensor:
        reading, losses = self.read(batch.histories, batch.cuts), []
        for domain, summary in reading.summaries.items():
            targets, summary, barred = batch.targets[domain], self.dropout(summary), None
            if isinstance(targets, PointerTargets):
                clues, past = reading.clues.get(domain), targets.past
                choice = self._point(batch.histories, domain, past, targets.place, summary, clues)
                losses.append(-choice.where(targets.right, -torch.inf).logsumexp(1).sum())
                barred, targets = targets.barred, targets.new
            losses.append(self.loss(targets.take(summary), targets.item, domain, barred))
        return (torch.stack(losses).sum() + reading.loss) / batch.size

    def score(self, histories: Histories, domain: int) -> Tensor:
        """With pointers, log-probabilities."""
        if self.pointers is None:
            return super().score(histories, domain)
        cuts = histories.length[:, None]
        reading = self.read(histories, {domain: cuts})
        summary, clues = reading.summaries[domain], reading.clues.get(domain)
        rows = torch.arange(len(cuts), device=cuts.device)
        past = Past(histories, domain, rows, cuts[:, 0])
        choice = self._point(histories, domain, past, rows, summary, clues)

        scores = item_scores(summary[:, 0], *self.output_rows(domain))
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
        past: Past,
        place: Tensor,
        summary: Tensor,
        clues: Tensor | None,
    ) -> Tensor:
        """[Q, N + 1] The pointer's choice at each `place` [Q] among the B * T summaries."""
        assert self.pointers is not None
        pointer, (table, _) = cast(Pointer, self.pointers[domain]), self.output_rows(domain)
        keys = F.embedding(histories.item * (histories.domain == domain), table)
        at = past.row, place[:, None] % summary.shape[1], past.column
        match = (pointer.query(summary) @ keys.mT)[at] / keys.shape[-1] ** 0.5
        popularity = self.counts(domain)[past.item].log1p() / 4
        parts = [match[..., None], popularity[..., None], *([] if clues is None else [clues[at]])]
        return pointer(summary.flatten(0, 1).index_select(0, place), past, torch.cat(parts, -1))
