"""A title or sentence as the page shows it: with its own direction, some terms picked out, and its gloss."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple, TypedDict

import regex
from icu4py.breakers import WordBreaker

from aligner.spelling import romanized
from aligner.translation.word_for_word import GAP, Meaning, WordForWord
from indexer.tokens import index_terms
from pseudoalign.search.explaining import TermPair

# A digit goes on with a word, but not with a run in a script without spaces.
_DIGIT = r"(?<![\p{Han}\p{Hiragana}\p{Katakana}ー\p{Line_Break=SA}])\p{N}"
_WORD = regex.compile(rf"\p{{N}}+(?:[.,]\p{{N}}+)*|\p{{L}}(?:[\p{{L}}\p{{M}}\u200c\u200d]|{_DIGIT})*")
_RIGHT_TO_LEFT = regex.compile(r"[\p{Bidi_Class=R}\p{Bidi_Class=AL}]")
_DIRECTION_CHARACTERS = 2000

type Terms = Mapping[str, int]
"""Those to pick out, each with the number of its tie."""

type Piece = tuple[str, int | None]
"""Some text, and the number of the tie that it is a term of."""

type GlossWord = tuple[str, int | None, str]
"""A word, the tie of the word that it stands for, and its kind: sure, guess, or untranslated."""


class Passage(TypedDict):
    pieces: list[Piece]
    direction: str
    gloss: list[GlossWord] | None


class Text(NamedTuple):
    text: str
    terms: Terms
    around: str
    """The direction of its document."""


class _Span(NamedTuple):
    start: int
    stop: int
    tie: int


def tied_terms(ties: Sequence[TermPair], side: int) -> Terms:
    return {tie[:2][side]: number for number, tie in enumerate(ties)}


def passages(texts: Sequence[Text], glosser: WordForWord | None) -> list[Passage]:
    """Of texts in one language, which are glossed together since that costs little more than one does."""
    words = [list(_words(each.text)) if glosser else [] for each in texts]
    written = {each.text[slice(*word)] for each, some in zip(texts, words, strict=True) for word in some}
    read = {word: tuple(terms) for word in written if (terms := index_terms(word))}
    meanings = dict(zip(read, glosser.meanings(list(read.values())), strict=True)) if glosser else {}
    return [
        Passage(
            pieces=pieces(text, terms),
            direction=direction(text, around),
            gloss=_gloss(text, some, _spans(text, terms), meanings) if glosser else None,
        )
        for (text, terms, around), some in zip(texts, words, strict=True)
    ]


def direction(text: str, around: str = "ltr") -> str:
    """That of most words. A browser goes by the first letter, which in Arabic news is often part of a Latin name.

    Names do not say which way a sentence runs, so a word with a capital counts half, or not at all in such news.
    """
    start = text[:_DIRECTION_CHARACTERS]
    if not _RIGHT_TO_LEFT.search(start):
        return "ltr" if any(map(str.isalpha, start)) else around
    words = [word for word in _WORD.findall(start) if word[0].isalpha()]
    others = [word for word in words if not _RIGHT_TO_LEFT.match(word)]
    against = sum(1 if word == word.lower() else (around == "ltr") / 2 for word in others)
    return "rtl" if len(words) - len(others) > against - (around == "rtl") else "ltr"


def pieces(text: str, terms: Terms) -> list[Piece]:
    """The text, cut so that each of `terms` is a piece of its own. Joined, the pieces are the text again."""
    cut: list[Piece] = []
    done = 0
    for start, stop, tie in _spans(text, terms):
        if start >= done:
            cut += [(text[done:start], None), (text[start:stop], tie)]
            done = stop
    return [piece for piece in [*cut, (text[done:], None)] if piece[0]]


def _spans(text: str, terms: Terms) -> list[_Span]:
    spans: list[_Span] = []
    for word in _WORD.finditer(text) if terms else ():
        tokens = index_terms(word[0])
        if len(tokens) > 1:  # A run in a script without spaces, which holds its terms as they are written.
            found = (term for term in terms if term in word[0])
            spans += [
                _Span(*each.span(), terms[term])
                for term in found
                for each in regex.finditer(regex.escape(term), text, pos=word.start(), endpos=word.end())
            ]
        elif tokens and tokens[0] in terms:
            spans.append(_Span(*word.span(), terms[tokens[0]]))
    return sorted(spans, key=lambda span: (span.start, -span.stop))


def _words(text: str) -> Iterator[tuple[int, int]]:
    """Where each starts and stops. ICU's dictionaries cut a run in a script without spaces."""
    for run in _WORD.finditer(text):
        start = run.start()
        for word in [run[0]] if run[0].isascii() else WordBreaker(run[0], "en"):
            yield start, (start := start + len(word))


def _gloss(
    text: str, words: Sequence[tuple[int, int]], spans: Sequence[_Span], meanings: Mapping[str, Meaning | None]
) -> list[GlossWord]:
    gloss: list[GlossWord] = []
    ties = {at: span.tie for span in spans for at in range(span.start, span.stop)}
    for start, stop in words:
        if meaning := meanings.get(text[start:stop]):
            tie = next((ties[at] for at in range(start, stop) if at in ties and meaning != GAP), None)
            if meaning.word[0].isdigit():
                gloss.append((romanized(text[start:stop]), tie, meaning.kind))
            elif gloss and gloss[-1][0] == meaning.word:  # Two words often stand for one, as for "railway" in Arabic.
                gloss[-1] = meaning.word, gloss[-1][1] if tie is None else tie, gloss[-1][2]
            else:
                gloss.append((meaning.word, tie, meaning.kind))
    return gloss
