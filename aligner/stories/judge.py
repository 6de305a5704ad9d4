"""The log odds that two documents are of one story.

No level of likeness means the same in two collections. So likeness is put on a scale on which, for each two
languages, documents of different stories that come close stand at 0, and the usual pair of counterparts at 1.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from aligner.arrays import Floats, Ints, sample_rows

from .archive import Archive
from .background import Background
from .likeness import likeness
from .timing import Timing

# All were tuned on lanka-outlets, and checked on wiki-concepts, lanka-hiru and debian-dsa.
_SLOPE = 4.0
_CUT = 0.05
_OWN_LANGUAGE = 0.5
"""Within a language, 1 on the scale is this share of the way from the decoys to an exact copy."""
_OWN_CUT = 0.45
_BACKGROUND_WEIGHT = 1.2
_NUMBERS_WEIGHT = 1.0
_MARGIN_WEIGHTS = (0.6, 0.1)
"""Against a pair counts how far each of the two has a better match: the wider of these margins, and the narrower."""
_OWN_MARGIN_WEIGHT = 0.3
_USUAL_CROWD = 3.4
_CROWD_WEIGHT, _OWN_CROWD_WEIGHT = 0.35, 1.2
"""The less the dates narrow the field, the more chance matches there are. Tuned on wiki-concepts."""
_LATE = 2.2
"""The model has learnt the words of an event from its other reports. Later events lack that help, and get this."""

_LEAST_PAIRS = 3
_LEAST_SPAN = 0.25
_SAMPLE = 512
NEVER = -30.0


class Standing(NamedTuple):
    """Documents × languages: what is kept of each document, so that later ones can be judged against it."""

    background: Floats
    best: Floats
    """The evidence for its best match."""

    @classmethod
    def blank(cls, documents: int, languages: int) -> Self:
        return cls(*(np.full((documents, languages), value, np.float16) for value in (0, NEVER)))


@dataclass(frozen=True)
class Judge:
    timing: Timing
    background: Background
    usual_background: Floats
    """Languages × languages, as are the next two."""
    zeros: Floats
    spans: Floats
    """From 0 to 1 on the scale. It is zero for two languages that are not tied."""
    crowd: float
    """The log of how many times more candidates a document would have without dates than the cut-off allows for."""
    learnt: float
    """The share of the documents that the model learnt from."""

    @classmethod
    def fit(cls, archive: Archive, numbers: Ints, pairs: Ints, timing: Timing, learnt: float) -> Self:
        """On the documents that have a vector, and the (m, 2) numbers of the known and confident pairs."""
        background, samples = Background.fit(archive, numbers)
        usual, zeros, ones = np.zeros((3, len(samples), len(samples)), np.float32)
        for lang in background.vectors:
            asking = samples[lang][sample_rows(len(samples[lang]), max(_SAMPLE // len(samples), 32))]
            for other, (rows, products) in background.decoys(archive, asking, timing).items():
                decoys = np.column_stack([np.repeat(asking, rows.shape[1]), samples[other][rows].ravel()])
                usual[lang, other], zeros[lang, other] = products.mean(), likeness(archive, decoys)[0].mean()
            ones[lang, lang] = np.median(likeness(archive, np.column_stack([asking, asking]))[0])
        zeros = (zeros + zeros.T) / 2
        langs = np.sort(archive.languages(pairs), axis=1)
        for a, b in np.unique(langs, axis=0).tolist():
            if len(own := pairs[(langs == (a, b)).all(axis=1)]) >= _LEAST_PAIRS:
                ones[a, b] = ones[b, a] = np.median(likeness(archive, own[sample_rows(len(own), 4 * _SAMPLE)])[0])
        crowd = _USUAL_CROWD + float(np.log(max(len(numbers), 1) / max(sum(map(len, samples)), 1)))
        return cls(timing, background, usual, zeros, _spans(zeros, ones), crowd, learnt)

    def evidence(self, archive: Archive, standing: Standing, pairs: Ints) -> Floats:
        """The log odds of (m, 2) numbers, before each is compared with its rivals."""
        langs = archive.languages(pairs)
        alike, agreement = likeness(archive, pairs)
        unusual = standing.background[pairs, langs[:, ::-1]] - self.usual_background[langs, langs[:, ::-1]]
        spans, own = self.spans[*langs.T], langs[:, 0] == langs[:, 1]
        scaled = (alike - _BACKGROUND_WEIGHT * unusual.mean(axis=1) - self.zeros[*langs.T]) / np.maximum(spans, 1e-6)
        odds = _SLOPE * (scaled - np.where(own, _OWN_CUT, _CUT)) + _NUMBERS_WEIGHT * np.maximum(agreement, 0)
        narrowing, lag = self.timing.log_odds(langs, archive.days[pairs])
        odds += lag - np.where(own, _OWN_CROWD_WEIGHT, _CROWD_WEIGHT) * np.maximum(self.crowd - narrowing, 0)
        odds += _LATE * self.learnt * archive.late[pairs].mean(axis=1) * ~own
        return np.where(spans > 0, odds.clip(NEVER, -NEVER), NEVER).astype(np.float32)


def against_rivals(archive: Archive, standing: Standing, pairs: Ints, evidence: Floats) -> Floats:
    """The final log odds."""
    langs = archive.languages(pairs)
    narrow, wide = np.sort(np.maximum(standing.best[pairs, langs[:, ::-1]] - evidence[:, None], 0), axis=1).T
    across = _MARGIN_WEIGHTS[0] * wide + _MARGIN_WEIGHTS[1] * narrow
    odds: Floats = evidence - np.where(langs[:, 0] == langs[:, 1], _OWN_MARGIN_WEIGHT * wide, across)
    return odds


def _spans(zeros: Floats, ones: Floats) -> Floats:
    """`ones` has a copy's likeness on the diagonal, and 0 for two languages with no pairs of their own."""
    to_copy = np.maximum(ones.diagonal() - zeros.diagonal(), 1e-3)
    measured = (ones != 0) & ~np.eye(len(ones), dtype=bool)
    spans = np.where(measured, np.maximum(ones - zeros, _LEAST_SPAN * np.minimum.outer(to_copy, to_copy)), 0)
    usual = spans.sum(axis=1) / np.maximum(measured.sum(axis=1), 1)
    spans = np.where(measured, spans, np.sqrt(np.outer(usual, usual)))
    np.fill_diagonal(spans, _OWN_LANGUAGE * to_copy)
    return spans.astype(np.float32)
