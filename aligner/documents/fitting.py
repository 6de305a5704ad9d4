"""From documents and known pairs to a model, every document's vector, and the pairs found."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from aligner.arrays import Floats, sample_rows
from pseudoalign_types import Progress, no_progress

from .joint import fit_joint
from .known_words import fit_known_words
from .lags import fit_lag_prior
from .matching import Matches, Side, match
from .model import Model
from .nearest import nearest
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
    matches = None
    if other_method:
        method, space, links = other_method[0], other_method[1](collections, known), known
    else:
        fit = fit_joint(collections, known, refused, routes, progress)
        method, space, links, matches = "joint", fit.space, fit.links, fit.matches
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

    if matches is None:
        # Dates would drown out a method whose scores lie close together.
        arrays["date_scale"] = np.array(min(1, _spread(*list(embedded.values())[:2])), np.float32)
        sides = {lang: Side(*embedded[lang], collection.days) for lang, collection in collections.items()}
        matches = {
            (a, b): match(
                sides[a], sides[b], model.lag_prior(a, b), pairs_between(known, a, b), pairs_between(refused, a, b)
            )
            for a, b in routes
        }
    return Alignment(model, embedded, matches)


def _spread(a: Embedded, b: Embedded) -> float:
    """How far a document's best candidate usually stands above its hundredth."""
    scores = nearest(a.vectors[sample_rows(len(a.vectors), 256)], b.vectors, 100).scores
    return float(np.median(scores[:, 0] - scores[:, -1]))


def _landmarks(others: list[Embedded]) -> Floats:
    """A bounded sample of the other languages' vectors, at their full lengths."""
    # They are worth most where they include each document's partner. In a large collection no sample does.
    count = _LANDMARKS if sum(len(each.vectors) for each in others) <= 4 * _LANDMARKS else _LANDMARKS // 4
    samples = [(each, sample_rows(len(each.vectors), -(-count // len(others)))) for each in others]
    return np.vstack(
        [each.vectors[rows] * each.evidence["length"][rows, None] for each, rows in samples], dtype=np.float16
    )
