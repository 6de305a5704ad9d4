"""`lexicon` for two texts, two folders or a translation memory."""

import logging
import os
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from aligner.sentences.mixed import align_or_mine
from aligner.sentences.scorer import BeadScorer
from aligner.words.corpus import runs
from indexer.reading.kinds import MARKDOWN, MARKED_UP, MEMORIES, TABLES, kind_of
from pseudoalign.lines import Lines, check_same_length, language_pair
from pseudoalign.sentence_pairs.aligning import LIKELY, sentence_pairs, sentences
from pseudoalign.sentence_pairs.repairing import repaired
from pseudoalign.sentence_pairs.splitting import split_sentences
from pseudoalign.sentence_pairs.texts import TextPair, read_sides, read_text_pairs
from pseudoalign.sentence_pairs.translations import read_translated_pairs
from pseudoalign_types import Progress, PseudoalignError, no_progress

from .induction import Recipe, induce
from .material import Material, Passage, gather
from .rows import Entry
from .texts import load_both, looks_parallel

_log = logging.getLogger(__name__)


def lexicon(
    a: Lines,
    b: Lines | None = None,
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
    """A scored bilingual word list from two texts or folders, or from one TMX, XLIFF or PO file or corrected sheet.

    A text is a path or a list of lines. `parallel` says whether two plain texts translate each other line by line; by
    default their line lengths tell. If they do not, the sentences that they share are mined first. With no `methods`,
    all that apply are combined.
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
    if b is None:
        material = _of_memory(a, pair, pretokenized)
    elif any(isinstance(each, str | os.PathLike) and _is_documents(Path(each)) for each in (a, b)):
        if parallel is not None or pretokenized:
            raise PseudoalignError("--pretokenized, --parallel and --comparable are for files of plain lines")
        material = _of_documents(read_text_pairs(a, b, pair, presplit=False), pair, progress)
    else:
        material = _of_lines(a, b, pair, recipe, pretokenized, parallel, progress)
    return induce(material, recipe, progress)


def _is_documents(path: Path) -> bool:
    return path.is_dir() or kind_of(path) in (*MARKDOWN, *MARKED_UP)


def _of_memory(path: Lines, langs: tuple[str, str], pretokenized: bool) -> Material:
    if not isinstance(path, str | os.PathLike) or kind_of(path) not in (*MEMORIES, *TABLES):
        raise PseudoalignError("give two texts, or one file that holds both languages: TMX, XLIFF, PO or a sheet")
    pairs = [(Passage(a), Passage(b)) for a, b in read_translated_pairs(path, langs)]
    return gather(langs, pairs, pretokenized=pretokenized)


def _of_documents(texts: Sequence[TextPair], langs: tuple[str, str], progress: Progress) -> Material:
    texts = repaired(texts, progress)
    sides = read_sides(texts)
    found = align_or_mine(BeadScorer(*sides), progress=progress).found.above(LIKELY)
    rows = list(sentence_pairs(texts, sides, found))
    pairs = [(Passage(row.text_a, number), Passage(row.text_b, number)) for number, row in rows]
    rest = []
    for side, spans in zip(sides, (found.beads[:, :2], found.beads[:, 2:]), strict=True):
        free = np.setdiff1d(np.arange(len(side)), runs(spans[:, 0], spans[:, 1] - spans[:, 0]))
        rest.append(list(map(Passage, (side.sentences[n] for n in free.tolist()), side.document_of(free).tolist())))
    return gather(langs, pairs, (rest[0], rest[1]))


def _of_lines(
    a: Lines,
    b: Lines,
    langs: tuple[str, str],
    recipe: Recipe,
    pretokenized: bool,
    parallel: bool | None,
    progress: Progress,
) -> Material:
    lines_a, name_a, lines_b, name_b = load_both(a, b)
    if parallel:
        check_same_length(lines_a, name_a, lines_b, name_b)
    if parallel is None:
        parallel = looks_parallel(*(np.array([len(line.strip()) for line in lines]) for lines in (lines_a, lines_b)))
    rows = [(number, number) for number in range(len(lines_a) if parallel else 0)]
    if recipe.needs_pairs and not parallel and any(map(str.strip, lines_a)) and any(map(str.strip, lines_b)):
        _log.info("%s and %s are not translations line by line: looking for shared sentences.", name_a, name_b)
        if not pretokenized:
            lines_a, lines_b = map(split_sentences, ("\n".join(lines_a), "\n".join(lines_b)), langs)
        mined = sentences(lines_a, lines_b, langs=langs, presplit=True, comparable=True, progress=progress)
        rows = [(row.lines_a[0], row.lines_b[0]) for row in mined]
    rest_a, rest_b = (
        [Passage(line) for number, line in enumerate(lines) if number not in taken]
        for lines, taken in ((lines_a, {i for i, _ in rows}), (lines_b, {j for _, j in rows}))
    )
    pairs = [(Passage(lines_a[i]), Passage(lines_b[j])) for i, j in rows]
    return gather(langs, pairs, (rest_a, rest_b), pretokenized=pretokenized)
