"""A saved model: any method's space, with what every method shares for embedding and ranking."""

import importlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.sparse import eye_array

from aligner.arrays import Floats, Ints, unit_rows
from pseudoalign_types import NO_DAY, TermCounts

from .counterpart_words import digests, reorder
from .encoder_view import encoder_block
from .lags import NO_PRIOR, lag_bins, reversed_prior
from .nearest import nearest
from .scoring import DATE_WEIGHT, EVIDENCE, Embedded, Evidence, compose, content_scores, in_blocks
from .shared_terms import SIGNATURE, sign
from .space import Arrays, Collection, Space, part_of

SPACES = {
    "joint": (".joint_space", "JointSpace"),
    "manifold": (".manifold_space", "ManifoldSpace"),
    "anchors": (".anchors", "AnchorSpace"),
    "lsi": (".lsi", "LsiSpace"),
}
"""Where each method's `Space` is. Only the one in use is imported, which keeps a cold search quick."""

_HUB_NEIGHBOURS = 2
_HUB_WEIGHT = 0.6
# A few words say little about a topic's style, and much about which document is meant.
_QUERY_TOPIC_WEIGHT = 0.1
_BLOCK = 8192


@dataclass(frozen=True)
class Model:
    """A vector is the space's topical block, the rest of the space, an encoder's block if any, and the sketch."""

    arrays: Arrays
    evidence_dtype = EVIDENCE

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        return cls(arrays)

    @cached_property
    def method(self) -> str:
        return str(self.arrays["method"].item())

    @cached_property
    def space(self) -> Space:
        module, name = SPACES[self.method]
        space: Space = getattr(importlib.import_module(module, __package__), name).from_arrays(self.arrays)
        return space

    @property
    def languages(self) -> tuple[str, ...]:
        return self.space.languages

    @property
    def dimensions(self) -> int:
        return int(self.arrays[f"landmarks.{self.languages[0]}"].shape[1])

    @property
    def encoder(self) -> str | None:
        return str(self.arrays["encoder"].item()) if "encoder" in self.arrays else None

    @property
    def topic_dimensions(self) -> int:
        return int(self.arrays["topic_dimensions"].item()) if "topic_dimensions" in self.arrays else 0

    @property
    def topic_weight(self) -> float:
        return float(self.arrays["topic_weight"].item()) if self.topic_dimensions else 0.0

    def embed(self, lang: str, collection: Collection) -> Embedded:
        """Each document's vector and evidence, which depend on that document alone."""
        embedded = self.embed_plainly(lang, collection, self.topic_weight)
        self.set_hubness(lang, embedded)
        return embedded

    def embed_queries(self, lang: str, collection: Collection) -> Embedded:
        return self.embed_plainly(lang, collection, _QUERY_TOPIC_WEIGHT**2 / (self.topic_weight or 1))

    def embed_plainly(self, lang: str, collection: Collection, topic_weight: float) -> Embedded:
        """With no hubness."""
        if len(collection) > _BLOCK:
            return in_blocks(
                lambda rows: self.embed_plainly(lang, part_of(collection, rows), topic_weight), len(collection), _BLOCK
            )
        topical, fine = np.hsplit(self.space.embed(lang, collection), [self.topic_dimensions])
        blocks = [unit_rows(topical) * topic_weight**0.5, unit_rows(fine), encoder_block(self.arrays, lang, collection)]
        signatures = np.zeros(len(collection), SIGNATURE)
        sign(signatures, self.arrays, lang, collection.counts)
        embedded = compose(blocks, signatures, collection.counts.matrix.sum(axis=1))
        embedded.evidence["digest"] = digests(collection.counts)
        return embedded

    def set_hubness(self, lang: str, embedded: Embedded) -> None:
        """Hubness is how close a document is to its nearest landmarks in other languages, as in CSLS."""
        # Without the topical block: that a topic is common is no reason to rank its documents lower.
        landmarks = self.arrays[f"landmarks.{lang}"][:, self.topic_dimensions :].astype(np.float32)
        closest = nearest(embedded.vectors[:, self.topic_dimensions :], landmarks, _HUB_NEIGHBOURS).scores
        embedded.evidence["hubness"] = closest.sum(axis=1) * embedded.evidence["length"] / _HUB_NEIGHBOURS

    def term_vectors(self, lang: str, terms: Sequence[str]) -> Floats:
        """Unit rows, close for terms that translate each other; zeros for a term of which nothing is known."""
        counts = TermCounts(eye_array(len(terms), dtype=np.int32, format="csr"), terms)
        return unit_rows(
            self.space.embed(lang, Collection(counts, np.full(len(terms), NO_DAY)))[:, self.topic_dimensions :]
        )

    def document_count(self, lang: str) -> int:
        """When the model was fitted."""
        return int(self.arrays[f"words.{lang}.documents"].item())

    def lag_prior(self, a: str, b: str) -> Floats:
        prior = self.arrays.get(f"lags.{min(a, b)}.{max(a, b)}", NO_PRIOR)
        return prior if a < b else reversed_prior(prior)

    def query_scores(
        self, langs: tuple[str, str], queries: tuple[Evidence, TermCounts], candidates: Evidence, cosines: Floats
    ) -> Floats:
        """Scores of free texts against their candidates, a row for each."""
        scores = content_scores(queries[0], candidates, cosines)
        reorder(self.arrays, langs, queries[1], candidates["digest"], scores)
        return scores

    def document_scores(
        self, langs: tuple[str, str], own: tuple[Evidence, Ints], candidates: tuple[Evidence, Ints], cosines: Floats
    ) -> Floats:
        """Scores of documents against their candidates, each given as evidence and days."""
        dates = (
            DATE_WEIGHT
            * self.arrays.get("date_scale", 1)
            * self.lag_prior(*langs)[lag_bins(own[1][:, None], candidates[1])]
        )
        hubness = _HUB_WEIGHT * (candidates[0]["hubness"] - self.arrays[f"usual_hubness.{langs[1]}"])
        scores: Floats = (content_scores(own[0], candidates[0], cosines) + dates - hubness) / (1 + self.topic_weight)
        return scores
