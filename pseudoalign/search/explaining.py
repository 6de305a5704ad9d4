"""Why two texts match, for a reader who knows only one of the languages."""

import math
from collections import Counter
from collections.abc import Container, Sequence
from itertools import chain, compress
from typing import NamedTuple

import numpy as np

from aligner.arrays import Floats
from aligner.documents.matching.dates import lag_bins
from aligner.documents.model import Model
from aligner.documents.terms.features import idf
from aligner.translation.matcher import Matcher
from aligner.translation.postings import Dictionary
from indexer.tokens import index_terms
from pseudoalign.store.snapshot import Snapshot
from pseudoalign_types import Document, spelled

from .by_words import FOUND, FUNCTION_WORD
from .sources import EmbeddedSource, find_document
from .wording import LONGEST_WITH_SYNTAX, parse

_SHOWN = 10
_CONSIDERED = 400
_LEAST_SIMILARITY = 0.2
# In a document used for training, every word that stands nowhere else looks like a translation of every other.
_LEAST_DOCUMENTS = 2


class TermPair(NamedTuple):
    term_a: str
    term_b: str
    similarity: float
    """The cosine of their vectors or, for free text, the translation's probability. 1 if they are written alike."""


class Explanation(NamedTuple):
    terms: list[TermPair]
    """The most telling first."""
    lag_days: int | None
    """From the first document's date to the second's."""
    lag_odds: float | None
    """How many times as common that lag is among counterparts as among unrelated documents."""

    def term_summary(self) -> str:
        return ", ".join(a if a == b else f"{a} = {b}" for a, b, _ in self.terms)

    def date_summary(self) -> str:
        if self.lag_days is None or self.lag_odds is None:
            return ""
        days = abs(self.lag_days)
        lag = f"{days:,} day{'s' * (days > 1)} {'later' if self.lag_days > 0 else 'earlier'}" if days else "same day"
        if 2 / 3 < self.lag_odds < 3 / 2:
            return f"{lag}: no evidence either way"
        return f"{lag}: {max(self.lag_odds, 1 / self.lag_odds):.0f} to 1 {'for' if self.lag_odds > 1 else 'against'}"


def explain(model: Model, a: Document, b: Document) -> Explanation:
    (terms_a, weights_a, vectors_a), (terms_b, weights_b, vectors_b) = _terms(model, a), _terms(model, b)
    same = np.array(terms_a, str)[:, None] == np.array(terms_b, str)
    similarity = np.where(same, 1, vectors_a @ vectors_b.T)
    pairs = []
    if similarity.size:
        best = similarity.argmax(axis=1)
        mutual = np.flatnonzero(similarity.argmax(axis=0)[best] == np.arange(len(best)))
        cosines = similarity[mutual, best[mutual]]
        strengths = cosines**2 * np.minimum(weights_a[mutual], weights_b[best[mutual]])
        pairs = [
            TermPair(spelled(terms_a[mutual[at]]), spelled(terms_b[best[mutual[at]]]), float(cosines[at]))
            for at in np.argsort(-strengths, kind="stable")
            if cosines[at] >= _LEAST_SIMILARITY
        ]
    if not (a.date and b.date):
        return Explanation(pairs[:_SHOWN], None, None)
    ratio = model.dates.between(a.lang, b.lang)[lag_bins(np.array(a.day), np.array(b.day))]
    return Explanation(pairs[:_SHOWN], b.day - a.day, math.exp(ratio))


def explain_words(model: Model, query: Document, documents: Sequence[Document]) -> list[Explanation]:
    """For each word of a free text, the term that most likely stands for it in each document. All share a language."""
    words, lang = parse(query.text).words, documents[0].lang
    words = list(compress(words, model.words[query.lang].shares_of(words) <= FUNCTION_WORD)) or words
    slips = map(model.usage[query.lang].correction, words[:LONGEST_WITH_SYNTAX])
    matcher = Matcher(list(dict.fromkeys([*words, *filter(None, slips)])), *model.between(query.lang, lang))
    held = [dict.fromkeys(index_terms(document.content)) for document in documents]
    terms = list(dict.fromkeys(chain(*held)))
    weights = matcher.weights(Dictionary.of(terms, lang)).clear.tocoo()
    order = np.argsort(-weights.data / matcher.background[weights.row], kind="stable")
    order = order[weights.data[order] >= FOUND / 2]
    matches = list(zip(*(column[order].tolist() for column in (weights.row, weights.col, weights.data)), strict=True))

    def explained(own: Container[str]) -> Explanation:
        best: dict[int, TermPair] = {}
        for word, term, weight in matches:
            if terms[term] in own and word not in best:
                best[word] = TermPair(spelled(matcher.words[word]), spelled(terms[term]), weight)
        return Explanation(list(best.values())[:LONGEST_WITH_SYNTAX], None, None)

    return list(map(explained, held))


def explain_stored(snapshot: Snapshot, a: tuple[str, str], b: tuple[str, str]) -> Explanation:
    """Each document is given as language and id."""
    source = EmbeddedSource(snapshot)
    return explain(source.embedder.model, find_document(source, a[1], a[0]), find_document(source, b[1], b[0]))


def _terms(model: Model, document: Document) -> tuple[list[str], Floats, Floats]:
    """The weightiest terms, with their tf-idf weights and vectors."""
    bag = Counter(index_terms(document.content))
    words = model.words[document.lang]
    frequencies = np.rint(words.shares_of(list(bag)) * words.documents)
    weights = (1 + np.log(list(bag.values()))) * idf(frequencies, words.documents, smoothing=1)
    kept = np.argsort(-weights, kind="stable")[:_CONSIDERED]
    terms = np.array(list(bag), object)[kept].tolist()
    return (
        terms,
        weights[kept],
        model.embedding.terms(document.lang, terms) * (frequencies[kept, None] >= _LEAST_DOCUMENTS),
    )
