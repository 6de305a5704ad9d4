"""The optional neural view: vectors from any sentence-transformers model, each text encoded once."""

import functools
import os
import sqlite3
from collections.abc import Sequence
from contextlib import closing
from hashlib import blake2b
from itertools import batched
from pathlib import Path
from typing import Any

import click
import numpy as np

from aligner.arrays import Floats, unit_rows
from pseudoalign_types import Progress, PseudoalignError, no_progress

_SAVED_TOGETHER = 128


def encode(name: str, texts: Sequence[str], progress: Progress = no_progress) -> Floats:
    """A float32 unit row for each text. The cache holds digests and vectors, never the texts."""
    if not texts:
        return np.zeros((0, 0), np.float32)
    keys = [blake2b(f"{name}\0{text}".encode(), digest_size=16).digest() for text in texts]
    with closing(_open_cache()) as cache:
        found = {key: row[0] for key in keys for row in cache.execute("SELECT vector FROM vectors WHERE key=?", [key])}
        missing = {key: text for key, text in zip(keys, texts, strict=True) if key not in found}
        # Texts of like length share a batch, which saves padding.
        for number, batch in enumerate(batched(sorted(missing, key=lambda key: len(missing[key])), _SAVED_TOGETHER)):
            progress("Encoding", number * _SAVED_TOGETHER, len(missing))
            vectors = load(name).encode([missing[key] for key in batch], batch_size=16, show_progress_bar=False)
            rows = [(key, vector.astype(np.float32).tobytes()) for key, vector in zip(batch, vectors, strict=True)]
            with cache:
                cache.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", rows)
            found.update(rows)
    return unit_rows(np.stack([np.frombuffer(found[key], np.float32) for key in keys]))


@functools.cache
def load(name: str) -> Any:
    try:
        from sentence_transformers import SentenceTransformer
    except ImportError as error:
        raise PseudoalignError(
            "--encoder needs the optional extra: in the checkout, run `uv sync --extra encoder`"
        ) from error
    try:
        return SentenceTransformer(name, device="cpu")
    except (OSError, ValueError) as error:
        raise PseudoalignError(f"the encoder {name} could not be loaded: {error}") from error


def _open_cache() -> sqlite3.Connection:
    folder = Path(os.environ.get("PSEUDOALIGN_CACHE") or click.get_app_dir("pseudoalign"))
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    cache = sqlite3.connect(folder / "encoded.sqlite", timeout=60)
    cache.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB NOT NULL)")
    return cache
