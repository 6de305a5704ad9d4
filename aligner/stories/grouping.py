"""Putting documents into stories: all of them after a fit, or the new ones of a day."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit

from aligner.arrays import Floats, Ints, distinct, slices
from aligner.hashes import look_up

from .archive import Archive
from .candidates import candidates
from .judge import NEVER, Judge, Standing, against_rivals
from .linkage import belonging, distinct_pairs, joined, link, pair_keys

_WORTH_JUDGING = 0.7
"""A candidate must come this share as close as the document's decoys do."""


class Grouped(NamedTuple):
    numbers: Ints
    """The new documents, and all those of the stories that they may have joined."""
    groups: Ints
    """For each of those, counted from 0."""
    confidence: Floats
    """That each belongs with the others of its group, or that it has none. NaN where it stays as it was."""
    nearby: Ints
    """The nearest documents of the new ones."""


def group(archive: Archive, judge: Judge, standing: Standing, stories: Ints, new: Ints, known: Ints) -> Grouped:
    """Old stories may grow and merge, and never split. Brings `standing` up to date.

    `stories` holds the story of every document that is not `new`, and `known` (m, 2) numbers that belong together.
    """
    asking = with_vectors(archive, new)
    standing.background[asking] = judge.background.levels(archive, asking, judge.timing)
    among = np.delete(np.arange(len(stories)), np.setdiff1d(new, asking, assume_unique=True))
    pairs, products = candidates(archive, asking, among, judge.timing.reach)
    nearby = distinct(pairs[:, 1])
    floors = _WORTH_JUDGING * standing.background[pairs[:, 0], archive.languages(pairs[:, 1])]
    pairs = distinct_pairs(pairs[products > np.maximum(floors, 0)])
    evidence = judge.evidence(archive, standing, pairs)
    np.maximum.at(standing.best, (pairs, archive.languages(pairs)[:, ::-1]), evidence[:, None].astype(np.float16))
    odds = against_rivals(archive, standing, pairs, evidence)
    links = pairs[odds > 0]

    before = stories.astype(np.int64)
    before[new] = before.max(initial=0) + 1 + np.arange(len(new))
    numbers = np.flatnonzero(np.isin(before, before[np.concatenate([new, links.ravel(), known.ravel()])]))
    _, start, sizes = np.unique(before[numbers], return_inverse=True, return_counts=True)
    keys = pair_keys(pairs)

    def score(places: Ints) -> Floats:
        asked = numbers[places]
        at = look_up(keys, pair_keys(asked))
        scores, more = np.append(odds, 0)[at], asked[at < 0]
        scores[at < 0] = against_rivals(archive, standing, more, judge.evidence(archive, standing, more))
        return scores

    groups = joined(len(numbers), start[np.searchsorted(numbers, known)])[start]
    groups = np.unique(link(groups, np.searchsorted(numbers, links), score), return_inverse=True)[1]

    closest = np.full(len(stories), NEVER, np.float32)
    np.maximum.at(closest, pairs, odds[:, None])
    # A document that stands alone was refused by the story of its closest match, however close that one is.
    alone = np.maximum(expit(-closest[numbers]), 0.5)
    judged = np.flatnonzero(sizes[start] == 1)
    together = expit(belonging(groups, judged, score))
    confidence = np.full(len(numbers), np.nan, np.float32)
    confidence[judged] = np.where(np.isnan(together), alone[judged], together)
    return Grouped(numbers, groups, confidence, nearby)


def with_vectors(archive: Archive, numbers: Ints) -> Ints:
    """Those of some rising numbers that hold a term which the model knows."""
    lengths = [archive.profiles(numbers[rows])["length"] for rows in slices(len(numbers), 65_536)]
    return numbers[np.concatenate([np.zeros(0), *lengths]) > 0]
