"""From the posteriors of two directions to one set of links."""

from typing import NamedTuple

import numpy as np

from aligner.arrays import Bools, Floats, Ints
from aligner.compiling import kernel, subroutine
from aligner.neighbours.top_k import places
from aligner.spelling import inflectable

from .corpus import Corpus
from .model import WordModel
from .training import Posteriors

_AGREED = 0.35
_ONE_SIDED = 0.5
_FUNCTION_WORD_SHARE = 0.003
_FUNCTION_WORD_COUNT = 20
_OFTEN_UNLINKED = 0.45


class Links(NamedTuple):
    """Linked tokens, in order. Positions count tokens through the whole corpus."""

    a: Ints
    b: Ints
    probability: Floats

    def where(self, chosen: Bools | Ints) -> "Links":
        return Links(self.a[chosen], self.b[chosen], self.probability[chosen])


def agreed_links(posteriors: Posteriors) -> Links:
    """The links that both directions support: the ones to count translations by."""
    agreement = np.sqrt(posteriors.forward * posteriors.reverse)
    return Links(posteriors.a, posteriors.b, agreement).where(agreement > _AGREED)


def symmetrize(posteriors: Posteriors, a: Corpus, b: Corpus, model: WordModel, method: str) -> Links:
    """`a` and `b` are numbered by the model's words."""
    links = Links(posteriors.a, posteriors.b, (posteriors.forward + posteriors.reverse) / 2)
    if method == "posterior":
        return _by_posterior(posteriors, links, a, b, model)
    forward, reverse = _best(posteriors.b, posteriors.forward), _best(posteriors.a, posteriors.reverse)
    plain = {"forward": forward, "reverse": reverse, "intersection": forward & reverse, "union": forward | reverse}
    if method in plain:
        return links.where(plain[method])
    union = forward | reverse
    links, forward, reverse = links.where(union), forward[union], reverse[union]
    free_ends = {"grow-diag": 3, "grow-diag-final": 1, "grow-diag-final-and": 2}[method]
    starts = np.searchsorted(links.a, a.starts)
    return links.where(grow(links.a, links.b, starts, forward, reverse, len(a.tokens), len(b.tokens), free_ends))


def _best(tokens: Ints, posterior: Floats) -> Bools:
    """Each token's likeliest cell, unless it more likely has none."""
    best: Bools = (places(tokens, posterior) == 0) & (posterior > 1 - np.bincount(tokens, posterior)[tokens])
    return best


@kernel
def grow(
    a: Ints, b: Ints, starts: Ints, forward: Bools, reverse: Bools, size_a: int, size_b: int, free_ends: int
) -> Bools:
    """Koehn's grow-diag over the sorted union. The final step adds links with at least `free_ends` unlinked ends."""
    chosen = np.zeros(len(a), np.bool_)
    free_a, free_b = np.ones(size_a, np.int8), np.ones(size_b, np.int8)
    for n in range(len(a)):
        if forward[n] and reverse[n]:
            chosen[n], free_a[a[n]], free_b[b[n]] = True, 0, 0
    for sentence in range(len(starts) - 1):
        first, end = starts[sentence], starts[sentence + 1]
        growing = True
        while growing:
            growing = False
            for n in range(first, end):
                if (free_a[a[n]] or free_b[b[n]]) and _touches(a, b, chosen, n, first, end):
                    chosen[n], free_a[a[n]], free_b[b[n]], growing = True, 0, 0, True
    for direction in (forward, reverse):
        for n in range(len(a)):
            if direction[n] and free_a[a[n]] + free_b[b[n]] >= free_ends:
                chosen[n], free_a[a[n]], free_b[b[n]] = True, 0, 0
    return chosen


@subroutine
def _touches(a: Ints, b: Ints, chosen: Bools, link: int, first: int, end: int) -> bool:
    for step in (-1, 1):
        other = link + step
        while first <= other < end and abs(a[other] - a[link]) <= 1:
            if chosen[other] and abs(b[other] - b[link]) <= 1:
                return True
            other += step
    return False


def _by_posterior(posteriors: Posteriors, links: Links, a: Corpus, b: Corpus, model: WordModel) -> Links:
    """The agreed links, then links for the tokens that they leave out."""
    agreed = np.sqrt(posteriors.forward * posteriors.reverse) > _AGREED
    core = links.where(agreed)
    # The language with fewer word forms writes as separate words what the other puts into endings.
    forms_a, forms_b = map(np.count_nonzero, model.frequencies)
    if forms_a <= forms_b:
        attached = _attached(core, a, b, model.frequencies[0], model.counts.sum(1))
    else:
        turned = _attached(Links(core.b, core.a, core.probability), b, a, model.frequencies[1], model.counts.sum(0))
        attached = Links(turned.b, turned.a, turned.probability)
    chosen = agreed
    for mine, theirs, posterior, taken, size in (
        (links.a, links.b, posteriors.reverse, attached.a, len(a.tokens)),
        (links.b, links.a, posteriors.forward, attached.b, len(b.tokens)),
    ):
        # One direction is enough to extend a link to the next token, as for the parts of a compound.
        free = np.bincount(np.concatenate([mine[agreed], taken]), minlength=size) == 0
        likely = np.flatnonzero(free[mine] & (posterior > _ONE_SIDED))
        cells = theirs * (size + 1) + mine
        sure = np.sort(cells[agreed])
        beside = np.searchsorted(sure, cells[likely] + 2) > np.searchsorted(sure, cells[likely] - 1)
        chosen = chosen | (np.bincount(likely[beside], minlength=len(mine)) > 0)
    joined = Links._make(map(np.concatenate, zip(links.where(chosen), attached, strict=True)))
    return joined.where(np.argsort(joined.a * len(b.tokens) + joined.b, kind="stable"))


def _attached(core: Links, text: Corpus, other: Corpus, frequencies: Ints, linked: Floats) -> Links:
    """Unlinked articles and prepositions, each joined to the partner of the next word: "the house" is "casa"."""
    spelled, spelled_other = (np.array([inflectable(word) for word in side.words], np.bool_) for side in (text, other))
    unlinked = 1 - linked / np.maximum(frequencies, 1)
    common = frequencies > max(_FUNCTION_WORD_SHARE * frequencies.sum(), _FUNCTION_WORD_COUNT)
    loose = (spelled & common & (unlinked > _OFTEN_UNLINKED))[text.tokens]
    loose[core.a] = False
    loose[text.starts[1:][text.lengths > 0] - 1] = False
    hosts = core.where(np.unique(core.a, return_index=True)[1])
    # Before the first token stands index -1, the end of a sentence, which is never loose.
    hosts = hosts.where(loose[hosts.a - 1] & spelled[text.tokens[hosts.a]] & spelled_other[other.tokens[hosts.b]])
    return Links(hosts.a - 1, hosts.b, (hosts.probability * unlinked[text.tokens[hosts.a - 1]]).astype(np.float32))
