"""What a lexicon is made from: sentence pairs, and the rest of each language's text."""

import logging
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import regex

from aligner.arrays import Floats, Ints
from aligner.words.alignment import AlignedCorpus, align_words
from aligner.words.regrouping import continues_word, regrouped
from aligner.words.terms import content_words
from pseudoalign.sentence_pairs.untranslated import translated_only, without_shared_lines
from pseudoalign_types import Progress, PseudoalignError

from .long_lines import MOST_UNCUT, cut_up, too_long
from .texts import Text, tokenizer
from .written import folded, is_unspaced

_log = logging.getLogger(__name__)

_GRAMMAR = regex.compile(r"\p{Hiragana}+")

type TermVectors = Callable[[str, Sequence[str]], Floats]


class Passage(NamedTuple):
    text: str
    group: int = -1
    """The number of the pair of documents that it stands in, if any."""


type Pairs = list[tuple[Passage, Passage]]


class Material(NamedTuple):
    langs: tuple[str, str]
    a: Text
    b: Text
    paired: int
    """So many first lines of the two texts translate each other."""
    groups: tuple[Ints, Ints]
    """The `Passage.group` of each line."""
    term_vectors: TermVectors | None
    pretokenized: bool


def gather(
    langs: tuple[str, str],
    pairs: Pairs,
    rest: tuple[Sequence[Passage], Sequence[Passage]] = ((), ()),
    *,
    term_vectors: TermVectors | None = None,
    pretokenized: bool = False,
) -> Material:
    """Less the text that was left untranslated, which would make every word its own translation."""
    pairs, unpaired = _linkable(pairs, langs, pretokenized)
    rest = [*rest[0], *(a for a, _ in unpaired)], [*rest[1], *(b for _, b in unpaired)]
    pairs = translated_only(pairs, [(a.text, b.text) for a, b in pairs], langs)
    kept = without_shared_lines(*([passage.text for passage in side] for side in rest), langs=langs)
    sides = [[pair[n] for pair in pairs] + [rest[n][line] for line in kept[n]] for n in (0, 1)]
    texts = []
    for lang, side in zip(langs, sides, strict=True):
        lines = [passage.text for passage in side]
        texts.append(Text.of(lines, pretokenized=True) if pretokenized else Text.of_words(lines, lang))
        if not texts[-1].folded.words:
            raise PseudoalignError(f"the {lang} text has no words to make a lexicon of")
    a, b = (np.array([passage.group for passage in side], np.int64) for side in sides)
    return Material(langs, texts[0], texts[1], len(pairs), (a, b), term_vectors, pretokenized)


def _linkable(pairs: Pairs, langs: tuple[str, str], pretokenized: bool) -> tuple[Pairs, Pairs]:
    """The pairs, with overlong ones cut into sentences, and those pieces that are still too long to link."""
    tokenize = tokenizer(pretokenized)
    short: Pairs = []
    long: Pairs = []
    for a, b in pairs:
        for piece in cut_up((a.text, b.text), langs, tokenize, pretokenized):
            (long if too_long(piece, tokenize) else short).append(
                (Passage(piece[0], a.group), Passage(piece[1], b.group))
            )
    if long:
        _log.warning(
            "%s pair(s) have over %s tokens in a row with no sentences that translate each other. They are read as "
            "unpaired text. Put each sentence on a line of its own, or give --comparable.",
            f"{len(long):,}", f"{MOST_UNCUT:,}",
        )  # fmt: skip
    return short, long


def with_word_links(material: Material, progress: Progress) -> tuple[Material, AlignedCorpus]:
    """Align the sentence pairs. If that shows words that were cut in two, join those and align again."""
    alignment = _aligned(material, progress)
    if material.pretokenized:
        return material, alignment
    cells = alignment.posteriors
    a = _rejoined(material.a, material.paired, cells.a, cells.b, cells.reverse)
    b = _rejoined(material.b, material.paired, cells.b, cells.a, cells.forward)
    if a is material.a and b is material.b:
        return material, alignment
    material = material._replace(a=a, b=b)
    return material, _aligned(material, progress)


def _aligned(material: Material, progress: Progress) -> AlignedCorpus:
    lines = np.arange(material.paired)
    return align_words(material.a.folded.take(lines), material.b.folded.take(lines), progress=progress)


def _rejoined(text: Text, paired: int, tokens: Ints, partners: Ints, posteriors: Floats) -> Text:
    words = text.folded.words
    joinable = np.array([is_unspaced(word) and not _GRAMMAR.fullmatch(word) for word in words])
    if not joinable.any():
        return text
    joinable &= content_words(text.folded)
    continues = continues_word(text.folded, text.folded.starts[paired], joinable, tokens, partners, posteriors)
    if not continues.any():
        return text
    shown = regrouped(text.shown, continues)
    return Text(shown.respelled(map(folded, shown.words)), shown)
