"""From a text to its vector: a method's space, and the blocks that go with it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import eye_array

from aligner.arrays import Floats, unit_rows
from pseudoalign_types import NO_DAY, TermCounts

from .encoder_view import EncoderView
from .profiles import PLAIN_PROFILE, SIGNED_PROFILE, Embedded, compose, in_blocks
from .space import Collection, Space, part_of
from .terms.counterpart_words import digests
from .terms.signatures import SIGNATURE, Shared, sign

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
    shared: Mapping[str, Shared] | None = None
    """For each language, what its signatures are made of."""
    encoder: EncoderView | None = None

    @property
    def profile_type(self) -> np.dtype[np.void]:
        return PLAIN_PROFILE if self.shared is None else SIGNED_PROFILE

    def documents(self, lang: str, collection: Collection) -> Embedded:
        """With no hubness."""
        return self._embed(lang, collection, self.topic_weight)

    def queries(self, lang: str, collection: Collection) -> Embedded:
        return self._embed(lang, collection, _QUERY_TOPIC_WEIGHT**2 / (self.topic_weight or 1))

    def terms(self, lang: str, terms: Sequence[str]) -> Floats:
        """Unit rows, close for terms that translate each other; zeros for a term of which nothing is known."""
        counts = TermCounts(eye_array(len(terms), dtype=np.int32, format="csr"), terms)
        vectors = self.space.embed(lang, Collection(counts, np.full(len(terms), NO_DAY)))
        return unit_rows(vectors[:, self.topic_dimensions :])

    def _embed(self, lang: str, collection: Collection, topic_weight: float) -> Embedded:
        if len(collection) > _BLOCK:
            return in_blocks(
                lambda rows: self._embed(lang, part_of(collection, rows), topic_weight), len(collection), _BLOCK
            )
        topical, fine = np.hsplit(self.space.embed(lang, collection), [self.topic_dimensions])
        blocks, signatures = [unit_rows(topical) * topic_weight**0.5, unit_rows(fine)], None
        if self.encoder:
            blocks.append(self.encoder.block(lang, collection))
        if self.shared is not None:
            sign(signatures := np.zeros(len(collection), SIGNATURE), self.shared[lang], collection.counts)
        embedded = compose(blocks, signatures, collection.counts.matrix.sum(axis=1))
        embedded.profiles["digest"] = digests(collection.counts)
        return embedded
