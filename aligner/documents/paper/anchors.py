"""The baseline of Diaz and Metzler: a document is its affinities to the known pairs, at unit length."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial

import numpy as np

from aligner.arrays import Floats, slices, unit_rows
from aligner.documents.graph import LanguageModels, diffusion_kernel
from aligner.documents.space import Collection, Pairings, counts_of
from aligner.neighbours.sparse import dot_products, nearest_sparse
from pseudoalign_types import Progress, TermCounts, no_progress

from .known_groups import Halves, KnownGroups, group_documents, known_halves
from .options import AnchorOptions

_ROUNDING = 2e-6
_BLOCK = 1024


@dataclass(frozen=True)
class _Reach:
    """Tells which affinities the graph keeps: those within the k nearest of either end."""

    everyone: LanguageModels
    k: int

    def floors(self, counts: TermCounts) -> Floats:
        """The cosine of each text's k-th neighbour, not counting itself."""
        found = nearest_sparse(self.everyone.models(counts), self.everyone.postings, self.k + 1)
        cosines, starts = np.append(found.data, np.float32(0)), found.indptr[:-1]
        places = starts + self.k - 1 + (cosines[starts] > 1 - 10 * _ROUNDING)
        floors: Floats = np.maximum(cosines[np.where(places < found.indptr[1:], places, -1)] - _ROUNDING, _ROUNDING)
        return floors


@dataclass(frozen=True)
class _LanguageAnchors:
    """One language's halves of the known pairs."""

    anchors: LanguageModels
    reach: _Reach | None
    floors: Floats


@dataclass(frozen=True)
class AnchorSpace:
    sides: Mapping[str, _LanguageAnchors]
    time: float

    @property
    def languages(self) -> tuple[str, ...]:
        return tuple(self.sides)

    @property
    def dimensions(self) -> int:
        return len(self.sides[self.languages[0]].anchors)

    def embed(self, lang: str, collection: Collection) -> Floats:
        return self.vectors(lang, collection.counts)

    def vectors(self, lang: str, counts: TermCounts) -> Floats:
        side = self.sides[lang]
        vectors = dot_products(side.anchors.models(counts), side.anchors.postings)
        floors = side.reach.floors(counts)[:, None] if side.reach else None
        # The cosines are overwritten block by block: they are the largest array of a fit.
        for rows in slices(len(vectors), _BLOCK):
            cosines = vectors[rows]
            kept = cosines.any(axis=1)[:, None] if floors is None else cosines >= np.minimum(floors[rows], side.floors)
            vectors[rows] = unit_rows(diffusion_kernel(cosines, self.time) * kept)
        return vectors


def fit_anchors(
    collections: Mapping[str, Collection], links: Pairings, options: AnchorOptions, progress: Progress = no_progress
) -> AnchorSpace:
    progress("Reading the known pairs", 0, 1)
    space = anchor_space(collections, group_documents(collections, links, "anchors"), options)
    progress("Reading the known pairs", 1, 1)
    return space


def anchor_space(collections: Mapping[str, Collection], groups: KnownGroups, options: AnchorOptions) -> AnchorSpace:
    fit = partial(_with_all_affinities, time=options.diffusion_time)
    halves = known_halves(collections, groups, min(groups.known, options.max_anchors), options.max_documents, fit)
    if options.anchor_affinities == "all":
        return fit(halves)
    sides = {}
    for lang, anchors in halves.items():
        everyone = LanguageModels.of(
            counts_of(collections[lang].counts, groups.first_rows(lang, options.max_documents))
        )
        reach = _Reach(everyone, options.neighbors)
        sides[lang] = _LanguageAnchors(LanguageModels.of(anchors), reach, reach.floors(anchors))
    return AnchorSpace(sides, options.diffusion_time)


def _with_all_affinities(halves: Halves, time: float) -> AnchorSpace:
    return AnchorSpace(
        {lang: _LanguageAnchors(LanguageModels.of(each), None, np.zeros(0)) for lang, each in halves.items()}, time
    )
