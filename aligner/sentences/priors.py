"""What is known before any bead is: words that look alike (Church 1993, Melamed 1999), and the user's lexicon."""

from collections.abc import Iterable

import numpy as np
import regex
from scipy.sparse import csr_array

from aligner.arrays import Floats, Ints, row_numbers, with_values
from aligner.spelling import folded_sounds, romanized
from aligner.words.chunks import Tokenize
from aligner.words.corpus import Corpus
from aligner.words.likeness import likeness

from .side import Side, term_of

type ListedPair = tuple[str, str, float]

_NO_VOWELS = str.maketrans("", "", "aeiou")
_HAN = regex.compile(r"\p{Han}")
_MOST_ALIKE = 30
_LONGEST_ENTRY = 6
_LISTED_COUNT = 2


def _keys(word: str) -> list[str]:
    """Words are compared only if they share a key, which keeps the work linear in the vocabulary."""
    if _HAN.match(word):  # Its sound is one short syllable, which looks like many a word by chance.
        return [word]
    plain = romanized(word)
    if not plain.isalpha() or len(plain) < 4:
        return [plain if word.isalnum() else word]
    sound = folded_sounds(plain)
    bones = sound.translate(_NO_VOWELS)
    return [plain, f"<{sound[:4]}", f"={bones[:4]}"]


def cognates(a: Side, b: Side) -> csr_array:
    """Terms of a × terms of b: prior link counts for the numbers, marks, names and other words that look alike."""
    words_a, words_b = list(a.words), list(b.words)
    keys = Corpus.of(map(_keys, words_a + words_b)).counts()
    keys_a, keys_b = keys[: len(words_a)], keys[len(words_a) :]
    telling = np.flatnonzero(np.minimum(keys_a.sum(axis=0), keys_b.sum(axis=0)) <= _MOST_ALIKE)
    pairs = (keys_a[:, telling] @ keys_b[:, telling].T).tocoo()
    alike = likeness(words_a, words_b, pairs.row, pairs.col)
    alike[np.array(words_a, object)[pairs.row] == np.array(words_b, object)[pairs.col]] = 1
    counts = np.maximum(2 * alike - 1, 0)
    rows, columns = np.fromiter(a.words.values(), int)[pairs.row], np.fromiter(b.words.values(), int)[pairs.col]
    return _shared_out(a, b, rows, columns, counts)


def listed(a: Side, b: Side, entries: Iterable[ListedPair], tokenize: Tokenize) -> tuple[csr_array, int]:
    """Prior link counts from a word list with scores on any scale, and how many of its entries stand in the texts."""
    numbers_a, numbers_b = ({term: n for n, term in enumerate(side.stems.words)} for side in (a, b))
    entries = [entry for entry in entries if entry[2] > 0]
    best = {source: score for source, _, score in sorted(entries, key=lambda entry: entry[2])}
    found, used = [], 0
    for source, target, score in entries:
        terms_a = [numbers_a.get(term_of(word), -1) for word in tokenize(source)]
        if 0 < len(terms_a) <= _LONGEST_ENTRY and min(terms_a) >= 0:
            terms_b = [numbers_b.get(term_of(word), -1) for word in tokenize(target)]
            if 0 < len(terms_b) <= _LONGEST_ENTRY and min(terms_b) >= 0:
                count = score / best[source] / (len(terms_a) * len(terms_b))
                found += [(row, column, count) for row in terms_a for column in terms_b]
                used += 1
    rows, columns, counts = np.array(found).reshape(-1, 3).T
    return _shared_out(a, b, rows.astype(np.int64), columns.astype(np.int64), counts) * _LISTED_COUNT, used


def _shared_out(a: Side, b: Side, rows: Ints, columns: Ints, counts: Floats) -> csr_array:
    """The largest count for each pair of terms, scaled down where a term has more than one in all."""
    order = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
    order = order[np.unique((rows * len(b.stems.words) + columns)[order], return_index=True)[1]]
    table = csr_array((counts[order], (rows[order], columns[order])), shape=(len(a.stems.words), len(b.stems.words)))
    crowd = np.maximum(table.sum(axis=1)[row_numbers(table)], table.sum(axis=0)[table.indices])
    return with_values(table, table.data / np.maximum(crowd, 1))
