"""Two documents as rows of sentences, with the terms that tie them picked out."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import regex

from aligner.sentences.mixed import align_or_mine
from aligner.sentences.priors import listed
from aligner.sentences.scorer import BeadScorer
from indexer.reading.wrapping import join_passages
from indexer.tokens import index_terms, tokenize
from pseudoalign.search.explaining import TermPair
from pseudoalign.sentence_pairs.aligning import LIKELY
from pseudoalign.sentence_pairs.texts import Sentences, TextPair, read_sides
from pseudoalign_types import Document

from .view import Json

LONGEST_ALIGNED = 200_000
"""Characters of a document. The rest is shown as it is."""

_WORD = regex.compile(r"\p{N}+(?:[.,]\p{N}+)*|\p{L}[\p{L}\p{M}\p{N}\u200c\u200d]*")

type Piece = tuple[str, int | None]
"""Some text, and the number of the tie that it is a term of."""


class Link(NamedTuple):
    a: range
    b: range
    score: float | None


def sentence_rows(
    pair: tuple[Document, Document], ties: Sequence[TermPair], examples: Sequence[tuple[Document, Document]]
) -> list[Json]:
    """Every sentence once, in the order of the first document. Two texts teach few words, so `examples` join in."""
    texts = [
        TextPair("", *(Sentences.of_text(document.text[:LONGEST_ALIGNED], document.lang) for document in each))
        for each in (pair, *examples)
    ]
    a, b = texts[0].a.texts, texts[0].b.texts
    terms_a = {tie.term_a: number for number, tie in enumerate(ties)}
    terms_b = {tie.term_b: number for number, tie in enumerate(ties)}
    rows: list[Json] = [
        {
            "a": pieces(join_passages(a[row] for row in link.a), terms_a),
            "b": pieces(join_passages(b[row] for row in link.b), terms_b),
            "score": link.score,
        }
        for link in with_the_rest(_links(texts, ties) if a and b else [], len(a), len(b))
    ]
    rest_a, rest_b = (pieces(document.text[LONGEST_ALIGNED:], {}) for document in pair)
    return rows + [{"a": rest_a, "b": rest_b, "score": None}] * bool(rest_a or rest_b)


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


def pieces(text: str, terms: dict[str, int]) -> list[Piece]:
    """The text, cut so that each of `terms` is a piece of its own. Joined, the pieces are the text again."""
    spans: list[tuple[int, int, int]] = []
    for word in _WORD.finditer(text) if terms else ():
        tokens = index_terms(word[0])
        if len(tokens) > 1:  # A run in a script without spaces, which holds its terms as they are written.
            found = (term for term in terms if term in word[0])
            spans += [
                (*each.span(), terms[term])
                for term in found
                for each in regex.finditer(regex.escape(term), text, pos=word.start(), endpos=word.end())
            ]
        elif tokens and tokens[0] in terms:
            spans.append((*word.span(), terms[tokens[0]]))
    cut: list[Piece] = []
    done = 0
    for start, stop, tie in sorted(spans, key=lambda span: (span[0], -span[1])):
        if start >= done:
            cut += [(text[done:start], None), (text[start:stop], tie)]
            done = stop
    return [piece for piece in [*cut, (text[done:], None)] if piece[0]]
