"""EASE (Steck, 2019): a linear map from items to items, with a zero diagonal, in closed form.

With P = (XᵀX + λI)⁻¹, a bag x scores x - xP / diag(P). A checkpoint holds only X, which is small.
The inverse is computed from it when it is first needed, on whichever side of X is shorter.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import torch
from pydantic import Field
from scipy.linalg import lapack
from scipy.sparse import csr_array, diags_array
from torch import Tensor

from lightning_models.base import ModelConfig
from lightning_models.baselines.pop import Pop
from lightning_models.data.histories import Histories
from lightning_models.data.item_sets import Bags, Ratings, domain_items
from lightning_models.data.log import Catalogue, Log
from lightning_models.layers.sparse_rows import SparseRows, product_blocks, times

BLOCK = 1024
KEPT = 2
"""Inverses held at once. Each target domain has its own."""


class EASEConfig(ModelConfig):
    l2: float = Field(200.0, gt=0)
    """λ, the ridge penalty."""
    source_weight: float = Field(0.5, ge=0, le=1)
    """What an item of another domain counts for. With 0, the target domain stands alone."""
    max_side: int = Field(16_384, ge=1)
    """The largest matrix to invert, at 4 bytes a cell. Beyond it, only so many items take part."""

    never_searched = frozenset({"max_side"})


class Solution(NamedTuple):
    weight: np.ndarray
    """[all items] What each counts for. 0 for one that takes no part."""
    used: np.ndarray
    """The items that do."""
    x: csr_array | None
    """Accounts by those items, if the inverse is that of XXᵀ + λI and not P."""
    inverse: np.ndarray
    diagonal: np.ndarray
    """Of P, times λ if the accounts' side was inverted."""
    folded: bool = False
    """Whether `inverse` has been multiplied by Xᵀ, so that a bag needs only its own items' rows."""


class EASE(Pop[EASEConfig]):
    """Items that take no part score 0, and ties at 0 follow `pop`."""

    Config = EASEConfig

    def __init__(self, config: EASEConfig, catalogue: Catalogue) -> None:
        super().__init__(config, catalogue)
        self.rated = SparseRows()
        self.solutions: dict[int, Solution] = {}

    def prepare(self, train: Log) -> None:
        super().prepare(train)
        self.rated.keep(Ratings.of(train, self.catalogue).among(range(sum(self.catalogue.sizes))))
        for target in self.catalogue.targets[:KEPT]:
            self._solution(target)

    def restore(self, weights: Mapping[str, Tensor]) -> None:
        own = self.state_dict()
        if not all(own[name].cpu().equal(weights[name]) for name in own):
            self.solutions.clear()
        super().restore(weights)

    def score(self, histories: Histories, domain: int) -> Tensor:
        weight, used, x, inverse, diagonal, folded = self._solution(domain)
        bags = Bags.of(histories.to(torch.device("cpu")), self.catalogue)
        owner, item, items = (
            bags.owner.numpy(),
            bags.item.numpy(),
            domain_items(self.catalogue, domain),
        )
        given = csr_array((weight[item], (owner, item)), (len(bags.account), len(weight)))[:, used]
        asked = slice(*np.searchsorted(used, [items.start, items.stop]))
        own = given[:, asked].toarray()
        if x is None:
            through = times(given, inverse)[:, asked]
        else:
            accounts = times(given if folded else given @ x.T, inverse)
            through = own - times(csr_array(x[:, asked].T), accounts.T).T
        scores = np.zeros((len(own), len(items)))
        scores[:, used[asked] - items.start] = own - through / diagonal[asked]
        found = torch.from_numpy(scores).to(self.device)
        return found.where(found != 0, 1e-30 * self.counts(domain).double())

    def _solution(self, target: int) -> Solution:
        if target not in self.solutions:
            for oldest in list(self.solutions)[: max(0, len(self.solutions) + 1 - KEPT)]:
                del self.solutions[oldest]
            self.solutions[target] = self._solve(target)
        return self.solutions[target]

    def _solve(self, target: int) -> Solution:
        config, items = self.config, domain_items(self.catalogue, target)
        rated = self.rated.matrix(sum(self.catalogue.sizes))
        weight = np.full(rated.shape[1], config.source_weight, np.float32)
        weight[items.start : items.stop] = 1
        mass = rated.sum(0) * weight**2
        used = np.flatnonzero(mass)
        if min(len(used), int(np.count_nonzero(rated @ weight))) > config.max_side:
            used = np.sort(np.argsort(-mass, kind="stable")[: config.max_side])
        x = csr_array(rated[:, used] @ diags_array(weight[used]))
        x = x[np.flatnonzero(np.diff(x.indptr))]
        columns = csr_array(x.T)
        if len(used) <= x.shape[0]:
            inverse = self._inverse(columns)
            return Solution(weight, used, None, inverse, inverse.diagonal())
        inverse, blocks = self._inverse(x), range(0, len(used), BLOCK)
        fits, explained = len(used) * len(inverse) <= config.max_side**2, []
        folded = np.empty((len(used) * fits, len(inverse)), np.float32)
        for at in blocks:
            rows = times(part := columns[at : at + BLOCK], inverse)
            explained.append(part.multiply(rows).sum(1))
            if fits:
                folded[at : at + BLOCK] = rows
        diagonal = 1 - np.concatenate(explained)
        return Solution(weight, used, x, folded if fits else inverse, diagonal, fits)

    def _inverse(self, rows: csr_array) -> np.ndarray:
        """(rows rowsᵀ + λI)⁻¹, within the memory of one such matrix."""
        gram = np.zeros((rows.shape[0],) * 2, np.float32)
        if not len(gram):
            return gram
        for first, block in product_blocks(rows, csr_array(rows.T)):
            block.toarray(out=gram[first : first + block.shape[0]])
        gram[np.diag_indices_from(gram)] += self.config.l2
        factor, failed = lapack.spotrf(gram.T, clean=False, overwrite_a=True)
        if failed:
            raise ArithmeticError(f"l2={self.config.l2:g} is too small for float32")
        self.workshop.alive()
        gram = lapack.spotri(factor, overwrite_c=True)[0].T  # Only its lower triangle.
        for at in range(0, len(gram), BLOCK):
            stop = at + BLOCK
            gram[at:stop, stop:] = gram[stop:, at:stop].T
            square = np.tril(gram[at:stop, at:stop])
            gram[at:stop, at:stop] = square + np.tril(square, -1).T
        return gram
