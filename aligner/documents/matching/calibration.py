"""The probability that a match is right, learnt from decoys and no labels.

A decoy is the match that a document would have got if its counterpart were missing. Matches are a mixture of such
false ones and true ones. The features are first weighed into the one score that best tells matches from decoys. Along
that score, the false matches then have the decoys' density and the true ones a Gaussian, which EM fits.
"""

from typing import NamedTuple

import numpy as np
from scipy.optimize import isotonic_regression, minimize
from scipy.special import expit, logsumexp

from aligner.arrays import Floats, sample_rows


class _Feature(NamedTuple):
    usual_weight: float
    least_weight: float
    least_spread: float


# In the order of the columns. Tuned on lanka-hiru, libreoffice-help and kyoto.
_FEATURES = {
    # It always counts, or an easy collection's pairs could be judged by the numbers that most of them share.
    "margin over the potentials": _Feature(1.0, 0.3, 0.1),
    "margin over the best rival": _Feature(0.3, 0, 0.1),
    "margin over the usual rival": _Feature(0.3, 0, 0.1),
    # It may count against a pair: at equal margins and agreement, a high score marks documents of one template.
    "score": _Feature(0, -20, 0.1),
    "agreement of numbers": _Feature(0.3, 0.2, 0.1),
    "agreement of dates": _Feature(0, 0, 0.5),
    "agreement of lengths": _Feature(0, 0, 0.05),
}
_USUAL_WEIGHTS, _LEAST_WEIGHTS, _LEAST_SPREADS = np.array(list(_FEATURES.values())).T
_LEAST_DECOYS = 8
_SAMPLE = 8192
# In standard deviations of the decoys. Nearer than this, "true" would be only another name for the better false ones.
_LEAST_SEPARATION = 2.0
_BANDWIDTH = 0.35


def confidences(matches: Floats, decoys: Floats, decoy_weights: Floats) -> Floats:
    """`matches` and `decoys` are each pairs × features."""
    if len(decoys) < _LEAST_DECOYS or not len(matches):
        return np.zeros(len(matches), np.float32)
    sampled = sample_rows(len(decoys), _SAMPLE)
    decoys, weights = decoys[sampled], decoy_weights[sampled]
    matches, decoys = _standardised(matches, decoys, weights, _LEAST_SPREADS)
    slopes = _best_slopes(matches[sample_rows(len(matches), _SAMPLE)], decoys, weights)
    return _posteriors(*_standardised(matches @ slopes, decoys @ slopes, weights, 0.01), weights)


def _standardised(matches: Floats, decoys: Floats, weights: Floats, least: Floats | float) -> tuple[Floats, Floats]:
    centre = np.average(decoys, axis=0, weights=weights)
    spread = least + np.sqrt(np.average(np.square(decoys - centre), axis=0, weights=weights))
    return (matches - centre) / spread, (decoys - centre) / spread


def _best_slopes(matches: Floats, decoys: Floats, decoy_weights: Floats) -> Floats:
    """Maximum likelihood, with the matches' density over the decoys' as `share + exp(slopes · features + bias)`."""
    features = np.vstack([matches, decoys])
    real = np.arange(len(features)) < len(matches)
    weights = np.concatenate([np.ones(len(matches)), decoy_weights])
    log_odds = np.log(len(matches) / decoy_weights.sum())

    def loss(parameters: Floats) -> tuple[float, Floats]:
        share, bias, slopes = expit(parameters[0]), parameters[1], parameters[2:]
        log_true = features @ slopes + bias
        log_ratio = np.logaddexp(np.log(share), log_true)
        logits = log_ratio + log_odds
        errors = weights * (expit(logits) - real)
        true_part = np.exp(log_true - log_ratio)
        away = slopes - _USUAL_WEIGHTS
        # Two imagined matches, one false and one true, keep the share off 0 and 1.
        value = weights @ np.logaddexp(0, np.where(real, -logits, logits)) - np.log(share * (1 - share))
        gradient = [errors @ (1 - true_part) * (1 - share) + 2 * share - 1, errors @ true_part]
        return value + away @ away / 2, np.append(gradient, (errors * true_part) @ features + away)

    bounds = [(-12, 12), (-60, 5), *((least, 20) for least in _LEAST_WEIGHTS)]
    fitted = minimize(loss, np.append([0, -4], _USUAL_WEIGHTS), jac=True, method="L-BFGS-B", bounds=bounds)
    slopes: Floats = fitted.x[2:]
    return slopes


def _posteriors(scores: Floats, decoys: Floats, decoy_weights: Floats) -> Floats:
    grid = np.linspace(scores.min(), scores.max(), 256)
    # A logistic kernel, whose exponential tail allows for a false match better than any decoy seen.
    weights, edges = np.histogram(decoys, 512, weights=decoy_weights / decoy_weights.sum())
    distances = np.abs(grid[:, None] - (edges[1:] + edges[:-1])[weights > 0] / 2) / _BANDWIDTH
    kernels = -distances - 2 * np.log1p(np.exp(-distances))
    log_false = np.interp(scores, grid, logsumexp(kernels, b=weights[weights > 0] / _BANDWIDTH, axis=1))
    true = np.where(scores > np.quantile(decoys, 0.97), 0.98, 0.001)
    for _ in range(60):
        share = (true.sum() + 0.5) / (len(true) + 1)
        mean = max(float(np.average(scores, weights=true)), _LEAST_SEPARATION)
        variance = max(float(np.average(np.square(scores - mean), weights=true)), 1)
        log_true = -(np.square(scores - mean) / variance + np.log(2 * np.pi * variance)) / 2
        true = np.maximum(expit(np.log(share / (1 - share)) + log_true - log_false), 1e-12)
    order = np.argsort(scores, kind="stable")
    rising = np.empty(len(scores), np.float32)
    rising[order] = isotonic_regression(true[order]).x
    return rising
