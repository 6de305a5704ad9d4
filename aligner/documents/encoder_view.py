"""A neural encoder's vectors as one more block of the space."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from aligner.arrays import Floats, unit_rows

from .space import Arrays, Collection


def encoder_arrays(collections: Mapping[str, Collection]) -> dict[str, NDArray[Any]]:
    """Each language's mean vector, which says only what the language is, and a weight of 1."""
    arrays: dict[str, NDArray[Any]] = {}
    for lang, collection in collections.items():
        if collection.encoded is not None:
            # With few documents, their mean is mostly their own content.
            arrays[f"encoder.{lang}.mean"] = collection.encoded.sum(axis=0) / (len(collection) + 4)
            arrays[f"encoder.{lang}.weight"] = np.array(1, np.float32)
    return arrays


def reweighed(arrays: Arrays, weights: Mapping[str, float]) -> dict[str, NDArray[Any]]:
    return {**arrays, **{f"encoder.{lang}.weight": np.array(weight, np.float32) for lang, weight in weights.items()}}


def encoder_block(arrays: Arrays, lang: str, collection: Collection) -> Floats:
    """No columns if the model has no encoder. A text with no words gets zeros."""
    if collection.encoded is None or f"encoder.{lang}.mean" not in arrays:
        return np.zeros((len(collection), 0), np.float32)
    scales = np.sqrt(arrays[f"encoder.{lang}.weight"]) * (np.diff(collection.counts.matrix.indptr) > 0)
    block: Floats = unit_rows(collection.encoded - arrays[f"encoder.{lang}.mean"]) * scales[:, None]
    return block
