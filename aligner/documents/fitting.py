"""From documents and known pairs to a model, every document's vector, and the pairs found."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from aligner.arrays import Floats, Ints, sample_rows
from pseudoalign_types import Progress, no_progress

from .joint import HeldOut, fit_joint
from .known_words import fit_known_words
from .lags import fit_lag_prior
from .matching import Matches, Side, match
from .model import Model
from .routes import Route, choose_routes
from .scoring import Embedded
from .space import Collection, Links, Space, pairs_between

_LANDMARKS = 4096

type FitSpace = Callable[[Mapping[str, Collection], Links], Space]


@dataclass(frozen=True)
class Alignment:
    model: Model
    embedded: Mapping[str, Embedded]
    matches: Mapping[Route, Matches]
    held_out: HeldOut


def align_collections(
    collections: Mapping[str, Collection],
    known: Links,
    *,
    refused: Links | None = None,
    other_method: tuple[str, FitSpace] | None = None,
    progress: Progress = no_progress,
) -> Alignment:
    """Fit `joint`, or the other method named. No pair in `refused` is made or learnt from."""
    refused = refused or {}
    routes = choose_routes({lang: len(collection) for lang, collection in collections.items()}, known)
    arrays: dict[str, NDArray[Any]] = fit_known_words(collections)
    held_out: HeldOut = {}
    if other_method:
        method, space, links = other_method[0], other_method[1](collections, known), known
    else:
        fit = fit_joint(collections, known, refused, routes, progress)
        method, space, links, held_out = "joint", fit.space, fit.links, fit.held_out
        arrays |= fit.arrays
    arrays |= {"method": np.array(method), **space.arrays()}
    for (a, b), pairs in links.items():
        arrays[f"lags.{a}.{b}"] = fit_lag_prior(collections[a].days, collections[b].days, pairs)

    model, embedded = Model(arrays), {}
    for done, (lang, collection) in enumerate(collections.items()):
        progress("Embedding", done, len(collections))
        embedded[lang] = model.embed_plainly(lang, collection, model.topic_weight)
    for lang in collections:
        arrays[f"landmarks.{lang}"] = _landmarks([each for other, each in embedded.items() if other != lang])
        model.set_hubness(lang, embedded[lang])
        arrays[f"usual_hubness.{lang}"] = np.array(embedded[lang].evidence["hubness"].mean())

    matches = {}
    with ExitStack() as stack:
        sides = {
            lang: stack.enter_context(held_out_side(model, embedded[lang], collection.days, held_out.get(lang)))
            for lang, collection in collections.items()
        }
        for done, (a, b) in enumerate(routes):
            progress("Pairing", done, len(routes))
            given = pairs_between(known, a, b), pairs_between(refused, a, b)
            matches[a, b] = match(sides[a], sides[b], model.lag_prior(a, b), *given)
    progress("Pairing", len(routes), len(routes))
    return Alignment(model, embedded, matches, held_out)


@contextmanager
def held_out_side(model: Model, embedded: Embedded, days: Ints, held_out: tuple[Ints, Floats] | None) -> Iterator[Side]:
    """The documents without their topics, and with held-out vectors in place of trained ones.

    A large collection leaves no room for a copy, so `embedded` is changed for the duration.
    """
    vectors = embedded.vectors[:, model.topic_dimensions :]
    rows, honest = held_out or (np.zeros(0, np.int64), np.zeros((0, 0), np.float32))
    trained = vectors[rows, : honest.shape[1]]
    lengths = embedded.evidence["length"][rows, None]
    vectors[rows, : honest.shape[1]] = honest / np.where(lengths > 0, lengths, np.inf)
    try:
        yield Side(vectors, embedded.evidence, days)
    finally:
        vectors[rows, : honest.shape[1]] = trained


def _landmarks(others: list[Embedded]) -> Floats:
    """A bounded sample of the other languages' vectors, at their full lengths."""
    samples = [(each, sample_rows(len(each.vectors), _LANDMARKS // len(others))) for each in others]
    return np.vstack(
        [each.vectors[rows] * each.evidence["length"][rows, None] for each, rows in samples], dtype=np.float16
    )
