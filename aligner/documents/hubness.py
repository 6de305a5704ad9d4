"""Hubness: how strongly another language's documents are drawn to a document, whatever they are about.

It is the potential of a damped Sinkhorn balancing, so a document that has a clear counterpart gives way elsewhere.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import permutations
from typing import Self

import numpy as np

from aligner.arrays import Floats, Ints, sample_rows
from aligner.neighbours.dense import nearest
from aligner.neighbours.top_k import Nearest

from .profiles import Embedded

# Tuned on wiki-concepts and lanka-outlets.
DAMPING = 0.8
_HEAT = 1.1
"""In standard deviations of the similarity of two random documents."""
_LEAST_HEAT = 0.01
_ITERATIONS = 5
_NEIGHBOURS = 16
_SAMPLE = 8192


def heat_of(similarities: Floats) -> float:
    """The difference in similarity that is worth one unit of log odds, from the similarities of random pairs."""
    finite = similarities[np.isfinite(similarities)]
    return max(_HEAT * float(finite.std()), _LEAST_HEAT) if len(finite) else _LEAST_HEAT


def pull(found: Nearest, theirs: Floats) -> Floats:
    """The potential of each query, from its candidates' log odds and the potentials of all the other documents."""
    odds = np.maximum(found.scores, -50) - theirs[found.rows]
    best = odds.max(axis=1)
    potentials: Floats = DAMPING * (best + np.log(np.exp(odds - best[:, None]).sum(axis=1)))
    return potentials


def balance(
    forward: Nearest, queries_a: Ints, backward: Nearest, queries_b: Ints, sizes: tuple[int, int]
) -> tuple[Floats, Floats]:
    """The potentials of all documents of two languages. Those that were no queries get the mean."""
    of_a, of_b = np.zeros(sizes[0], np.float32), np.zeros(sizes[1], np.float32)
    for _ in range(_ITERATIONS):
        for own, found, rows, theirs in ((of_a, forward, queries_a, of_b), (of_b, backward, queries_b, of_a)):
            potentials = pull(found, theirs)
            own[:] = potentials.mean()
            own[rows] = potentials
    return of_a, of_b


@dataclass(frozen=True)
class _Crowd:
    """One language's sample, as the documents of another language meet it."""

    heat: float
    potentials: Floats
    usual: float


@dataclass(frozen=True)
class Hubness:
    samples: Mapping[str, Floats]
    """For each language, some vectors at their full lengths and without the topic block: that a topic is common is
    no reason to rank its documents lower."""
    crowds: Mapping[tuple[str, str], _Crowd]
    """By the language of the sample and that of the documents."""

    @classmethod
    def fit(cls, embedded: Mapping[str, Embedded], topic_dimensions: int) -> Self:
        samples, most = {}, max(_SAMPLE // len(embedded), 256)
        for lang, (vectors, profiles) in embedded.items():
            distinct = np.sort(np.unique(profiles["digest"], return_index=True)[1])
            # The sample is worth most where it includes each document's partner. In a large collection no sample does.
            rows = distinct[sample_rows(len(distinct), most if len(distinct) <= 4 * most else most // 4)]
            samples[lang] = (vectors[rows, topic_dimensions:] * profiles["length"][rows, None]).astype(np.float16)
        crowds = {}
        for a, b in filter(lambda langs: langs[0] < langs[1], permutations(samples, 2)):
            of_a, of_b = samples[a].astype(np.float32), samples[b].astype(np.float32)
            heat = heat_of(of_a[sample_rows(len(of_a), 256)] @ of_b[sample_rows(len(of_b), 256)].T)
            forward, backward = nearest(of_a / heat, of_b, _NEIGHBOURS), nearest(of_b / heat, of_a, _NEIGHBOURS)
            u, v = balance(forward, np.arange(len(of_a)), backward, np.arange(len(of_b)), (len(of_a), len(of_b)))
            crowds[a, b], crowds[b, a] = _Crowd(heat, u, float(v.mean())), _Crowd(heat, v, float(u.mean()))
        return cls(samples, crowds)

    def fill_in(self, lang: str, embedded: Embedded, topic_dimensions: int) -> None:
        """In units of similarity, and zero for the usual document."""
        for column, (other, sample) in enumerate(self.samples.items()):
            if crowd := self.crowds.get((other, lang)):
                rows, cosines = nearest(embedded.vectors[:, topic_dimensions:], sample.astype(np.float32), _NEIGHBOURS)
                odds = Nearest(rows, cosines * embedded.profiles["length"][:, None] / crowd.heat)
                embedded.profiles["hubness"][:, column] = crowd.heat * (pull(odds, crowd.potentials) - crowd.usual)
