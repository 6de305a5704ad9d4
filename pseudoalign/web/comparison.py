"""Two documents as rows of sentences, with the terms that tie them picked out."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from aligner.sentences.mixed import align_or_mine
from aligner.sentences.priors import listed
from aligner.sentences.scorer import BeadScorer
from aligner.translation.word_for_word import WordForWord
from indexer.reading.wrapping import NO_SPACE_AFTER
from indexer.tokens import tokenize
from pseudoalign.search.explaining import TermPair
from pseudoalign.sentence_pairs.aligning import LIKELY
from pseudoalign.sentence_pairs.texts import Sentences, TextPair, read_sides
from pseudoalign_types import Document

from .passages import Passage, Piece, Terms, Text, direction, passages, tied_terms
from .view import Json

LONGEST_ALIGNED = 200_000
"""Characters of a document. The rest is shown as it is."""


class Link(NamedTuple):
    a: range
    b: range
    score: float | None


def shown_sentences(document: Document, terms: Terms, glosser: WordForWord | None) -> list[Passage]:
    """Whatever lies past `LONGEST_ALIGNED` is one more, with no gloss."""
    around, rest = direction(document.content), document.text[LONGEST_ALIGNED:]
    read = passages([Text(text, terms, around) for text in _sentences(document).texts], glosser)
    return read + passages([Text(rest, {}, around)] * bool(rest), None)


def sentence_rows(
    pair: tuple[Document, Document],
    ties: Sequence[TermPair],
    examples: Sequence[tuple[Document, Document]],
    glossers: Sequence[WordForWord | None],
) -> list[Json]:
    """Every sentence once, in the order of the first document. Two texts teach few words, so `examples` join in."""
    texts = [TextPair("", *map(_sentences, each)) for each in (pair, *examples)]
    a, b = (shown_sentences(pair[side], tied_terms(ties, side), glossers[side]) for side in (0, 1))
    links = _links(texts, ties) if texts[0].a.texts and texts[0].b.texts else []
    rows = []
    for link in with_the_rest(links, len(a), len(b)):
        shown = {"a": [a[row] for row in link.a], "b": [b[row] for row in link.b]}
        rows.append({side: _joined(some) for side, some in shown.items()} | {"score": link.score, "passages": shown})
    return rows


def _sentences(document: Document) -> Sentences:
    return Sentences.of_text(document.text[:LONGEST_ALIGNED], document.lang)


def _joined(sentences: Sequence[Passage]) -> list[Piece]:
    joined: list[Piece] = []
    for sentence in sentences:
        spaced = joined and not NO_SPACE_AFTER.search("".join(text for text, _ in joined[-4:])[-4:])
        joined += [(" ", None)] * bool(spaced) + sentence["pieces"]
    return joined


def _links(texts: Sequence[TextPair], ties: Sequence[TermPair]) -> list[Link]:
    sides = read_sides(texts)
    scorer = BeadScorer(*sides, listed=listed(*sides, ties, tokenize)[0])
    found = align_or_mine(scorer).found.above(LIKELY)
    found = found.where(found.beads[:, 0] < len(texts[0].a.texts))
    beads = zip(found.beads.tolist(), found.probabilities.tolist(), strict=True)
    return [Link(range(*bead[:2]), range(*bead[2:]), round(score, 3)) for bead, score in beads]


def with_the_rest(links: Sequence[Link], count_a: int, count_b: int) -> Iterator[Link]:
    """After each link, and before the first, a row of the unlinked sentences that follow it on each side."""
    taken_a, taken_b = {link.a.start for link in links} | {count_a}, {link.b.start for link in links} | {count_b}

    def free(start: int, taken: set[int]) -> range:
        stop = start
        while stop not in taken:
            stop += 1
        return range(start, stop)

    for link in [Link(range(0), range(0), None), *links]:
        rest = Link(free(link.a.stop, taken_a), free(link.b.stop, taken_b), None)
        yield from (each for each in (link, rest) if each.a or each.b)
