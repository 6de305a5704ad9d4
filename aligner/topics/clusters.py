"""Topics that span languages: clusters in the shared space, and the terms that set each apart."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csc_array

from aligner.arrays import Floats, Ints, unit_rows, with_values
from aligner.neighbours.dense import closest
from aligner.neighbours.k_means import members, refined
from aligner.spelling import stem
from pseudoalign_types import PAIR_MARK, TermCounts, spelled

MOST_TOPICS = 24
_DIRECTIONS = 40
_RESTARTS = 4
_ROUNDS, _ROUNDS_AGAIN = 15, 2
_CANDIDATES = 60
_STEM = 5


@dataclass(frozen=True)
class Topics:
    basis: Floats
    """The directions in which documents differ most: dimensions × directions. The rest tell documents apart."""
    centres: Floats
    """topics × directions."""

    @classmethod
    def fit(cls, centred: Floats, earlier: Ints | None = None) -> Self:
        """Spherical k-means on vectors from which their language's mean was taken.

        Given each vector's `earlier` topic, or -1, it starts from those topics, and they keep their numbers.
        """
        # A small collection has few topics, and every further direction is noise to them.
        count = int(np.clip(round(np.sqrt(len(centred)) / 2), 1, MOST_TOPICS))
        directions = np.linalg.eigh(centred.T @ centred)[1][:, ::-1]
        basis = np.ascontiguousarray(directions[:, : min(_DIRECTIONS, 2 * count)], np.float32)
        points = unit_rows(centred @ basis)
        random = np.random.default_rng(0)
        if earlier is not None and (earlier >= 0).any():
            return cls(basis, _continued(points, earlier, count, random))
        tries = [_k_means(points, count, random) for _ in range(_RESTARTS)]
        return cls(basis, max(tries, key=lambda centres: float((points @ centres.T).max(axis=1).sum())))

    def reduce(self, centred: Floats) -> Floats:
        return unit_rows(centred @ self.basis)

    def nearest(self, points: Floats) -> Ints:
        """The topic of each reduced vector."""
        return closest(points, self.centres)


def _k_means(points: Floats, count: int, random: np.random.Generator) -> Floats:
    """The largest topic first."""
    centres = refined(points, _seeded(points, points[random.integers(len(points), size=1)], count, random), _ROUNDS)
    sizes = np.bincount(closest(points, centres), minlength=count)
    return centres[np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]]


def _continued(points: Floats, earlier: Ints, count: int, random: np.random.Generator) -> Floats:
    """Numbers have no gaps, so that of a topic which is gone goes to a new one, or else to the last."""
    had = earlier >= 0
    old, ranks = np.unique(earlier[had], return_inverse=True)
    centres = _seeded(points, unit_rows(members(ranks, len(old)) @ points[had]), count, random)
    centres = refined(points, centres, _ROUNDS_AGAIN)
    alive = np.unique(closest(points, centres))
    numbers = np.append(old, np.full(len(centres) - len(old), len(alive)))[alive]
    numbers[numbers >= len(alive)] = np.setdiff1d(np.arange(len(alive)), numbers)
    return centres[alive[np.argsort(numbers)]]


def _seeded(points: Floats, centres: Floats, count: int, random: np.random.Generator) -> Floats:
    """Greedy k-means++: of a few far points, start each further centre at the one that brings the rest nearest."""
    closeness = (points @ centres.T).max(axis=1)
    for _ in range(count - len(centres)):
        odds = np.maximum(1 - closeness, 1e-9).astype(np.float64)
        drawn = points[random.choice(len(points), 6, p=odds / odds.sum())]
        outcomes = np.maximum(drawn @ points.T, closeness)
        best = outcomes.sum(axis=1).argmax()
        centres, closeness = np.vstack([centres, drawn[best]]), outcomes[best]
    return centres


def distinctive_terms(counts: TermCounts, topics: Ints, count: int, *, most: int = 10) -> list[list[str]]:
    """For each of `count` topics, the words of one language that stand in many of its documents and in few others."""
    present = with_values(counts.matrix, np.ones(counts.matrix.nnz, np.float32))
    inside = members(topics, count) @ present
    everywhere = inside.sum(axis=0)
    sizes = np.bincount(topics, minlength=count)
    postings = present.tocsc()
    words = []
    for topic, size in enumerate(sizes):
        row = slice(inside.indptr[topic], inside.indptr[topic + 1])
        columns, found = inside.indices[row], inside.data[row]
        share, elsewhere = found / max(size, 1), (everywhere[columns] - found + 1) / (len(topics) - size + 2)
        # The term's part in the divergence of the topic from the rest. Function words fall to the second factor.
        scores = share * np.log(share / elsewhere) * (1 - elsewhere) ** 2
        ranked = np.lexsort((columns, -scores))[: 10 * _CANDIDATES]
        ranked = ranked[share[ranked] > 1.5 * elsewhere[ranked]]
        kept = [int(column) for column in columns[ranked] if readable(counts.terms[column])]
        words.append(_as_words(kept[:_CANDIDATES], counts, postings)[:most])
    return words


def readable(term: str) -> bool:
    """No number, and no single letter or character: those of unspaced scripts are met again in their pairs."""
    if any("ぁ" <= letter <= "ゖ" for letter in term):
        return False  # A pair with hiragana in it is nearly always a particle or an ending.
    return sum(map(str.isalpha, term)) > 1 and not term[0].isdigit()


def _as_words(columns: list[int], counts: TermCounts, postings: csc_array) -> list[str]:
    """Join overlapping character pairs that come together, and keep one form of each word."""
    chains: list[tuple[list[str], int]] = []
    for column in columns:
        held = np.zeros(postings.shape[0], bool)
        held[postings.indices[postings.indptr[column] : postings.indptr[column + 1]]] = True
        documents = int.from_bytes(np.packbits(held).tobytes())  # A set of bits.
        units = counts.terms[column].split(PAIR_MARK)
        place = len(chains)
        for at in reversed(range(len(chains))):
            other, others = chains[at]
            joined = min(len(units), len(other)) > 1 and (_overlapped(other, units) or _overlapped(units, other))
            if joined and (documents & others).bit_count() > 0.6 * (documents | others).bit_count():
                units, place = joined, at
                del chains[at]
        chains.insert(place, (units, documents))
    words: list[str] = []
    for at, (units, documents) in enumerate(chains):
        word = spelled(PAIR_MARK.join(units))
        # A pair that overlaps a better word, and is hardly met without it, straddles that word's edge.
        straddles = len(units) > 1 and any(
            (_overlapped(other, units) or _overlapped(units, other))
            and (documents & ~others).bit_count() < 0.1 * documents.bit_count()
            for other, others in chains[:at]
        )
        if not straddles:
            words.append(word)
    return one_form_each(words)


def one_form_each(words: Iterable[str]) -> list[str]:
    kept: list[str] = []
    for word in words:
        if not any(_same_word(word, other) for other in kept):
            kept.append(word)
    return kept


def _overlapped(first: list[str], second: list[str]) -> list[str] | None:
    return first + second[1:] if first[-1] == second[0] else None


def _same_word(a: str, b: str) -> bool:
    short, long = sorted((a, b), key=len)
    return stem(short, _STEM) == stem(long, _STEM) or (
        len(short) > 3 and short[:-1] in long and len(long) - len(short) < 4
    )
