"""Looking events up in a table for each domain."""

from collections.abc import Mapping

from torch import Tensor


def embed(item: Tensor, domain: Tensor, tables: Mapping[int, Tensor], like: Tensor) -> Tensor:
    """[..., H] Each event's row of its domain's table, and zero for any other domain.

    Every table that is given gets a gradient, if only of zeros. `like` is any [items, H] table.
    """
    embedded = like.new_zeros(item.numel(), like.shape[1])
    for number, table in tables.items():
        own = (domain.flatten() == number).nonzero()[:, 0]
        embedded = embedded.index_copy(0, own, table.index_select(0, item.flatten()[own]))
    return embedded.unflatten(0, item.shape)
