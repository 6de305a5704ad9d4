"""Threads for NumPy, SciPy and Numba work that releases the interpreter lock."""

import functools
import os
import sys
import threading
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager

import numpy as np
from scipy.sparse import csr_array
from threadpoolctl import ThreadpoolController

from .arrays import Floats, slices

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1

_controller = functools.cache(lambda with_scipy: ThreadpoolController())
_worker = threading.local()


def one_blas_thread() -> AbstractContextManager[object]:
    """BLAS's own threads spin while they wait: they fight ours, and on a busy machine they crawl."""
    # SciPy brings a BLAS of its own, which a controller made before its import would not know.
    limit: AbstractContextManager[object] = _controller("scipy.linalg" in sys.modules).limit(limits=1, user_api="blas")
    return limit


def in_parallel[T, R](work: Callable[[T], R], items: Sequence[T]) -> list[R]:
    """`map` on every core, unless the caller is itself such work."""
    if len(items) < 2 or hasattr(_worker, "busy"):
        return [work(item) for item in items]
    with one_blas_thread(), ThreadPoolExecutor(CORES, initializer=setattr, initargs=(_worker, "busy", True)) as pool:
        return list(pool.map(work, items))


def for_each[K, R](work: Callable[[K], R], keys: Iterable[K]) -> dict[K, R]:
    listed = list(keys)
    return dict(zip(listed, in_parallel(work, listed), strict=True))


def sparse_dot(sparse: csr_array, dense: Floats) -> Floats:
    """`sparse @ dense` in float32, on every core."""
    dense = np.ascontiguousarray(dense, np.float32)
    if sparse.nnz < 20_000 or hasattr(_worker, "busy"):
        return np.asarray(sparse @ dense, np.float32)
    product = np.empty((sparse.shape[0], dense.shape[1]), np.float32)
    in_parallel(
        lambda rows: product.__setitem__(rows, sparse[rows] @ dense), slices(len(product), len(product) // 16 + 1)
    )
    return product
