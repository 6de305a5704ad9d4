"""How much a second view of the documents should count, judged on held-out pairs."""

from collections.abc import Iterable, Mapping

import numpy as np
from scipy.special import logsumexp

from aligner.arrays import Floats, Ints, sample_rows
from aligner.documents.matching.matches import CONFIDENT, Matches
from aligner.documents.matching.routes import Route
from aligner.neighbours.top_k import best_columns

from .groups import Groups

type Views = Mapping[str, Floats]
"""For each language, a vector for each of its training documents."""

# Tuned on kyoto's topics against lanka-hiru's MRR.
_TOPIC_WEIGHTS = (0.5, 4.0)
_TOPIC_WEIGHT_PER_LEAD = 40
_SPARE_LEAD = 0.025
_WEAK_LEADS = 0.03
"""The quantile of the pairs' leads that must survive."""
_LEAST_PAIRS = 10
_ENCODER_WEIGHTS = np.array([0, 0.125, 0.25, 0.5, 1, 2])
_TESTED = 1024
_RIVALS = 32


def topic_weight(found: Iterable[Matches]) -> float:
    """As much as topics can count without blurring which document is which: little in news, much in an encyclopedia."""
    leads = [lead for matches in found for lead in matches.leads[matches.confidence >= CONFIDENT].tolist()]
    if len(leads) < _LEAST_PAIRS:
        return _TOPIC_WEIGHTS[0]
    return float(np.clip(_TOPIC_WEIGHT_PER_LEAD * (np.quantile(leads, _WEAK_LEADS) - _SPARE_LEAD), *_TOPIC_WEIGHTS))


def encoder_weights(groups: Groups, fine: Views, encoded: Views, routes: list[Route]) -> dict[str, float]:
    """For each language with enough pairs, the weight under which its partners are likeliest among their rivals."""
    weights: dict[str, float] = {}
    for a, b in routes:
        if a not in groups.rows or b not in groups.rows:
            continue
        _, queries, partners = np.intersect1d(groups.numbers[a], groups.numbers[b], return_indices=True)
        if len(queries) >= _LEAST_PAIRS:
            tested = sample_rows(len(queries), _TESTED)
            own, other = (view[a][queries[tested]] @ view[b].T for view in (fine, encoded))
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
