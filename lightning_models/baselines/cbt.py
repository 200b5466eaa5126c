"""Codebook transfer (Li et al., 2009): the sources' cluster-level pattern, reused in the target."""

import math
from typing import Literal

import numpy as np
from scipy.sparse import block_diag, csr_array

from lightning_models.baselines.tri_factorisation import (
    TINY,
    Cells,
    ClusterConfig,
    ClusterRecommender,
    Factors,
    improved_core,
    random_core,
)


class CBTConfig(ClusterConfig):
    memberships: Literal["soft", "hard"] = "soft"
    """As published, a target user or item is in one cluster, so a cluster's items all tie."""


class CBT(ClusterRecommender[CBTConfig]):
    Config = CBTConfig
    needs = frozenset({"another domain"})

    def factorise(
        self, domains: list[Cells], rng: np.random.Generator
    ) -> dict[int, tuple[Factors, np.ndarray]]:
        fitted = {}
        for target in self.catalogue.targets:
            cells = domains[target]
            sources = [other.values for domain, other in enumerate(domains) if domain != target]
            # CBT assumes no overlap, so an account in two sources is two rows.
            book = self.codebook(Cells(csr_array(block_diag(sources, "csr")), cells.implicit), rng)
            if cells.implicit:  # Keep the pattern, at the target's density.
                book *= (
                    cells.values.sum()
                    / max(1, math.prod(cells.values.shape))
                    / (book.mean() + TINY)
                )
            fitted[target] = self.transfer(cells, book, rng)
        return fitted

    def codebook(self, source: Cells, rng: np.random.Generator) -> np.ndarray:
        """Co-cluster by tri-factorisation; an entry is then the mean of its block of cells."""
        config = self.config
        core = random_core(config.user_clusters, config.item_clusters, rng)
        factors = Factors.random(source, core, rng)
        for _ in range(config.iterations):
            factors.improve(core, config.l2)
            core = improved_core(core, *factors.pull_on(core))
            self.workshop.alive()
        users, items = (_one_hot(m / (m.sum(0) + TINY)) for m in (factors.users, factors.items))
        if source.implicit:
            sizes, empty = np.outer(users.sum(0), items.sum(0)), 0.0
        else:
            sizes, empty = users.T @ (_rated(source) @ items), source.values.data.mean()
        sums = users.T @ (source.values @ items)
        return np.where(sizes > 0, sums / np.maximum(sizes, 1), empty)

    def transfer(
        self, target: Cells, book: np.ndarray, rng: np.random.Generator
    ) -> tuple[Factors, np.ndarray]:
        """Fit the target's memberships to the codebook, which stays as it is but for its scale."""
        hard = self.config.memberships == "hard"
        book = book if hard else book / (book.max() + TINY)  # So that `l2` means the same.
        factors = Factors.random(target, book, rng)
        if hard:
            factors.items = _one_hot(factors.items)
        for _ in range(self.config.iterations):
            if hard:
                factors.users = _nearest(target, factors.items @ book.T)
                factors.items = _nearest(factors.by_item, factors.users @ book)
            else:
                factors.improve(book, self.config.l2)
            self.workshop.alive()
        return factors, book

    def memberships(self, cells: Cells, profiles: np.ndarray) -> np.ndarray:
        if self.config.memberships == "hard":
            return _nearest(cells, profiles)
        return super().memberships(cells, profiles)


def _nearest(cells: Cells, profiles: np.ndarray) -> np.ndarray:
    """Each row's one cluster: the profile with the least squared error."""
    squares = np.square(profiles)
    lengths = squares.sum(0) if cells.implicit else _rated(cells) @ squares
    return _one_hot(2 * (cells.values @ profiles) - lengths)


def _rated(cells: Cells) -> csr_array:
    return cells.values.sign()


def _one_hot(affinity: np.ndarray) -> np.ndarray:
    return np.eye(affinity.shape[1])[affinity.argmax(1)]
