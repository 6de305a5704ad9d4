"""From pairs of documents in two languages to a clean list of sentence pairs."""

import logging
from collections import Counter
from collections.abc import Sequence

import numpy as np

from aligner.sentences.mixed import align_or_mine
from aligner.sentences.priors import ListedPair
from aligner.words.chunks import remembering
from indexer.tokens import tokenize
from pseudoalign_types import Document, Progress

from .aligning import make_scorer, sentence_pairs
from .repairing import repaired
from .rows import Bitext, BitextCounts, BitextPair, ComparedDocuments, SentencePair
from .texts import Sentences, TextPair, read_sides
from .untranslated import untranslated

_log = logging.getLogger(__name__)


def collect(
    documents: Sequence[tuple[Document, Document]],
    confidences: Sequence[float],
    least: float,
    entries: list[ListedPair] | None,
    encoder: str | None,
    progress: Progress,
) -> Bitext:
    pairs = repaired([TextPair("", _sentences(a), _sentences(b)) for a, b in documents], progress)
    keys = [(a.lang, a.id, b.lang, b.id) for a, b in documents]
    sides = read_sides(pairs)
    if not all(map(len, sides)):
        _log.warning("%s-%s: the paired documents of one language hold no text.", keys[0][0], keys[0][2])
        return Bitext([], [], [])
    mixed = align_or_mine(make_scorer(sides, entries, encoder, progress), progress=progress)
    # A translation vouches for itself. Where little is shared, a title is only as sure as the pair of documents.
    sureness = np.where(mixed.translated, 1, confidences)[sides[0].document_of(mixed.found.beads[:, 0])]
    found = list(sentence_pairs(pairs, sides, mixed.found._replace(probabilities=mixed.found.probabilities * sureness)))
    fates = _fates([row for _, row in found], least, keys[0][::2])
    kept = [numbered for numbered, fate in zip(found, fates, strict=True) if fate == "kept"]
    yields, tally = Counter(number for number, _ in kept), Counter(fates)
    verdicts = zip(keys, mixed.translated.tolist(), mixed.comparability.tolist(), pairs, strict=True)
    compared = [
        ComparedDocuments(*key, translated, share, len(pair.a.texts), len(pair.b.texts), yields[number])
        for number, (key, translated, share, pair) in enumerate(verdicts)
    ]
    counts = BitextCounts(
        keys[0][0], keys[0][2], len(pairs), int(mixed.translated.sum()), len(sides[0]), len(sides[1]), len(found),
        tally["doubtful"], tally["untranslated"], tally["duplicates"], tally["kept"], mixed.parallelness,
    )  # fmt: skip
    _log.info("%s", _REPORT.format(counts))
    return Bitext([BitextPair._make(keys[number] + row[1:]) for number, row in kept], compared, [counts])


_REPORT = (
    "{0.lang_a}-{0.lang_b}: {0.documents:,} document pairs, of which {0.translations:,} are translations, with "
    "{0.sentences_a:,} and {0.sentences_b:,} sentences. Parallelness {0.parallelness:,.1f}.\n"
    "  Found {0.found:,} sentence pairs and kept {0.kept:,}. Dropped {0.doubtful:,} doubtful, "
    "{0.untranslated:,} untranslated and {0.duplicates:,} duplicates."
)


def _sentences(document: Document) -> Sentences:
    # The empty line keeps a long title from passing for a wrapped line.
    return Sentences.of_text(f"{document.title or ''}\n\n{document.text}", document.lang)


def _fates(rows: Sequence[SentencePair], least: float, langs: Sequence[str]) -> list[str]:
    """Whether each row is kept, or why not. Texts count as equal if their words are, and the likeliest copy stays."""
    fates, seen = ["doubtful"] * len(rows), set()
    copies, tokens_of = untranslated([(row.text_a, row.text_b) for row in rows], langs), remembering(tokenize)
    for number, row in sorted(enumerate(rows), key=lambda numbered: -round(numbered[1].score, 3)):
        if row.score >= least:
            a, b = " ".join(tokens_of(row.text_a)), " ".join(tokens_of(row.text_b))
            fates[number] = (
                "untranslated" if copies[number] or not (a and b) else "duplicates" if (a, b) in seen else "kept"
            )
            seen.add((a, b))
    return fates
