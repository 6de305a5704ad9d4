"""`sentences`: which sentences of two texts translate each other."""

import functools
import logging
import os
from collections.abc import Iterable, Iterator, Sequence

from aligner.sentences.beads import Alignment
from aligner.sentences.mining import mine
from aligner.sentences.monotone import align, unconvincing
from aligner.sentences.priors import ListedPair, listed
from aligner.sentences.scorer import BeadScorer
from aligner.sentences.side import Side
from indexer.reading.glossaries import read_lexicon
from indexer.tokens import tokenize
from pseudoalign.lines import Lines, language_pair
from pseudoalign_types import Progress, PseudoalignError, no_progress

from .repairing import repaired
from .rows import SentencePair
from .texts import TextPair, read_sides, read_text_pairs
from .untranslated import untranslated

type LexiconSource = str | os.PathLike[str] | Iterable[Sequence[str | float]]
"""The path of a word list, or rows that start with a source, a target and perhaps a score."""

LIKELY = 0.5
_log = logging.getLogger(__name__)


def sentences(
    a: Lines,
    b: Lines,
    *,
    langs: Sequence[str],
    presplit: bool = False,
    comparable: bool = False,
    method: str = "combined",
    lexicon: LexiconSource | None = None,
    encoder: str | None = None,
    min_score: float | None = None,
    progress: Progress = no_progress,
) -> list[SentencePair]:
    """Align two files, two folders of same-named files, or two lists of lines.

    Translations give every sentence once, in order. `comparable` texts, which only share some sentences, give the
    one-to-one pairs that are more likely right than wrong. With `presplit`, each line is one sentence.
    """
    least = checked_score((LIKELY if comparable else 0) if min_score is None else min_score)
    if method not in ("combined", "length"):
        raise PseudoalignError(f"there is no method {method!r}: choose combined or length")
    if method == "length" and (comparable or encoder or lexicon is not None):
        raise PseudoalignError("--method length reads no words: it takes no --comparable, --lexicon or --encoder")
    if encoder and not comparable:
        _log.warning("The encoder is not used: it helps to mine --comparable texts, and not to align translations.")
        encoder = None
    entries = read_entries(lexicon, language_pair(langs))
    pairs: Sequence[TextPair] = read_text_pairs(a, b, language_pair(langs), presplit=presplit)
    if method == "combined" and not (presplit or comparable):
        pairs = repaired(pairs, progress)
    sides = read_sides(pairs)
    if method == "length":
        from aligner.sentences.gale_church import align_by_length

        found = align_by_length(*sides)
    else:
        scorer = make_scorer(sides, entries, encoder, progress)
        if comparable:
            found = mine(scorer, scorer.documents, progress=progress)
        elif unconvincing(scorer, found := align(scorer, progress=progress)):
            _log.warning(
                "Little shows that these texts translate each other in this order. If they only share some sentences, "
                "use --comparable; if they are short, give more of them or a --lexicon."
            )
    rows = [row for _, row in sentence_pairs(pairs, sides, found) if row.score >= least]
    _report(rows, sides, langs)
    return rows


def _report(rows: Sequence[SentencePair], sides: tuple[Side, Side], langs: Sequence[str]) -> None:
    linked = [row for row in rows if row.lines_a and row.lines_b]
    (a, b), (size_a, size_b) = langs, map(len, sides)
    left_a, left_b = size_a - sum(len(row.lines_a) for row in linked), size_b - sum(len(row.lines_b) for row in linked)
    note = f"{len(linked):,} pairs from {size_a:,} {a} and {size_b:,} {b} sentences."
    if left_a or left_b:
        note += f" {left_a:,} {a} and {left_b:,} {b} have no counterpart."
    if copies := sum(untranslated([(row.text_a, row.text_b) for row in linked], language_pair(langs))):
        note += f" {copies:,} of the pairs are untranslated copies."
    _log.info("%s", note)


def checked_score(score: float) -> float:
    if not 0 <= score <= 1:
        raise PseudoalignError(f"--min-score must be from 0 to 1, not {score}")
    return score


def read_entries(lexicon: LexiconSource | None, langs: Sequence[str]) -> list[ListedPair] | None:
    if isinstance(lexicon, str | os.PathLike):
        return read_lexicon(lexicon, langs)
    return None if lexicon is None else [(str(row[0]), str(row[1]), float((*row, 1)[2])) for row in lexicon]


def make_scorer(
    sides: tuple[Side, Side], entries: list[ListedPair] | None, encoder: str | None, progress: Progress
) -> BeadScorer:
    counts = None
    if entries is not None:
        counts, used = listed(*sides, entries, tokenize)
        turned, used_turned = listed(*sides, ((b, a, score) for a, b, score in entries), tokenize)
        note = "Of the lexicon's %s entries, %s stand in the texts."
        if used_turned > used:
            counts, used, note = turned, used_turned, f"{note} Its columns were read the other way round."
        _log.info(note, f"{len(entries):,}", f"{used:,}")
    if not encoder:
        return BeadScorer(*sides, listed=counts)
    from pseudoalign.encoder import encode

    return BeadScorer(*sides, listed=counts, encode=functools.partial(encode, encoder, progress=progress))


def sentence_pairs(
    pairs: Sequence[TextPair], sides: tuple[Side, Side], found: Alignment
) -> Iterator[tuple[int, SentencePair]]:
    """Each bead as a row, after the number of its pair of texts."""
    firsts_a, firsts_b = (side.documents.tolist() for side in sides)
    documents = zip(
        sides[0].document_of(found.beads[:, 0]).tolist(), sides[1].document_of(found.beads[:, 2]).tolist(), strict=True
    )
    for bead, score, (in_a, in_b) in zip(found.beads.tolist(), found.probabilities.tolist(), documents, strict=True):
        # The empty side of a document's last bead already points into the next document.
        number = min(in_a, in_b)
        name, a, b = pairs[number]
        lines_a, text_a = a.passage(bead[0] - firsts_a[number], bead[1] - firsts_a[number])
        lines_b, text_b = b.passage(bead[2] - firsts_b[number], bead[3] - firsts_b[number])
        yield number, SentencePair(name, lines_a, lines_b, score, text_a, text_b)
