"""From a text to its vector: a method's space, and the blocks that go with it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import eye_array

from aligner.arrays import Floats, unit_rows
from pseudoalign_types import NO_DAY, TermCounts

from .encoder_view import EncoderView
from .profiles import Embedded, compose, describe, in_blocks, profile_type
from .space import Collection, Space, part_of
from .terms.signatures import Signer

# A few words say little about a topic's style, and much about which document is meant. Tuned on debian-descriptions.
_QUERY_TOPIC_WEIGHT = 0.1
_BLOCK = 8192


@dataclass(frozen=True)
class Embedding:
    """A vector is the space's topic block, the rest of the space, any encoder's block, and any signature's sketch."""

    space: Space
    topic_dimensions: int = 0
    """How many of the space's first dimensions are the topic block."""
    topic_weight: float = 0.0
    signers: Mapping[str, Signer] | None = None
    encoder: EncoderView | None = None

    @property
    def profile_type(self) -> np.dtype[np.void]:
        return profile_type(len(self.space.languages), signed=self.signers is not None)

    def documents(self, lang: str, collection: Collection) -> Embedded:
        """With no hubness."""
        return self._embed(lang, collection, self.topic_weight)

    def queries(self, lang: str, collection: Collection) -> Embedded:
        return self._embed(lang, collection, _QUERY_TOPIC_WEIGHT**2 / (self.topic_weight or 1))

    def terms(self, lang: str, terms: Sequence[str]) -> Floats:
        """Unit rows, close for terms that translate each other; zeros for a term of which nothing is known."""
        each = eye_array(len(terms), dtype=np.int32, format="csr")
        counts = TermCounts(each, terms, each.astype(np.float32))
        vectors = self.space.embed(lang, Collection(counts, np.full(len(terms), NO_DAY)))
        return unit_rows(vectors[:, self.topic_dimensions :])

    def _embed(self, lang: str, collection: Collection, topic_weight: float) -> Embedded:
        if len(collection) > _BLOCK:
            return in_blocks(
                lambda rows: self._embed(lang, part_of(collection, rows), topic_weight), len(collection), _BLOCK
            )
        topical, fine = np.hsplit(self.space.embed(lang, collection), [self.topic_dimensions])
        blocks = [unit_rows(topical) * topic_weight**0.5, unit_rows(fine)]
        if self.encoder:
            blocks.append(self.encoder.block(lang, collection))
        signatures = None if self.signers is None else self.signers[lang].sign(collection.counts)
        return compose(blocks, describe(collection.counts, signatures, len(self.space.languages)))
