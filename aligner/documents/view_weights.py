"""How much a second view of the documents should count, judged on held-out pairs."""

from collections.abc import Iterable, Iterator, Mapping

import numpy as np
from scipy.special import logsumexp

from aligner.arrays import Floats, sample_rows

from .matching import CONFIDENT, Matches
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


def encoder_weights(stories: Stories, fine: Views, encoded: Views, edges: list[tuple[str, str]]) -> dict[str, float]:
    """For each language with enough pairs, the weight under which its partners are likeliest among their rivals."""
    weights: dict[str, float] = {}
    for edge, own, other in _contests(stories, fine, encoded, edges):
        sharpness = np.geomspace(4, 64, 9)[:, None, None]
        logits = (sharpness * (own + weight * other) / (1 + weight) for weight in _ENCODER_WEIGHTS)
        fits = [(each[..., 0] - logsumexp(each, axis=2)).mean(axis=1).max() for each in logits]
        for lang in edge:
            weights[lang] = max(weights.get(lang, 0), float(_ENCODER_WEIGHTS[np.argmax(fits)]))
    return weights


def _contests(
    stories: Stories, first: Views, second: Views, edges: list[tuple[str, str]]
) -> Iterator[tuple[tuple[str, str], Floats, Floats]]:
    """Under both views, the scores of some documents against their partner (column 0) and its closest rivals."""
    for a, b in edges:
        if a in stories.rows and b in stories.rows:
            _, asking, partners = np.intersect1d(stories.numbers[a], stories.numbers[b], return_indices=True)
            if len(asking) >= 10:
                tested = sample_rows(len(asking), _TESTED)
                own, other = (view[a][asking[tested]] @ view[b].T for view in (first, second))
                both = own + other
                both[np.arange(len(tested)), partners[tested]] = np.inf
                columns = np.argsort(-both, axis=1)[:, :_RIVALS]
                yield (a, b), np.take_along_axis(own, columns, axis=1), np.take_along_axis(other, columns, axis=1)
