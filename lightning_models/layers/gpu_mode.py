"""Whether a GPU takes the fast paths, or runs torch's own operations one by one, eagerly."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_fast: ContextVar[bool] = ContextVar("fast", default=False)


@contextmanager
def fast_paths(wanted: bool) -> Iterator[None]:
    token = _fast.set(wanted)
    try:
        yield
    finally:
        _fast.reset(token)


def is_fast() -> bool:
    return _fast.get()
