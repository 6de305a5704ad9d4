"""Translations from texts that only share their subjects: all indirect evidence at once, seeded and iterated.

After Koehn and Knight (2002). Each round's likely entries are the next one's known translations.
"""

from collections.abc import Mapping

import numpy as np
from rapidfuzz.distance import JaroWinkler
from rapidfuzz.process import cpdist
from scipy.sparse import csr_array, vstack
from scipy.special import expit

from aligner.arrays import Floats, Ints, row_numbers, slices
from aligner.neighbours.sparse import nearest_sparse
from aligner.neighbours.top_k import places
from aligner.parallel import one_blas_thread
from aligner.spelling import folded_sounds, romanized, snowball_stems

from .association import pair_counts, values_at
from .company import neighbours, roles, subjects
from .compounds import with_parts
from .contexts import well_attested
from .corpus import Corpus, numbered
from .documents import SharedDocuments
from .likeness import LONGEST_WORD

_ROUNDS = 3
_CANDIDATES = 10
_MOST_CONTEXTS = 2000
_MOST_STEMS = 10_000
_SEED = 0.12
_FEWEST_SEEDS = 50
# By logistic regression on MUSE's English-German training words, in wiki-concepts.
_BIAS = -3.2
_WEIGHTS = {
    "spelling": 4.3, "spelling_behind_b": -1.4, "lengths": -1.75, "frequencies": -0.22, "count": 0.13,
    "documents": 1.0, "stem_documents": 3.4, "stem_documents_behind_a": -1.2, "stem_documents_behind_b": -2.2,
    "spelling_and_documents": -6.1, "subject_behind_a": -4.7, "subject_behind_b": -7.6, "role": 1.6, "endings": 0.47,
    "links": 1.8, "cooccurrence": 1.7, "vectors": 1.05,
}  # fmt: skip

type Evidence = dict[str, Floats]


class _Language:
    def __init__(self, text: Corpus, lang: str) -> None:
        stems = snowball_stems(text.words, lang)
        parts, self.stem = with_parts(text), numbered(stems)
        self.text, self.stems = text, Corpus(self.stem[parts.tokens], parts.starts, list(dict.fromkeys(stems)))
        self.words = np.flatnonzero(well_attested(text))
        """The words that stand often enough to be judged. Rows and columns below are places in this list."""
        self.counts = text.frequencies[self.words]
        kept = np.unique(self.stem[self.words])
        self.kept = kept[np.argsort(-self.stems.frequencies[kept], kind="stable")[:_MOST_STEMS]]
        self.place = np.full(len(self.stems.words), len(self.kept))
        self.place[self.kept] = np.arange(len(self.kept))
        self.forms = pair_counts(np.arange(len(self.words)), self.stem[self.words], (len(self.words), len(self.place)))
        written = [text.words[word] for word in self.words.tolist()]
        self.sounds = np.array([folded_sounds(romanized(word[:LONGEST_WORD])) for word in written], object)
        self.lengths = np.array([len(sound) + 1 for sound in self.sounds])
        self.endings = numbered(word[-2:] for word in written)
        self.neighbours = neighbours(text, self.words)


def comparable_scores(
    a: Corpus, b: Corpus, langs: tuple[str, str], groups: tuple[Ints, Ints], clues: Mapping[str, csr_array]
) -> csr_array:
    """Words of A × words of B: probabilities for the well-attested ones. `clues` are the other methods' best."""
    first, second, shape = _Language(a, langs[0]), _Language(b, langs[1]), (len(a.words), len(b.words))
    if not len(first.words) or not len(second.words):
        return csr_array(shape, dtype=np.float32)
    own = {name: clue[first.words][:, second.words] for name, clue in clues.items()}
    documents = SharedDocuments(a, b, groups), SharedDocuments(first.stems, second.stems, groups)
    given = sum(own.values(), first.forms @ documents[1].best(_CANDIDATES) @ second.forms.T).tocsr()
    rows, columns, scores = row_numbers(given), given.indices, np.zeros(given.nnz)
    for number in range(_ROUNDS + 1):
        seeds = np.flatnonzero((scores > _SEED) & (places(rows, scores) == 0))
        if number and len(seeds) < _FEWEST_SEEDS:
            break
        company = _Company(first, second, rows[seeds], columns[seeds]) if number else None
        candidates = (given + company.nearest()).tocsr() if company else given
        rows, columns = row_numbers(candidates), candidates.indices
        evidence = _direct(first, second, documents, rows, columns)
        evidence |= {name: np.sqrt(values_at(own[name], rows, columns)) for name in own.keys() & _WEIGHTS.keys()}
        scores = _probabilities(evidence | (company.evidence(rows, columns) if company else {}), rows, columns)
    best = places(rows, scores) < _CANDIDATES
    return pair_counts(first.words[rows[best]], second.words[columns[best]], shape, scores[best].astype(np.float32))


def _probabilities(evidence: Evidence, rows: Ints, columns: Ints) -> Floats:
    # Without the evidence of company, a candidate lacks the test that most wrong ones fail.
    odds = np.full(len(rows), _BIAS - ("role" not in evidence))
    probabilities: Floats = expit(sum((_WEIGHTS[name] * values for name, values in evidence.items()), odds))
    return probabilities


def _direct(
    a: _Language, b: _Language, documents: tuple[SharedDocuments, SharedDocuments], rows: Ints, columns: Ints
) -> Evidence:
    """The evidence that needs no known translation."""
    alike = cpdist(a.sounds[rows], b.sounds[columns], scorer=JaroWinkler.normalized_similarity)
    spelling, words_a, words_b = np.maximum(alike - 0.7, 0) * 3, a.words[rows], b.words[columns]
    together = documents[1].at(a.stem[words_a], b.stem[words_b])
    return {
        "spelling": spelling,
        "spelling_behind_b": _behind(columns, spelling),
        "lengths": np.abs(np.log(a.lengths[rows] / b.lengths[columns])),
        "frequencies": np.abs(np.log(a.counts[rows] / b.counts[columns] * len(b.text.tokens) / len(a.text.tokens))),
        "count": np.log(np.minimum(a.counts[rows] / 10, 10)),
        "documents": documents[0].at(words_a, words_b),
        "stem_documents": np.sqrt(together),
        "stem_documents_behind_a": _behind(rows, together),
        "stem_documents_behind_b": _behind(columns, together),
        "spelling_and_documents": spelling * np.sqrt(together),
    }


class _Company:
    """The evidence that rests on the known translations."""

    def __init__(self, a: _Language, b: _Language, known_a: Ints, known_b: Ints) -> None:
        self._a, self._b = a, b
        pairs = np.unique(np.column_stack([a.stem[a.words[known_a]], b.stem[b.words[known_b]]]), axis=0)
        targets, context = np.unique(pairs[:, 1], return_inverse=True)
        common = np.argsort(-b.stems.frequencies[targets], kind="stable")[:_MOST_CONTEXTS]
        of_a = pair_counts(pairs[:, 0], context, (len(a.place), len(targets)))[:, common]
        of_b = pair_counts(targets[common], np.arange(len(common)), (len(b.place), len(common)))
        self._subjects = [subjects(side.stems, side.kept, of) for side, of in ((a, of_a), (b, of_b))]
        with one_blas_thread():
            self._roles = roles(a.neighbours, b.neighbours, known_a, known_b)
        self._endings = pair_counts(a.endings[known_a], b.endings[known_b], (len(a.words), len(b.words)))

    def nearest(self) -> csr_array:
        a, b = self._a, self._b
        found = nearest_sparse(self._subjects[0], self._subjects[1].T.tocsr(), _CANDIDATES)
        near = pair_counts(a.kept[row_numbers(found)], b.kept[found.indices], (len(a.place), len(b.place)))
        return a.forms @ near @ b.forms.T

    def evidence(self, rows: Ints, columns: Ints) -> Evidence:
        a, b, endings = self._a, self._b, self._endings
        stems = a.place[a.stem[a.words[rows]]], b.place[b.stem[b.words[columns]]]
        # The last row, of zeros, serves the stems that are too rare to have their own.
        of_a, of_b = (
            vstack([side, csr_array((1, side.shape[1]), dtype=np.float32)]).toarray() for side in self._subjects
        )
        subject = _cosines(of_a, of_b, *stems)
        ends = a.endings[rows], b.endings[columns]
        expected = endings.sum(axis=1)[ends[0]] * endings.sum(axis=0)[ends[1]] / endings.sum()
        return {
            "subject_behind_a": _behind(rows, subject),
            "subject_behind_b": _behind(columns, subject),
            "role": _cosines(*self._roles, rows, columns),
            "endings": np.log((values_at(endings, *ends) + 2) / (expected + 2)),
        }


def _cosines(a: Floats, b: Floats, rows: Ints, columns: Ints) -> Floats:
    cells, copies = np.unique(rows.astype(np.int64) * len(b) + columns, return_inverse=True)
    rows, columns = np.divmod(cells, len(b))
    parts = [np.einsum("ij,ij->i", a[rows[part]], b[columns[part]]) for part in slices(len(rows), 256)]
    cosines: Floats = np.concatenate([np.zeros(0), *parts])[copies]
    return cosines


def _behind(words: Ints, values: Floats) -> Floats:
    """How far each value is behind the best of its word."""
    best = np.zeros(words.max(initial=0) + 1)
    np.maximum.at(best, words, values)
    behind: Floats = best[words] - values
    return behind
