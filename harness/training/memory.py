"""Keeping freed memory for the next training step."""

import ctypes
import platform

# The parameters of glibc's `mallopt`.
TOP_PAD, MMAP_THRESHOLD = -2, -3


def keep_freed_memory() -> None:
    """Each step frees and makes tensors of several megabytes, which glibc would hand back to the
    system and fault in again. That took up to a third of a step. Up to 256 MB now stay.
    """
    if platform.libc_ver()[0] == "glibc":
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(MMAP_THRESHOLD, 32 << 20)
        mallopt(TOP_PAD, 256 << 20)
