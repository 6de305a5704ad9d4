"""Gale and Church (1993) as published, but with the ratio of lengths estimated, and in a band."""

import numpy as np
from scipy.special import log_ndtr

from aligner.arrays import Floats, Ints

from .beads import Alignment, shapes_of
from .lengths import overall_ratio
from .search import Steps, search
from .side import Side, boxes

_PRIORS = np.log([[np.nan, 0.0099, np.nan], [0.0099, 0.89, 0.089], [np.nan, 0.089, 0.011]])
_SHAPES = 4
_VARIANCE = 6.8
_REACH = 60


def align_by_length(a: Side, b: Side) -> Alignment:
    # The variance was measured in letters, so the more compact script is scaled up to the other.
    ratio = overall_ratio(a, b)
    scale_a, scale_b = max(ratio, 1), max(1 / ratio, 1)

    def score(beads: Ints) -> Floats:
        agreement = _agreement(a.characters(beads[:, :2]) * scale_a, b.characters(beads[:, 2:]) * scale_b)
        scores: Floats = agreement + _PRIORS[*shapes_of(beads).T]
        return scores

    alone_a, alone_b = (
        _agreement(x, np.zeros(len(x))) + _PRIORS[1, 0] for x in (a.lengths * scale_a, b.lengths * scale_b)
    )
    steps = Steps(score, alone_a, alone_b, shapes=_SHAPES)
    return search(boxes(a, b), np.concatenate([_even_shares(a, b, box) for box in boxes(a, b)]), steps, _REACH)


def _agreement(x: Floats, y: Floats) -> Floats:
    deviation = np.abs(x - y) / np.sqrt(np.maximum(x + y, 1) / 2 * _VARIANCE)
    logs: Floats = np.log(2) + log_ndtr(-deviation)
    return logs


def _even_shares(a: Side, b: Side, box: Ints) -> Ints:
    """Pairs of sentences that stand equally far into their texts, by characters, far enough apart to bind nothing."""
    spans = slice(*box[:2]), slice(*box[2:])
    steps = min(span.stop - span.start for span in spans) // (4 * _REACH)
    shares = np.arange(1, steps) / max(steps, 1)
    ends = [np.cumsum(side.lengths[span]) for side, span in zip((a, b), spans, strict=True)]
    return np.column_stack(
        [span.start + np.searchsorted(x, shares * x[-1:].sum()) for span, x in zip(spans, ends, strict=True)]
    )
