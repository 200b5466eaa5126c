"""Sparse graphs to propagate embeddings over, kept in buffers and differentiable on any device."""

from collections.abc import Callable, Hashable
from typing import Any, Self

import numpy as np
import torch
from scipy.sparse import csr_array, diags_array
from torch import Tensor, nn

from lightning_models.data.log import Catalogue, Log
from lightning_models.layers.sparse_rows import SparseRows, counted


class Graph(nn.Module):
    """A weighted adjacency matrix A. Calling it gives `A @ rows`."""

    def __init__(self) -> None:
        super().__init__()
        self.edges, self.reversed = SparseRows(), SparseRows()

    def keep(self, matrix: csr_array) -> None:
        self.edges.keep(matrix)
        self.reversed.keep(csr_array(matrix.T))

    def forward(self, rows: Tensor) -> Tensor:
        return _Product.apply(rows, self.edges, self.reversed)

    def back(self, rows: Tensor) -> Tensor:
        """`A.T @ rows`"""
        return _Product.apply(rows, self.reversed, self.edges)


class _Product(torch.autograd.Function):
    """The gradient is the same product with the transpose, which is far quicker than a scatter."""

    @staticmethod
    def forward(ctx: Any, rows: Tensor, matrix: SparseRows, transposed: SparseRows) -> Tensor:
        ctx.transposed = transposed
        return matrix.times(rows)

    @staticmethod
    def backward(ctx: Any, *outer: Tensor) -> tuple[Tensor | None, ...]:
        return ctx.transposed.times(outer[0]), None, None


class Propagated(nn.Module):
    """Keeps what a model has propagated over its graph, for as long as one evaluation lasts."""

    def __init__(self) -> None:
        super().__init__()
        self.kept: dict[Hashable, Any] = {}
        self.register_load_state_dict_post_hook(_forget)

    def once[T](self, compute: Callable[[], T], key: Hashable = None) -> T:
        if self.training or torch.is_grad_enabled():
            return compute()
        if key not in self.kept:
            self.kept[key] = compute()
        return self.kept[key]

    def train(self, mode: bool = True) -> Self:
        """`eval` calls it too, and each evaluation begins with that."""
        self.kept.clear()
        return super().train(mode)

    def _apply(self, *arguments: Any, **options: Any) -> Self:
        self.kept.clear()  # It is being moved to another device.
        return super()._apply(*arguments, **options)


def _forget(module: Propagated, _: object) -> None:
    module.kept.clear()


def by_row(matrix: csr_array) -> csr_array:
    """Each row sums to 1, unless it is empty."""
    return csr_array(diags_array(1 / np.maximum(matrix.sum(1), 1e-12)) @ matrix)


def transitions(train: Log, catalogue: Catalogue, within_domains: bool) -> csr_array:
    """All items by all items: how often the column came right after the row."""
    item, stream = catalogue.global_items(train.domain, train.item), train.sequence
    if within_domains:
        stream = stream * len(catalogue.sizes) + train.domain
    order = np.argsort(stream, kind="stable")
    follows = np.diff(stream[order]) == 0
    shape = (sum(catalogue.sizes),) * 2
    return counted(item[order[:-1][follows]], item[order[1:][follows]], shape)
