"""Chapter 3 of ACCURAT's report D2.1 (2010), rerun on wpt-ro-en: uv run python -m benchmarks.case_study

Coverage is the share of the gold's word pairs, or phrase pairs, that stand in a method's list. Precision is taken
over the listed pairs that the gold can judge: those whose two sides stand in one gold sentence pair.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from aligner.arrays import Ints, row_numbers
from aligner.spelling import unaccented
from aligner.words.alignment import align_words
from aligner.words.cognates import cognates
from aligner.words.contexts import similar_contexts
from aligner.words.corpus import Corpus, runs
from aligner.words.lexicon import LinkCounts
from aligner.words.links import Links, agreed_links
from aligner.words.phrases import Extractor, Spans, phrase_numbers
from pseudoalign.sentence_pairs.aligning import sentences
from pseudoalign.word_pairs.choices import MEASURES
from pseudoalign.word_pairs.texts import Text

from .word_sets import WordSet, links_in, word_set

SHIFTS = {"parallel": 0, "strongly comparable": 3, "weakly comparable": 6022}
"""Equations 3.1 and 3.2 of the report."""
REPORTED_WORDS = {"parallel": "85 / 26", "strongly comparable": "40 / 3", "weakly comparable": "25 / 1"}
REPORTED_PHRASES = {"parallel": "18 / 9", "strongly comparable": "at most 2", "weakly comparable": "at most 2"}
LONGEST_PHRASE = 7


def keys(a: Ints, b: Ints) -> Ints:
    return a.astype(np.int64) << 32 | b


def distinct(values: Ints) -> Ints:
    values = np.sort(values)
    return values[np.diff(values, prepend=-1) > 0]


class Gold(NamedTuple):
    tokens: Ints
    """What is to be covered, with repeats."""
    right: Ints
    judged: Ints

    def row(self, listed: Ints) -> str:
        listed = distinct(listed)
        judged = np.intersect1d(listed, self.judged, assume_unique=True)
        shares = np.isin(self.tokens, judged), np.isin(distinct(self.tokens), judged), np.isin(judged, self.right)
        return " | ".join([*(f"{100 * share.mean():.1f}" for share in shares), f"{len(listed):,}"])


class Study:
    def __init__(self, data: WordSet) -> None:
        # The gold's Romanian has no diacritics, so all words are compared without them.
        folded = (Text.of(lines, pretokenized=True).folded for lines in (data.a, data.b))
        self.a, self.b = a, b = [text.respelled(map(unaccented, text.words)) for text in folded]
        self.data, self.first_test = data, len(a) - len(data.gold)
        self.numbers = phrase_numbers(a, LONGEST_PHRASE), phrase_numbers(b, LONGEST_PHRASE)
        lines, i, j = np.array(sorted(links_in(data.gold))).T
        gold = Links(a.starts[self.first_test + lines] + i, b.starts[self.first_test + lines] + j, np.ones(len(i)))
        linked = keys(a.tokens[gold.a], b.tokens[gold.b])
        self.words = Gold(linked, linked, self._meeting(1))
        consistent = [self._phrases(spans) for spans in Extractor(a, b, gold, LONGEST_PHRASE).batches()]
        self.phrases = Gold(self._longest_phrases(gold), np.concatenate(consistent), self._meeting(LONGEST_PHRASE))

    def _phrases(self, spans: Spans) -> Ints:
        in_a, in_b = self.numbers
        return keys(in_a[spans.length_a - 1, spans.start_a], in_b[spans.length_b - 1, spans.start_b])

    def _meeting(self, longest: int) -> Ints:
        found = []
        for line in range(self.first_test, len(self.a)):
            a, b = (
                numbers[:longest, text.starts[line] : text.starts[line + 1]]
                for numbers, text in zip(self.numbers, (self.a, self.b), strict=True)
            )
            found.append(keys(a[a >= 0][:, None], b[b >= 0]).ravel())
        return distinct(np.concatenate(found))

    def _longest_phrases(self, gold: Links) -> Ints:
        """The report's gold phrases: the longest consistent pairs with no unlinked word."""
        batches = Extractor(
            self.a, self.b, gold, int(self.a.lengths.max() + self.b.lengths.max()), tight=True
        ).batches()
        linked_a, linked_b = set(gold.a.tolist()), set(gold.b.tolist())
        longest, covered = [], 0
        for a, length_a, b, length_b in sorted(np.hstack(list(batches)).T.tolist(), key=lambda s: (s[0], -s[1])):
            whole = linked_a.issuperset(range(a, a + length_a)) and linked_b.issuperset(range(b, b + length_b))
            if whole and a + length_a > covered:
                longest.append((a, length_a, b, length_b))
                covered = a + length_a
        spans = np.array(longest).T
        fits = np.maximum(spans[1], spans[3]) <= LONGEST_PHRASE
        # No table holds a longer phrase: each gets a key that matches nothing.
        return np.concatenate([self._phrases(Spans(*spans[:, fits])), (1 << 62) + np.flatnonzero(~fits)])

    def aligned(self, rows_a: Ints, rows_b: Ints) -> tuple[str, str]:
        """The figures for words and for phrases, when these lines are taken to be translations."""
        a, b = self.a.take(rows_a), self.b.take(rows_b)
        links = align_words(a, b).links()
        origin_a, origin_b = runs(self.a.starts[rows_a], a.lengths), runs(self.b.starts[rows_b], b.lengths)
        phrases = [
            self._phrases(spans._replace(start_a=origin_a[spans.start_a], start_b=origin_b[spans.start_b]))
            for spans in Extractor(a, b, links, LONGEST_PHRASE).batches()
        ]
        return self.words.row(keys(a.tokens[links.a], b.tokens[links.b])), self.phrases.row(np.concatenate(phrases))

    def mined(self, rows_a: Ints, rows_b: Ints) -> tuple[Ints, Ints]:
        """Both sides are shuffled first, so that their order tells nothing."""
        rows_a, rows_b = np.random.default_rng(1).permutation(rows_a), np.random.default_rng(2).permutation(rows_b)
        texts = [self.data.a[row] for row in rows_a], [self.data.b[row] for row in rows_b]
        found = sentences(*texts, langs=self.data.langs, presplit=True, comparable=True)
        return rows_a[[pair.lines_a[0] for pair in found]], rows_b[[pair.lines_b[0] for pair in found]]

    def unaligned(self) -> Iterator[tuple[str, str, str]]:
        """Experiments 3 and 4, which give the same on all three corpora."""
        lists = {f"cognates, {measure}": cognates(self.a, self.b, measure=measure) for measure in MEASURES}
        training: list[Corpus] = [text.take(np.arange(self.first_test)) for text in (self.a, self.b)]
        links = LinkCounts.of(*training, agreed_links(align_words(*training).posteriors)).counts
        for name, seeds in (("identical words", lists["cognates, exact"]), ("word links", links)):
            lists[f"co-occurrence, seeded by {name}"] = similar_contexts(self.a, self.b, seeds, self.data.langs)
        reported = {"cognates, exact": "18", "co-occurrence, seeded by word links": "35"}
        for name, found in lists.items():
            yield name, self.words.row(keys(row_numbers(found), found.indices)), reported.get(name, "")


def main() -> None:
    study = Study(word_set("wpt-ro-en"))
    lines, words, phrases = np.arange(len(study.a)), [], []
    for name, shift in SHIFTS.items():
        figures = study.aligned(np.roll(lines, shift), lines)
        words.append((f"`words`, {name}", figures[0], REPORTED_WORDS[name]))
        phrases.append((f"`phrases`, {name}", figures[1], REPORTED_PHRASES[name]))
    words += study.unaligned()
    # A third of the pairs keep both sides, a third lose their English and a third their Romanian.
    third = np.random.default_rng(0).permutation(len(lines)) % 3
    for name, rows_a, rows_b in (
        ("weakly comparable", lines, lines),
        ("two thirds of the translations removed", lines[third != 2], lines[third != 1]),
    ):
        found_a, found_b = study.mined(rows_a, rows_b)
        right, present = (found_a == found_b).sum(), len(np.intersect1d(rows_a, rows_b))
        print(f"Mining, {name}: {len(found_a):,} sentence pairs, {right:,} of them right, of {present:,} to be found.")
        for table, tool, figures in zip(
            (words, phrases), ("words", "phrases"), study.aligned(found_a, found_b), strict=True
        ):
            table.append((f"mining, then `{tool}`, {name}", figures, ""))
    for kind, gold, table in (("word links", study.words, words), ("phrases", study.phrases, phrases)):
        print(f"\n{len(gold.tokens):,} gold {kind}, {len(distinct(gold.tokens)):,} of them distinct.\n")
        print("| method | tokens % | types % | precision % | list size | the report: tokens / types % |")
        print("|---|---|---|---|---|---|", *(f"| {' | '.join(row)} |" for row in table), sep="\n")


if __name__ == "__main__":
    main()
