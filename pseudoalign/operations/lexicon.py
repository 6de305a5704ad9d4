"""From a workspace to a bilingual word list."""

from collections.abc import Sequence

from pseudoalign.lexical.rows import Entry
from pseudoalign_types import PseudoalignError

from .bitext import Bitexts


class Lexicons(Bitexts):
    def lexicon(
        self,
        *,
        langs: Sequence[str],
        methods: Sequence[str] = (),
        measure: str = "lcsr",
        keep_accents: bool = False,
        seed: str = "links",
        terms: bool = True,
        top: int = 3,
        min_score: float | None = None,
    ) -> list[Entry]:
        """A scored word list from the first language to the second, with multi-word terms.

        With no `methods`, it combines the word links in `bitext`'s sentence pairs, cognates, co-occurrence and the
        model's term vectors.
        """
        import numpy as np

        from pseudoalign.embedding import Embedder
        from pseudoalign.lexical.from_workspace import shelf_text
        from pseudoalign.lexical.induction import Material, Recipe, induce
        from pseudoalign.lexical.texts import language_pair

        recipe = Recipe(
            methods=methods,
            measure=measure,
            keep_accents=keep_accents,
            seed=seed,
            terms=terms,
            top=top,
            min_score=min_score,
        )
        pair, snapshot = language_pair(langs), self._store.snapshot()
        if pair[0] == pair[1]:
            raise PseudoalignError(f"A lexicon needs two languages, not {pair[0]} twice.")
        shelves = [snapshot.shelf(lang) for lang in pair]
        term_vectors = None
        if recipe.needs_pairs or recipe.uses("vectors"):
            if snapshot.model is None or not all(shelf.aligned for shelf in shelves):
                raise PseudoalignError(f"{pair[0]} and {pair[1]} are not aligned yet. Run `pseudoalign align` first.")
            term_vectors = Embedder(snapshot.model).model.term_vectors
        sentences = self.bitext(lang=pair[0], to=pair[1]).pairs if recipe.needs_pairs else []
        a, b = (shelf_text(shelf, lang, sentences) for shelf, lang in zip(shelves, pair, strict=True))
        rows = np.arange(len(sentences))
        return induce(Material(pair, a, b, (rows, rows), term_vectors), recipe, self._progress)
