"""How close a document comes to documents of other stories. A report in a common form has to come closer to count."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from aligner.arrays import Floats, Ints, sample_rows, slices
from aligner.neighbours.dense import nearest
from aligner.neighbours.top_k import Nearest, stacked
from aligner.parallel import in_parallel

from .archive import Archive
from .timing import Timing

# Tuned on lanka-outlets.
_DECOYS = 4
_OWN_STORY = 4
"""So many of a document's nearest may be of its own story, unless their dates show otherwise."""
_SAMPLE, _SAMPLE_OF_MANY, _MANY = 6144, 1024, 50_000
_BLOCK = 1024


@dataclass(frozen=True)
class Background:
    vectors: Mapping[int, Floats]
    """A sample of each language's documents."""
    days: Mapping[int, Ints]

    @classmethod
    def fit(cls, archive: Archive, numbers: Ints) -> tuple[Self, list[Ints]]:
        """Also the numbers of the samples."""
        parts = archive.by_language(numbers)
        most = max((_SAMPLE if len(numbers) < _MANY else _SAMPLE_OF_MANY) // len(parts), 128)
        samples = [some[sample_rows(len(some), most)] for some in parts]
        filled = {lang: some for lang, some in enumerate(samples) if len(some)}
        vectors = {lang: archive.vectors(some).astype(np.float16) for lang, some in filled.items()}
        return cls(vectors, {lang: archive.days[some] for lang, some in filled.items()}), samples

    def decoys(self, archive: Archive, numbers: Ints, timing: Timing) -> dict[int, Nearest]:
        """For each language: the nearest in its sample that are of other stories."""
        samples = {lang: vectors.astype(np.float32) for lang, vectors in self.vectors.items()}

        def block(rows: slice) -> list[Nearest]:
            vectors, days, chosen = archive.vectors(numbers[rows]), archive.days[numbers[rows], None], []
            for lang, sample in samples.items():
                found = nearest(vectors, sample, 4 * _DECOYS + _OWN_STORY)
                ranks, apart = np.arange(found.rows.shape[1]), timing.apart(days, self.days[lang][found.rows])
                order = np.where(apart, ranks, np.where(ranks < _OWN_STORY, 1000 - ranks, 100 + ranks))
                columns = np.argsort(order, axis=1)[:, :_DECOYS]
                chosen.append(
                    Nearest(np.take_along_axis(found.rows, columns, 1), np.take_along_axis(found.scores, columns, 1))
                )
            return chosen

        blocks = in_parallel(block, slices(len(numbers), _BLOCK))
        return {lang: stacked(list(each)) for lang, each in zip(samples, zip(*blocks, strict=True), strict=False)}

    def levels(self, archive: Archive, numbers: Ints, timing: Timing) -> Floats:
        """Documents × languages: the mean product with the decoys."""
        levels = np.zeros((len(numbers), len(archive.vector_tables)), np.float32)
        for lang, found in self.decoys(archive, numbers, timing).items():
            levels[:, lang] = found.scores.mean(axis=1)
        return levels
