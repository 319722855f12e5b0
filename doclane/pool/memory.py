"""Keep a long-lived process at the size of what it holds, and not of the largest thing it met."""

import ctypes
import gc

import psutil

_M_ARENA_MAX = -8
_libc = ctypes.CDLL(None)  # only glibc has these calls, and only glibc needs them


def resident_mb() -> float:
    return psutil.Process().memory_info().rss / 2**20


def trim_heap() -> None:
    gc.collect()
    if hasattr(_libc, "malloc_trim"):
        _libc.malloc_trim(0)


def limit_arenas() -> None:
    """Otherwise each thread gets a heap of its own, and each heap keeps its own high-water mark."""
    if hasattr(_libc, "mallopt"):
        _libc.mallopt(_M_ARENA_MAX, 1)
