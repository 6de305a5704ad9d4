"""Threads for NumPy, SciPy and Numba work that releases the interpreter lock."""

import functools
import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from scipy.sparse import csr_array
from threadpoolctl import ThreadpoolController

from .arrays import Floats, slices

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1

_controller = functools.cache(ThreadpoolController)


def in_parallel[T, R](work: Callable[[T], R], items: Sequence[T]) -> list[R]:
    """`map` on every core. BLAS keeps to one thread meanwhile, or the two kinds of thread would fight."""
    if len(items) < 2:
        return [work(item) for item in items]
    with _controller().limit(limits=1, user_api="blas"), ThreadPoolExecutor(CORES) as pool:
        return list(pool.map(work, items))


def sparse_dot(sparse: csr_array, dense: Floats) -> Floats:
    """`sparse @ dense` in float32, on every core."""
    product = np.empty((sparse.shape[0], dense.shape[1]), np.float32)
    dense = np.ascontiguousarray(dense, np.float32)
    size = max(1, sparse.shape[0] // min(16, 1 + sparse.nnz // 20_000))
    in_parallel(lambda rows: product.__setitem__(rows, sparse[rows] @ dense), slices(len(product), size + 1))
    return product
