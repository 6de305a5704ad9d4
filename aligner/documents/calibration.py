"""The probability that a match is right, learnt from decoys and no labels.

A decoy is the match that a document would have got if its counterpart were missing. Real matches are a mixture of
such false ones and true ones, so their density over the decoys' is `share + exp(weights · features)`, where `share` is
the share of false matches. Telling matches from decoys by maximum likelihood gives both.
"""

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from aligner.arrays import Floats

# Margin over the rivals, margin over the best rival, score, agreement of shared terms, of dates and of lengths.
_USUAL_WEIGHTS = np.array([1.0, 0.5, 0.5, 0.0, 0.0, 0.0])
_LEAST_SPREADS = np.array([0.01, 0.01, 0.01, 0.05, 0.5, 0.05])
_PULL = 1.0
_LEAST_DECOYS = 8


def confidences(matches: Floats, decoys: Floats, decoy_weights: Floats) -> Floats:
    """`matches` and `decoys` hold a row of features each."""
    if len(decoys) < _LEAST_DECOYS or not len(matches):
        return np.zeros(len(matches), np.float32)
    centre = np.average(decoys, axis=0, weights=decoy_weights)
    spread = _LEAST_SPREADS + np.sqrt(np.average(np.square(decoys - centre), axis=0, weights=decoy_weights))
    matches = (matches - centre) / spread
    features = np.vstack([matches, (decoys - centre) / spread])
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
        return value + _PULL * away @ away / 2, np.append(gradient, (errors * true_part) @ features + _PULL * away)

    bounds = [(-12, 12), (-60, 5)] + [(0, 20)] * len(_USUAL_WEIGHTS)
    fitted = minimize(loss, np.append([0, -4], _USUAL_WEIGHTS), jac=True, method="L-BFGS-B", bounds=bounds).x
    found: Floats = expit(matches @ fitted[2:] + fitted[1] - np.log(expit(fitted[0]))).astype(np.float32)
    return found
