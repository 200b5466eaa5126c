"""Eq. 2: Q(h, u), the weight of source item h for user u."""

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor, nn

from lightning_models.base import Workshop
from lightning_models.cdt.coclustering import cocluster, overlaps
from lightning_models.cdt.spectral import centroids, indicator, spectral_clusters, unit_rows
from lightning_models.data.item_sets import Bags, Ratings, domain_items
from lightning_models.data.log import Catalogue, Ints


def item_weights(rated: csr_array, labels: Ints, y: np.ndarray) -> np.ndarray:
    """[source items, target clusters] The mean of Y over each item's raters.

    Q(h, u) depends on u only through u's cluster, so this small table stands in for all of Q.
    """
    raters = rated.T @ indicator(labels)
    return (raters @ y) / np.maximum(raters.sum(1), 1)[:, None]


class SourceWeights(nn.Module):
    """Q for one source domain."""

    weights: Tensor
    """[source items, target clusters + 1] The last column is the mean of the others."""
    cluster: Tensor
    """[accounts + 1] Each training account's target cluster, or -1. The last is for new ones."""
    centroids: Tensor
    """[target items, target clusters] For accounts that have no cluster yet."""

    def __init__(self, catalogue: Catalogue, source: int, target: int) -> None:
        super().__init__()
        self.catalogue, self.source, self.target = catalogue, source, target
        self.register_buffer("weights", torch.zeros(catalogue.sizes[source], 1))
        self.register_buffer("cluster", torch.full((catalogue.accounts + 1,), -1))
        self.register_buffer("centroids", torch.zeros(0))

    def prepare(
        self,
        ratings: Ratings,
        workshop: Workshop,
        clusters: tuple[int, int],
        neighbours: int,
        sparsity: float,
    ) -> None:
        """`clusters` are the most for the source and the target."""

        def labels(domain: int, count: int) -> Ints:
            return workshop.shared(
                f"{count} spectral clusters of domain {domain}, {neighbours} neighbours",
                lambda: spectral_clusters(ratings.rated(domain), count, neighbours, workshop.alive),
            )

        source = labels(self.source, clusters[0])
        if source.max() < 0:
            return
        target = labels(self.target, min(clusters[1], int(source.max()) + 1))
        if target.max() < 0:
            return
        y = cocluster(overlaps(source, target), sparsity)
        weights = item_weights(ratings.rated(self.source), source, y)
        self.weights = torch.tensor(np.column_stack([weights, weights.mean(1)]), dtype=torch.float)
        if self.catalogue.known_accounts:
            self.cluster[:-1] = torch.tensor(target)
        else:
            found = centroids(unit_rows(ratings.rated(self.target)), target)
            self.centroids = torch.tensor(found.T.toarray())

    def forward(self, bags: Bags) -> Tensor:
        """[E] Q for this source's entries, and 0 for all others."""
        items = domain_items(self.catalogue, self.source)
        own, value = bags.within(items), self.weights.new_zeros(len(bags.item))
        value[own] = self.weights[
            bags.item[own] - items.start, self._cluster(bags)[bags.owner[own]]
        ]
        return value

    def _cluster(self, bags: Bags) -> Tensor:
        """[B] -1 picks the mean over the clusters."""
        if not len(self.centroids):
            return self.cluster[bags.account]
        items = domain_items(self.catalogue, self.target)
        own = bags.within(items)
        similarity = self.centroids.new_zeros(len(bags.account), self.centroids.shape[1])
        similarity.index_add_(0, bags.owner[own], self.centroids[bags.item[own] - items.start])
        best, nearest = similarity.max(1)
        return nearest.where(best > 0, -1)
