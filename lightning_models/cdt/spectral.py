"""User clusters in one domain, by spectral clustering of a sparse nearest-neighbour graph."""

import warnings
from collections.abc import Callable
from itertools import pairwise

import numpy as np
from scipy.cluster.vq import kmeans2, vq
from scipy.sparse import csr_array, diags_array, safely_cast_index_arrays, vstack
from scipy.sparse.csgraph import connected_components
from scipy.sparse.linalg import eigsh

from lightning_models.data.log import Ints
from lightning_models.layers.sparse_rows import strongest

CANDIDATES = 30_000_000
"""Similarities to compute in all. Beyond it, only some raters of a popular item are candidates."""
MAX_USERS = 100_000
"""The eigenvectors of a larger graph take more rounds, each of which is slower too."""
MIN_RATERS = 64
CHUNK = 2_000_000
DENSE_USERS = 300
K_MEANS_POINTS = 50_000
RESTARTS = 3


def spectral_clusters(
    rated: csr_array, clusters: int, neighbours: int, alive: Callable[[], None] = lambda: None
) -> Ints:
    """Each row's cluster, numbered from 0 without gaps; -1 for an empty row. Not random.

    Real graphs are disconnected, and every tiny component would claim an eigenvector of its own.
    So only the large components of at most `MAX_USERS` are clustered, and other users join the
    nearest cluster.
    """
    labels = np.full(rated.shape[0], -1)
    active = np.flatnonzero(np.diff(rated.indptr))
    if not len(active):
        return labels
    users = unit_rows(rated[active])
    sample = np.sort(np.random.default_rng(0).permutation(len(active))[:MAX_USERS])
    graph = neighbour_graph(users[sample], neighbours, alive)
    component = connected_components(graph, directed=False)[1]
    sizes = np.bincount(component)
    large = sizes[component] >= min(int(sizes.max()), len(sample) / (4 * clusters))
    found = np.full(len(active), -1)
    found[sample[large]] = _k_means(_embed(graph[large][:, large], min(clusters, int(large.sum()))))
    core = found >= 0
    similarity = users[~core] @ centroids(users, found).T
    largest = np.bincount(found[core]).argmax()
    found[~core] = np.where(np.diff(similarity.indptr) > 0, similarity.argmax(axis=1), largest)
    labels[active] = found
    return labels


def neighbour_graph(users: csr_array, neighbours: int, alive: Callable[[], None]) -> csr_array:
    """Symmetric. Each user keeps the cosines with their most similar others."""
    count = users.shape[0]
    # Sparse data has many exact ties. Without this they would all go to the first few users.
    jitter = diags_array(1 + 1e-6 * np.random.default_rng(0).random(count))
    raters = max(MIN_RATERS, CANDIDATES // users.nnz)
    candidates = _largest_per_row(csr_array((jitter @ users).T), raters)
    work = np.cumsum(users.sign() @ np.diff(candidates.indptr))
    bounds = np.unique([0, *np.searchsorted(work, np.arange(CHUNK, work[-1], CHUNK)), count])
    blocks = []
    for start, stop in pairwise(bounds):
        block = users[start:stop] @ candidates
        block.data[block.indices == start + _rows(block)] = 0
        block.eliminate_zeros()
        blocks.append(_largest_per_row(block, neighbours))
        alive()
    graph = csr_array(vstack(blocks))
    return graph.maximum(graph.T)


def unit_rows(matrix: csr_array) -> csr_array:
    lengths = np.sqrt(matrix.power(2).sum(1))
    return csr_array(diags_array(1 / np.maximum(lengths, 1e-12)) @ matrix)


def indicator(labels: Ints) -> csr_array:
    """C: users by clusters."""
    member = np.flatnonzero(labels >= 0)
    shape = len(labels), labels.max(initial=-1) + 1
    return csr_array((np.ones(len(member)), (member, labels[member])), shape)


def centroids(users: csr_array, labels: Ints) -> csr_array:
    """Clusters by items, each of unit length."""
    return unit_rows(csr_array(indicator(labels).T @ users))


def _embed(graph: csr_array, size: int) -> np.ndarray:
    """The leading eigenvectors of the normalised graph, with each user's row of unit length.

    Adding the mean degree (Qin and Rohe, 2013) keeps thin branches from taking them over.
    """
    degree = graph.sum(1)
    scale = diags_array(1 / np.sqrt(degree + degree.mean() + 1e-12))
    normalised, count = scale @ graph @ scale, graph.shape[0]
    if count <= max(DENSE_USERS, size + 1):
        vectors = np.linalg.eigh(normalised.toarray())[1][:, -size:]
    else:
        # Large graphs are bound by memory, and float32 is ample for this tolerance.
        start = np.random.default_rng(0).random(count, np.float32)
        small = csr_array(normalised, dtype=np.float32)
        small.indices, small.indptr = safely_cast_index_arrays(small, np.int32)
        vectors = eigsh(small, size, which="LA", v0=start, tol=1e-3)[1].astype(float)
    return vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-30)


def _k_means(points: np.ndarray) -> Ints:
    """The best of a few starts. The centres are fitted to a sample, where there are many points."""
    rng, tries = np.random.default_rng(0), []
    sample = points[rng.permutation(len(points))[:K_MEANS_POINTS]]
    size = min(points.shape[1], len(np.unique(sample.round(6), axis=0)))
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "One of the clusters is empty")
        for _ in range(RESTARTS):
            tries.append(vq(points, kmeans2(sample, size, iter=20, minit="++", rng=rng)[0]))
    labels, _ = min(tries, key=lambda found: np.square(found[1]).sum())
    return np.unique(labels, return_inverse=True)[1]


def _rows(matrix: csr_array) -> Ints:
    return np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr))


def _largest_per_row(matrix: csr_array, count: int) -> csr_array:
    return strongest(matrix, count, by_column=False).sorted_indices()
