"""From a workspace's pairs of documents to pairs of sentences."""

import logging
from collections.abc import Iterable
from itertools import groupby
from typing import TYPE_CHECKING

from pseudoalign.segments.rows import Bitext
from pseudoalign_types import PseudoalignError

from .pairing import Pairing

if TYPE_CHECKING:
    from pseudoalign.segments.aligning import LexiconSource

_log = logging.getLogger(__name__)


class Bitexts(Pairing):
    def bitext(
        self,
        *,
        lang: str | None = None,
        to: str | Iterable[str] = (),
        min_confidence: float | None = None,
        min_score: float = 0.5,
        lexicon: "LexiconSource | None" = None,
        encoder: str | None = None,
    ) -> Bitext:
        """The sentence pairs in the documents that `pairs` finds, without duplicates and untranslated copies.

        Translations are aligned in order; documents that only tell the same story are mined. `min_confidence` is the
        least probability of a document pair, and `min_score` that of a sentence pair.
        """
        from pseudoalign.segments.aligning import checked_score, read_entries
        from pseudoalign.segments.collecting import collect

        least, entries, result = checked_score(min_score), read_entries(lexicon), Bitext([], [], [])
        snapshot = self._store.snapshot()
        pairs = self.pairs(lang=lang, to=to, min_confidence=min_confidence)
        if not pairs:
            _log.warning("The workspace has no confident pair of documents in these languages.")
        for langs, group in groupby(pairs, lambda pair: (pair.lang_a, pair.lang_b)):
            sides = []
            for own, ids in zip(langs, zip(*((pair.id_a, pair.id_b) for pair in group), strict=True), strict=True):
                rows = snapshot.shelf(own).find(ids)
                if (rows < 0).any():
                    raise PseudoalignError("The workspace changed while its pairs were read. Run `bitext` again.")
                sides.append(snapshot.shelf(own).documents(rows))
            part = collect(list(zip(sides[0], sides[1], strict=True)), least, entries, encoder, self._progress)
            result = Bitext(result.pairs + part.pairs, result.documents + part.documents, result.counts + part.counts)
        return result
