"""How much a second view of the documents should count, judged on held-out pairs."""

from collections.abc import Iterable, Mapping

import numpy as np
from scipy.special import logsumexp

from aligner.arrays import Floats, Ints, sample_rows

from .matching import CONFIDENT, Matches
from .nearest import best_columns
from .routes import Route
from .stories import Stories

type Views = Mapping[str, Floats]
"""For each language, a vector for each of its training documents."""

_TOPIC_WEIGHTS = (0.5, 4.0)
_TOPIC_WEIGHT_PER_LEAD = 40
_SPARE_LEAD = 0.025
_ENCODER_WEIGHTS = np.array([0, 0.125, 0.25, 0.5, 1, 2])
_TESTED = 1024
_RIVALS = 32


def topic_weight(found: Iterable[Matches]) -> float:
    """As much as topics can count without blurring which story is which: little in news, much in an encyclopedia."""
    leads = [lead for matches in found for lead in matches.leads[matches.confidence >= CONFIDENT].tolist()]
    if len(leads) < 10:
        return _TOPIC_WEIGHTS[0]
    return float(np.clip(_TOPIC_WEIGHT_PER_LEAD * (np.quantile(leads, 0.03) - _SPARE_LEAD), *_TOPIC_WEIGHTS))


def encoder_weights(stories: Stories, fine: Views, encoded: Views, routes: list[Route]) -> dict[str, float]:
    """For each language with enough pairs, the weight under which its partners are likeliest among their rivals."""
    weights: dict[str, float] = {}
    for a, b in routes:
        if a not in stories.rows or b not in stories.rows:
            continue
        _, asking, partners = np.intersect1d(stories.numbers[a], stories.numbers[b], return_indices=True)
        if len(asking) >= 10:
            tested = sample_rows(len(asking), _TESTED)
            own, other = (view[a][asking[tested]] @ view[b].T for view in (fine, encoded))
            weight = _likeliest_weight(own, other, partners[tested])
            weights |= {lang: max(weights.get(lang, 0), weight) for lang in (a, b)}
    return weights


def _likeliest_weight(own: Floats, other: Floats, partners: Ints) -> float:
    """`own` and `other` hold the scores under each view of some documents (rows) against their candidates."""
    both = own + other
    both[np.arange(len(partners)), partners] = np.inf
    partner_first = best_columns(both, _RIVALS).rows
    own, other = (np.take_along_axis(scores, partner_first, axis=1) for scores in (own, other))
    sharpness = np.geomspace(4, 64, 9)[:, None, None]
    logits = (sharpness * (own + weight * other) / (1 + weight) for weight in _ENCODER_WEIGHTS)
    fits = [(each[..., 0] - logsumexp(each, axis=2)).mean(axis=1).max() for each in logits]
    return float(_ENCODER_WEIGHTS[np.argmax(fits)])
