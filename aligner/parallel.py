"""Threads for NumPy, SciPy and Numba work that releases the interpreter lock."""

import functools
import os
import sys
import threading
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from threadpoolctl import ThreadpoolController

from .arrays import Floats, slices

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1

_WORTH_THREADS = 10**7
_SAVED_SECONDS = 3e-10
"""By the compiled `sparse_dot`, for each multiplication."""
_LOADING_SECONDS = 0.4
_forgone = 0.0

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


def numba_pays(saved_seconds: float) -> bool:
    """Whether to take a compiled way: once the plain ways have cost as much more as loading Numba does."""
    global _forgone
    _forgone += saved_seconds
    return "numba" in sys.modules or _forgone > _LOADING_SECONDS


def sparse_dot(sparse: csr_array, dense: NDArray[Any]) -> Floats:
    """`sparse @ dense` in float32, on every core. `dense` may hold int8."""
    if (products := sparse.nnz * dense.shape[1]) < _WORTH_THREADS or not numba_pays(products * _SAVED_SECONDS):
        return np.asarray(sparse @ dense.astype(np.float32, copy=False), np.float32)
    from .products import add_sparse_dense

    dense = np.ascontiguousarray(dense, np.int8 if dense.dtype == np.int8 else np.float32)
    weights, columns = sparse.data.astype(np.float32), sparse.indices.astype(np.uint32)
    starts, product = sparse.indptr.astype(np.int64), np.zeros((sparse.shape[0], dense.shape[1]), np.float32)
    in_parallel(
        lambda rows: add_sparse_dense(weights, columns, starts[rows.start :], dense, product[rows]),
        slices(len(product), len(product) // 16 + 1),
    )
    return product
