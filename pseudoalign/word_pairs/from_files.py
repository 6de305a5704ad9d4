"""`lexicon` for two text files."""

import logging
from collections.abc import Sequence

import numpy as np

from pseudoalign.lines import Lines, check_same_length, language_pair
from pseudoalign_types import Progress, PseudoalignError, no_progress

from .induction import Material, Recipe, induce
from .rows import Entry
from .texts import Text, load_both, looks_parallel

_log = logging.getLogger(__name__)


def lexicon(
    a: Lines,
    b: Lines,
    *,
    langs: Sequence[str],
    pretokenized: bool = False,
    parallel: bool | None = None,
    methods: Sequence[str] = (),
    measure: str = "lcsr",
    keep_accents: bool = False,
    seed: str = "links",
    terms: bool = True,
    top: int = 3,
    min_score: float | None = None,
    progress: Progress = no_progress,
) -> list[Entry]:
    """A scored bilingual word list from two texts, each a path or a list of lines.

    `parallel` says whether they translate each other line by line; by default their line lengths tell. If they do
    not, the sentences that they share are mined first. With no `methods`, all that apply are combined.
    """
    recipe = Recipe(
        methods=methods,
        measure=measure,
        keep_accents=keep_accents,
        seed=seed,
        terms=terms,
        top=top,
        min_score=min_score,
    )
    if "vectors" in methods:
        raise PseudoalignError("the method vectors needs an aligned workspace, not text files")
    pair = language_pair(langs)
    lines_a, name_a, lines_b, name_b = load_both(a, b)
    if parallel:
        check_same_length(lines_a, name_a, lines_b, name_b)
    text_a, text_b = (Text.of(lines, pretokenized=pretokenized) for lines in (lines_a, lines_b))
    if parallel is None:
        parallel = looks_parallel(text_a.folded.lengths, text_b.folded.lengths)
    pairs = np.tile(np.arange(len(lines_a) if parallel else 0), (2, 1))
    if recipe.needs_pairs and not parallel and text_a.folded.words and text_b.folded.words:
        from pseudoalign.sentence_pairs.aligning import sentences
        from pseudoalign.sentence_pairs.splitting import split_sentences

        _log.info("%s and %s are not translations line by line: looking for shared sentences.", name_a, name_b)
        if not pretokenized:
            lines_a, lines_b = map(split_sentences, ("\n".join(lines_a), "\n".join(lines_b)), pair)
            text_a, text_b = (Text.of(lines, pretokenized=False) for lines in (lines_a, lines_b))
        mined = sentences(lines_a, lines_b, langs=pair, presplit=True, comparable=True, progress=progress)
        pairs = np.array([(row.lines_a[0], row.lines_b[0]) for row in mined], np.int64).reshape(-1, 2).T
    return induce(Material(pair, text_a, text_b, (pairs[0], pairs[1]), pretokenized=pretokenized), recipe, progress)
