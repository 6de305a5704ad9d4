"""Parallel fragments of sentences that only partly correspond (Munteanu and Marcu 2006).

Each token gets a signal, positive if a trustworthy link covers it, and a fragment is a stretch where the moving
average stays positive. The paper treats each side alone; here the links pair the stretches of the two sides.
"""

import numpy as np

from aligner.arrays import Floats, Ints

from .alignment import AlignedCorpus
from .association import log_likelihood, values_at
from .corpus import Corpus
from .links import Links, agreed_links
from .phrases import Spans

_WINDOW = 2
"""Tokens to each side: the paper's filter of width 5."""
_SURE_ASSOCIATION = 10
_UNLINKED = 0.5
_SHORTEST = 3


def parallel_fragments(alignment: AlignedCorpus) -> tuple[Spans, Floats]:
    """The fragments in order, and for each the mean strength of its tokens' links, from 0 to 1."""
    a, b, counts = alignment.a, alignment.b, alignment.model.counts
    links = agreed_links(alignment.posteriors)
    linked_a, linked_b = counts.sum(1), counts.sum(0)
    association = log_likelihood(counts, linked_a, linked_b, counts.sum())
    strength = values_at(association, a.tokens[links.a], b.tokens[links.b]) / _SURE_ASSOCIATION
    links = links._replace(probability=links.probability * strength.clip(0, 1))
    frequencies_a, frequencies_b = alignment.model.frequencies
    stretch_a = _stretches(a, links.a, links.probability, (linked_a + 1) / (frequencies_a + 1))[links.a]
    stretch_b = _stretches(b, links.b, links.probability, (linked_b + 1) / (frequencies_b + 1))[links.b]
    inside = (stretch_a > 0) & (stretch_b > 0)
    return _paired(links.where(inside), stretch_a[inside] << 32 | stretch_b[inside])


def _stretches(text: Corpus, linked: Ints, strength: Floats, usually_linked: Floats) -> Ints:
    """For each token, the number of its positive stretch, or 0."""
    # A missing link says little about a word that seldom has one.
    signal = -_UNLINKED * np.minimum(usually_linked, 1).astype(np.float64)[text.tokens]
    np.maximum.at(signal, linked, strength.astype(np.float64))
    sums, sentences, tokens = np.append(0, np.cumsum(signal)), text.sentence_numbers, np.arange(len(signal))
    first = np.maximum(tokens - _WINDOW, text.starts[sentences])
    positive = sums[np.minimum(tokens + _WINDOW + 1, text.starts[sentences + 1])] > sums[first]
    opens = positive & (~np.roll(positive, 1) | (tokens == text.starts[sentences]))
    numbers: Ints = np.cumsum(opens) * positive
    return numbers


def _paired(links: Links, groups: Ints) -> tuple[Spans, Floats]:
    """The box around each group of links."""
    order = np.argsort(groups, kind="stable")
    links, firsts = links.where(order), np.flatnonzero(np.diff(groups[order], prepend=-1))
    start_a, start_b = np.minimum.reduceat(links.a, firsts), np.minimum.reduceat(links.b, firsts)
    length_a = np.maximum.reduceat(links.a, firsts) - start_a + 1
    length_b = np.maximum.reduceat(links.b, firsts) - start_b + 1
    score = np.minimum(np.add.reduceat(links.probability, firsts) * 2 / (length_a + length_b), 1)
    enough = (np.diff(firsts, append=len(order)) >= _SHORTEST) & (np.minimum(length_a, length_b) >= _SHORTEST)
    kept = np.flatnonzero(enough & (score >= 0.4))
    kept = kept[np.argsort(start_a[kept], kind="stable")]
    return Spans(start_a[kept], length_a[kept], start_b[kept], length_b[kept]), score[kept]
