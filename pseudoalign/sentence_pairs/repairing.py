"""Where a script marks no end of a sentence, its translation does."""

from collections.abc import Sequence

import numpy as np

from aligner.arrays import Bools
from aligner.sentences.beads import shapes_of
from aligner.sentences.monotone import CHANCE_EVIDENCE, align
from aligner.sentences.scorer import BeadScorer
from aligner.sentences.side import Side
from pseudoalign_types import Progress

from .texts import Sentences, TextPair, read_sides
from .unmarked import SCRIPT, clauses


def repaired(pairs: Sequence[TextPair], progress: Progress) -> Sequence[TextPair]:
    """Align the clauses of such a text, and make one sentence of those that stand opposite one."""
    unmarked = [_is_unmarked([pair.a for pair in pairs]), _is_unmarked([pair.b for pair in pairs])]
    if sum(unmarked) != 1:
        return pairs
    own, name = (0, "a") if unmarked[0] else (1, "b")
    cut = [_with(pair, name, [part for text in getattr(pair, name).texts for part in clauses(text)]) for pair in pairs]
    sides = read_sides(cut)
    if not all(map(len, sides)):
        return pairs
    scorer = BeadScorer(*sides)
    beads = align(scorer, progress=progress).above(0).beads
    # In documents that are no translation of each other, the guess of the splitter stays.
    evidence = scorer.of_words(beads) + scorer.lengths.evidence(beads)
    surplus = np.bincount(sides[0].document_of(beads[:, 0]), np.sign(evidence - CHANCE_EVIDENCE), len(pairs))
    joined = np.zeros(len(sides[own]), np.bool_)
    for start, end in beads[shapes_of(beads)[:, 1 - own] == 1, 2 * own : 2 * own + 2].tolist():
        joined[start + 1 : end] = True
    return [
        _with(pair, name, _sentences(sides[own], number, joined)) if surplus[number] > 0 else pair
        for number, pair in enumerate(pairs)
    ]


def _is_unmarked(documents: Sequence[Sentences]) -> bool:
    found = [bool(SCRIPT.search(text)) for document in documents for text in document.texts]
    return 2 * sum(found) > len(found)


def _with(pair: TextPair, name: str, texts: list[str]) -> TextPair:
    return pair._replace(a=Sentences.of_lines(texts)) if name == "a" else pair._replace(b=Sentences.of_lines(texts))


def _sentences(side: Side, document: int, joined: Bools) -> list[str]:
    sentences: list[str] = []
    for number in range(side.documents[document], side.documents[document + 1]):
        sentences.append(f"{sentences.pop()} {side.sentences[number]}" if joined[number] else side.sentences[number])
    return sentences
