"""Keeping freed memory for the next training step."""

import ctypes
import platform
from collections.abc import Iterator
from contextlib import contextmanager

# The parameters of glibc's `mallopt`.
TOP_PAD, MMAP_THRESHOLD = -2, -3


@contextmanager
def keeping_freed_memory() -> Iterator[None]:
    """Each step frees and makes tensors of several megabytes, which glibc would hand back to the
    system and fault in again. That takes up to a third of a step, so 256 MB are kept meanwhile.
    """
    if platform.libc_ver()[0] != "glibc":
        yield
        return
    libc = ctypes.CDLL(None)
    libc.mallopt(MMAP_THRESHOLD, 32 << 20)
    libc.mallopt(TOP_PAD, 256 << 20)
    try:
        yield
    finally:
        libc.mallopt(TOP_PAD, 32 << 20)
        libc.malloc_trim(0)
