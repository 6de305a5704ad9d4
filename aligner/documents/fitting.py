"""From documents and known pairs to a model, every document's vector, and the pairs found."""

from collections.abc import Mapping
from dataclasses import dataclass
from pkgutil import resolve_name

import numpy as np

from aligner.arrays import sample_rows
from aligner.neighbours.dense import nearest
from aligner.translation.usage import Usage
from pseudoalign_types import Progress, no_progress

from .hubness import Hubness
from .learnt import Learnt, Unlearnt
from .matching.candidates import Pool
from .matching.dates import DatePriors, fit_lag_prior
from .matching.matches import Matches, match
from .matching.routes import Route, choose_routes
from .methods import DEFAULT_METHOD, METHODS, checked_options
from .model import Model
from .profiles import Embedded
from .space import Training, pairs_between
from .terms.known_words import KnownWords


@dataclass(frozen=True)
class Fit:
    model: Model
    embedded: Mapping[str, Embedded]
    matches: Mapping[Route, Matches]
    held_out: bool
    """Whether the matches were scored by models that had not learnt from them."""
    unlearnt: Mapping[str, Unlearnt]


def fit(
    training: Training,
    method: str = DEFAULT_METHOD,
    options: Mapping[str, object] | None = None,
    progress: Progress = no_progress,
) -> Fit:
    settings = checked_options(method, options or {})
    return completed(training, method, resolve_name(METHODS[method].fit)(training, settings, progress), progress)


def completed(training: Training, method: str, learnt: Learnt, progress: Progress = no_progress) -> Fit:
    """Add what every method shares: hubness, dates, the known words and, if it found none, pairs."""
    collections, embedded = training.collections, {}
    for done, (lang, collection) in enumerate(collections.items()):
        progress("Embedding", done, len(collections))
        embedded[lang] = learnt.embedding.documents(lang, collection)
    hubness = Hubness.fit(embedded, learnt.embedding.topic_dimensions)
    for lang, each in embedded.items():
        hubness.fill_in(lang, each, learnt.embedding.topic_dimensions)
    priors = {
        (a, b): fit_lag_prior(collections[a].days, collections[b].days, rows) for (a, b), rows in learnt.links.items()
    }
    dates = DatePriors(priors, 1 if learnt.matches is not None else min(1, _spread(*list(embedded.values())[:2])))
    words = {lang: KnownWords.fit(collection.counts) for lang, collection in collections.items()}
    usage = {lang: Usage.fit(collection.counts, lang) for lang, collection in collections.items()}
    model = Model(method, learnt.embedding, words, hubness, dates, usage, tables={})
    if learnt.matches is not None:
        return Fit(model, embedded, learnt.matches, held_out=True, unlearnt=learnt.unlearnt)
    return Fit(model, embedded, _match_vectors(training, embedded, dates), held_out=False, unlearnt={})


def _match_vectors(training: Training, embedded: Mapping[str, Embedded], dates: DatePriors) -> dict[Route, Matches]:
    pools = {lang: Pool(*embedded[lang], collection.days) for lang, collection in training.collections.items()}
    matches = {}
    for a, b in choose_routes({lang: len(pool.days) for lang, pool in pools.items()}, training.known):
        known, refused = pairs_between(training.known, a, b), pairs_between(training.refused, a, b)
        matches[a, b] = match(pools[a], pools[b], dates.between(a, b), known, refused)
    return matches


def _spread(a: Embedded, b: Embedded) -> float:
    """How far a document's best candidate usually stands above its hundredth."""
    scores = nearest(a.vectors[sample_rows(len(a.vectors), 256)], b.vectors, 100).scores
    return float(np.median(scores[:, 0] - scores[:, -1]))
