"""What a workspace holds, and whether its model is due for a refit."""

import datetime
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from pseudoalign_types import NO_DAY

from .align.recipe import Recipe
from .embedding import Embedder
from .new_words import new_words
from .store.segments import date_range
from .store.shelves import Shelf
from .store.snapshot import Snapshot

REFIT_SHARE = 0.25
"""`info` advises a refit once this share of a language's documents came after the model: a rule of thumb."""


class LanguageInfo(NamedTuple):
    lang: str
    documents: int
    undated: int
    first_date: datetime.date | None
    last_date: datetime.date | None
    aligned: bool
    since_align: int
    """Documents added or replaced since the model was fitted."""


class Info(NamedTuple):
    languages: list[LanguageInfo]
    model: str | None
    """The fingerprint."""
    fit: Mapping[str, Any]
    """What `align` recorded about the model."""
    refit: list[str]
    """The reasons to run `align`. Empty if there are none."""
    published: Mapping[str, str]
    marks: int
    lucene: Path | None
    """The folder to give pyserini. Each change to the documents makes a new one."""
    remembered: list[str]
    """What earlier runs of `align` were given, and the next will use again."""
    moves: int


def info(snapshot: Snapshot) -> Info:
    languages, model = [_describe(shelf, snapshot) for shelf in snapshot.shelves.values()], snapshot.model
    return Info(
        languages,
        model.fingerprint if model else None,
        dict(model.meta) if model else {},
        list(_reasons_to_align(languages, snapshot)),
        dict(snapshot.commit.published),
        len(snapshot.marks),
        snapshot.lucene,
        list(Recipe.of(snapshot).described().values()),
        len(snapshot.moves),
    )


def _describe(shelf: Shelf, snapshot: Snapshot) -> LanguageInfo:
    undated = int(np.count_nonzero(shelf.days == NO_DAY))
    fitted = int(np.searchsorted(shelf.serials, snapshot.commit.fitted_serial))
    return LanguageInfo(shelf.lang, len(shelf), undated, *date_range(shelf.days), shelf.aligned, len(shelf) - fitted)


def _reasons_to_align(languages: list[LanguageInfo], snapshot: Snapshot) -> Iterator[str]:
    if snapshot.model is None:
        if len(languages) > 1:
            yield "there is no model yet"
        return
    for language in languages:
        share = language.since_align / language.documents
        if not language.aligned:
            yield f"{language.lang} is not aligned"
        elif share >= REFIT_SHARE:
            yield f"{share:.0%} of the documents in {language.lang} came after the model"
        elif language.since_align:
            known = Embedder(snapshot.model).model.words[language.lang]
            if words := new_words(snapshot.shelves[language.lang], language.since_align, known):
                yield f"new words have become common in {language.lang} ({', '.join(words[:5])})"
