"""How much an encoder should count, judged on held-out pairs."""

import numpy as np
from scipy.special import logsumexp

from aligner.arrays import Floats
from aligner.neighbours.top_k import best_columns

_ENCODER_WEIGHTS = np.array([0, 0.125, 0.25, 0.5, 1, 2])
_LEAST_PAIRS = 10
_RIVALS = 32


def encoder_weight(own: Floats, other: Floats) -> float:
    """The weight under which partners are likeliest among their rivals.

    Both arrays are pairs × pairs, with the partners on the diagonal: the scores without the encoder, and by it.
    """
    if len(own) < _LEAST_PAIRS:
        return 1
    both = own + other
    np.fill_diagonal(both, np.inf)
    partner_first = best_columns(both, _RIVALS).rows
    own, other = (np.take_along_axis(scores, partner_first, axis=1) for scores in (own, other))
    sharpness = np.geomspace(4, 64, 9)[:, None, None]
    logits = (sharpness * (own + weight * other) / (1 + weight) for weight in _ENCODER_WEIGHTS)
    fits = [(each[..., 0] - logsumexp(each, axis=2)).mean(axis=1).max() for each in logits]
    return float(_ENCODER_WEIGHTS[np.argmax(fits)])
