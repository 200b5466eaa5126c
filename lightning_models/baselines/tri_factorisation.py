"""What CBT and CLFM share: fitting `X ≈ U S Vᵀ`, all non-negative, by multiplicative updates.

With ratings, only the cells that have one count. With implicit feedback, all cells count, and
those without a rating are 0. Either way only sparse and thin matrices are ever built.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import torch
from pydantic import Field
from scipy.sparse import csr_array
from torch import Tensor

from lightning_models.base import ModelConfig, Recommender
from lightning_models.data.histories import Histories
from lightning_models.data.item_sets import Bags, Ratings, domain_items
from lightning_models.data.log import Catalogue, Log
from lightning_models.layers.rating_scale import RatingScale

TINY = 1e-12
CHUNK = 1 << 14
FOLD_IN_STEPS = 30


class ClusterConfig(ModelConfig):
    feedback: Literal["implicit", "ratings"] = "implicit"
    """Fit which items were rated, or the ratings as published. The latter ranks poorly."""
    user_clusters: int = Field(16, ge=1)
    """Rows of the core matrix."""
    item_clusters: int = Field(16, ge=1)
    """Its columns."""
    iterations: int = Field(50, ge=1)
    """Rounds of updates."""
    l2: float = Field(1.0, ge=0)
    """Weight of the squared memberships."""
    prior: float = Field(1.0, ge=0)
    """How much of the average user's memberships is added to a case's own."""


@dataclass(frozen=True)
class Cells:
    values: csr_array
    implicit: bool

    @property
    def transposed(self) -> "Cells":
        return Cells(self.values.T.tocsr(), self.implicit)

    def pull(self, rows: np.ndarray, columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Both parts of the gradient of `‖X - rows columnsᵀ‖²` in `rows`: towards X, and back."""
        values = self.values
        if self.implicit:
            return values @ columns, rows @ (columns.T @ columns)
        row = np.repeat(np.arange(len(rows)), np.diff(values.indptr))
        fitted = np.empty(values.nnz)
        for part in (slice(at, at + CHUNK) for at in range(0, values.nnz, CHUNK)):
            fitted[part] = np.einsum("ek,ek->e", rows[row[part]], columns[values.indices[part]])
        fit = csr_array((fitted, values.indices, values.indptr), values.shape)
        return values @ columns, fit @ columns

    def improve(self, rows: np.ndarray, columns: np.ndarray, l2: float) -> np.ndarray:
        """One update of `rows`. It never raises the penalised squared error."""
        towards, back = self.pull(rows, columns)
        return rows * towards / (back + l2 * rows + TINY)


@dataclass
class Factors:
    """One matrix's memberships: U and V."""

    cells: Cells
    users: np.ndarray
    items: np.ndarray

    @classmethod
    def random(cls, cells: Cells, core: np.ndarray, rng: np.random.Generator) -> "Factors":
        users, items = (
            rng.random(pair) for pair in zip(cells.values.shape, core.shape, strict=True)
        )
        return cls(cells, users, items)

    def __post_init__(self) -> None:
        self.by_item = self.cells.transposed

    def improve(self, core: np.ndarray, l2: float) -> None:
        self.users = self.cells.improve(self.users, self.items @ core.T, l2)
        self._balance()
        self.items = self.by_item.improve(self.items, self.users @ core, l2)
        self._balance()

    def _balance(self) -> None:
        """The same fit for the least penalty. Unbalanced, the penalty drives one side to zero."""
        ratio = np.sqrt((np.linalg.norm(self.items) + TINY) / (np.linalg.norm(self.users) + TINY))
        self.users, self.items = self.users * ratio, self.items / ratio

    def pull_on(self, core: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        towards, back = self.cells.pull(self.users @ core, self.items)
        return self.users.T @ towards, self.users.T @ back


def improved_core(core: np.ndarray, towards: np.ndarray, back: np.ndarray) -> np.ndarray:
    """One update. Its largest entry stays 1, or it would grow to dodge the memberships' penalty."""
    core = core * towards / (back + TINY)
    return core / (core.max() + TINY)


def random_core(rows: int, columns: int, rng: np.random.Generator) -> np.ndarray:
    """Uneven, since from a flat core the updates take very long to tell clusters apart."""
    return rng.random((rows, columns)) ** 8 + 1e-3


class ClusterRecommender[K: ClusterConfig](Recommender[K]):
    """Subclasses write `factorise`. A case's memberships are fitted to its own history."""

    random = True
    profiles: Tensor
    """[items, user clusters] `V Sᵀ`: what each user cluster makes of each item."""
    typical: Tensor
    """[domains, user clusters] The mean memberships, for a case with no item in the domain."""

    def __init__(self, config: K, catalogue: Catalogue) -> None:
        super().__init__(config, catalogue)
        self.scale = RatingScale()
        for name, rows in ("profiles", sum(catalogue.sizes)), ("typical", len(catalogue.sizes)):
            self.register_buffer(name, torch.zeros(rows, config.user_clusters, dtype=torch.double))

    def factorise(
        self, domains: list[Cells], rng: np.random.Generator
    ) -> dict[int, tuple[Factors, np.ndarray]]:
        """Each target domain's memberships and core."""
        raise NotImplementedError

    def memberships(self, cells: Cells, profiles: np.ndarray) -> np.ndarray:
        users = np.ones((cells.values.shape[0], profiles.shape[1]))
        for _ in range(FOLD_IN_STEPS):
            users = cells.improve(users, profiles, self.config.l2)
        return users

    def prepare(self, train: Log) -> None:
        ratings = Ratings.of(train, self.catalogue)
        self.scale.measure(ratings)
        bags, _ = ratings.bags(np.arange(self.catalogue.accounts))
        domains = [self._cells(bags, domain) for domain in range(len(self.catalogue.domains))]
        active = [Cells(c.values[np.diff(c.values.indptr) > 0], c.implicit) for c in domains]
        rng = np.random.default_rng(int(torch.randint(2**62, ())))
        for domain, (factors, core) in self.factorise(active, rng).items():
            items = domain_items(self.catalogue, domain)
            self.profiles[items.start : items.stop] = torch.from_numpy(factors.items @ core.T)
            self.typical[domain] = torch.from_numpy(
                factors.users.sum(0) / max(1, len(factors.users))
            )

    def score(self, histories: Histories, domain: int) -> Tensor:
        items = domain_items(self.catalogue, domain)
        profiles = self.profiles[items.start : items.stop]
        cells = self._cells(Bags.of(histories, self.catalogue), domain)
        users = torch.from_numpy(self.memberships(cells, profiles.cpu().numpy())).to(profiles)
        informed = torch.from_numpy(cells.values @ profiles.sum(1).cpu().numpy() > 0).to(
            users.device
        )
        typical = self.typical[domain]
        return (users.where(informed[:, None], typical) + self.config.prior * typical) @ profiles.T

    def _cells(self, bags: Bags, domain: int) -> Cells:
        items, implicit = domain_items(self.catalogue, domain), self.config.feedback == "implicit"
        own = bags.within(items)
        value = torch.ones_like(bags.rating) if implicit else self.scale(bags.rating)
        value, row, column = (x[own].cpu().numpy() for x in (value.double(), bags.owner, bags.item))
        if implicit:  # Rows of unit length, or a few very active users would own the factors.
            value /= np.sqrt(np.bincount(row)[row])
        shape = len(bags.account), len(items)
        return Cells(csr_array((value, (row, column - items.start)), shape), implicit)
