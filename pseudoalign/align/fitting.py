"""Fitting a model to a workspace, saving it, and reporting on it."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from aligner.documents.fitting import Fit, fit
from aligner.documents.methods import METHODS, checked_options
from aligner.documents.profiles import Embedded
from aligner.documents.space import Collection, Pairings, Training, pairs_between
from aligner.parallel import one_blas_thread
from aligner.saving import as_arrays
from indexer.reading.text import current_encoding
from pseudoalign.pairs.known import PairList, listed_pairs, pairs_with_equal_ids, resolve_given, with_marks
from pseudoalign.pairs.saved import save_found, save_given
from pseudoalign.store.folder import Store
from pseudoalign.store.transaction import Transaction
from pseudoalign.stories.key_words import save_key_words
from pseudoalign.stories.updating import fit_stories
from pseudoalign.topic_map import earlier_places, fit_topic_map
from pseudoalign_types import Progress, PseudoalignError, no_progress

from .recipe import Recipe, as_files, copied_files
from .training_data import read_bitext, training_data
from .translating import learn_translations, read_glossaries

_log = logging.getLogger(__name__)


class RouteReport(NamedTuple):
    """Two languages that were matched with each other."""

    lang_a: str
    lang_b: str
    given: int
    found: int
    """Confident pairs beyond those given."""
    held_out_p1: float | None
    """The share of the known pairs that come first when the space has not learnt from them."""
    reliable: bool


class Aligned(NamedTuple):
    model: str
    """The fingerprint."""
    method: str
    dimensions: int
    documents: dict[str, int]
    pairs_given: int
    pairs_unknown: int
    """Left out, since they name a document that is not in the workspace."""
    routes: list[RouteReport]
    untied: list[str]
    """Languages with no reliable alignment to any other. Only the terms that they share can match."""
    remembered: list[str]
    """What was used again from an earlier run."""


def align(
    store: Store,
    pairs: PairList | None = None,
    *,
    method: str | None = None,
    options: Mapping[str, object] | None = None,
    pairs_by_id: bool | None = None,
    bitext: Sequence[str | PathLike[str]] | None = None,
    lexicon: Sequence[str | PathLike[str]] | None = None,
    encoder: str | None = None,
    forget: Iterable[str] = (),
    progress: Progress = no_progress,
) -> Aligned:
    """What is None stays as the last run had it."""
    if encoder and Path(encoder).is_dir():
        encoder = str(Path(encoder).resolve())  # The model keeps the name, and may be used from another folder.
    asked: dict[str, Any] = {
        "pairs": None if pairs is None else listed_pairs(pairs),
        "pairs_by_id": pairs_by_id,
        "bitext": None if bitext is None else copied_files(bitext),
        "bitext_encoding": current_encoding() if bitext else None,
        "lexicon": None if lexicon is None else copied_files(lexicon),
        "lexicon_encoding": current_encoding() if lexicon else None,
        "method": method,
        "encoder": encoder,
    }
    asked = {name: value for name, value in asked.items() if value is not None}
    with store.transaction() as transaction, one_blas_thread():
        snapshot = transaction.snapshot.verified()
        earlier = Recipe.of(snapshot).without([*forget, *(["method"] if method else [])])
        recipe = replace(earlier, **asked, options={**earlier.options, **(options or {})})
        checked_options(recipe.method, recipe.options)
        takes_more = METHODS[recipe.method].takes_more_text
        if (encoder or bitext) and not takes_more:
            raise PseudoalignError(f"--encoder and --bitext work with the default method only, not {recipe.method}.")
        used = recipe if takes_more else recipe.without(["bitext", "encoder"])
        remembered = _remembered(earlier, used, asked.keys())
        shelves = snapshot.shelves
        if len(shelves) < 2:
            held = f"only {next(iter(shelves))}" if shelves else "no documents"
            raise PseudoalignError(f"Aligning takes documents in two or more languages. The workspace has {held}.")
        equal = pairs_with_equal_ids(snapshot) if used.pairs_by_id else []
        if pairs_by_id and not equal:
            raise PseudoalignError("--pairs-by-id found no id that stands in two languages.")
        listed = [*used.pairs, *equal]
        links, unknown = resolve_given(snapshot, listed, "known", strict=pairs is not None)
        save_given(transaction, links)
        known, refused = with_marks(snapshot, links)
        with as_files(bitext, used.bitext, used.bitext_encoding) as files:
            segments = read_bitext(files, list(shelves))
        collections, taught = training_data(shelves, known, segments, used.encoder or None, progress)
        with as_files(lexicon, used.lexicon, used.lexicon_encoding) as files:
            glossary = read_glossaries(files, collections)
        snapshot.release()
        fitted = fit(Training(collections, taught, refused, used.encoder or None), used.method, used.options, progress)
        tables = learn_translations(shelves, collections, fitted, known, segments, glossary, progress)
        snapshot.release()
        fitted = replace(fitted, model=replace(fitted.model, tables=tables))
        fingerprint = _save(transaction, fitted, collections, known)
        save_key_words(transaction, fitted.model, collections)
        del collections
        progress("Finding stories", 0, 1)
        fit_stories(transaction, fitted, known)
        progress("Finding stories", 1, 1)
        recipe.save(transaction)

    routes = _route_reports(fitted, known)
    untied = [lang for lang in shelves if not any(route.reliable and lang in route[:2] for route in routes)]
    sizes, given = {lang: len(shelf) for lang, shelf in shelves.items()}, sum(map(len, known.values()))
    aligned = Aligned(
        fingerprint, used.method, fitted.model.dimensions, sizes, given, len(unknown), routes, untied, remembered
    )
    _report(aligned)
    return aligned


def _remembered(earlier: Recipe, used: Recipe, asked: Iterable[str]) -> list[str]:
    """Told before the work begins, since it may be the cause of an error."""
    parts = {name: text for name, text in earlier.described().items() if name not in asked}
    again = [text for name, text in parts.items() if name in used.described()]
    if again:
        _log.info("Remembered from an earlier `align`: %s. --forget clears them.", ", ".join(again))
    if idle := [text for text in parts.values() if text not in again]:
        _log.info("Kept for the default method, and not used by %s: %s.", used.method, ", ".join(idle))
    return again


def _save(transaction: Transaction, fitted: Fit, collections: Mapping[str, Collection], known: Pairings) -> str:
    model, shelves = fitted.model, transaction.snapshot.shelves
    # The rows of any bitext follow those of the documents.
    embedded = {
        lang: Embedded(*(part[: len(shelves[lang])] for part in each)) for lang, each in fitted.embedded.items()
    }
    save_found(transaction, fitted.matches)
    meta = {"method": model.method, "dimensions": model.dimensions, "known pairs": sum(map(len, known.values()))}
    fingerprint = transaction.set_model(
        meta | ({"encoder": model.encoder} if model.encoder else {}), as_arrays(model), embedded
    )
    before = transaction.snapshot
    if (fingerprint, before.commit.next_serial) != (before.commit.model, before.commit.fitted_serial):
        vectors = {lang: each.vectors for lang, each in embedded.items()}
        transaction.set_table("topics", as_arrays(fit_topic_map(collections, vectors, earlier_places(before))))
    return fingerprint


def _route_reports(fitted: Fit, known: Pairings) -> list[RouteReport]:
    reports = []
    for route, matches in fitted.matches.items():
        a, b = sorted(route)
        held_out = matches.known_ranks if fitted.held_out else ()
        p1 = float(np.mean(np.equal(held_out, 1))) if len(held_out) else None
        found = len(matches.confident()) if matches.reliable else 0
        reports.append(RouteReport(a, b, len(pairs_between(known, a, b)), found, p1, matches.reliable))
    return sorted(reports)


def _report(aligned: Aligned) -> None:
    sizes = ", ".join(f"{count:,} {lang}" for lang, count in aligned.documents.items())
    _log.info(
        "Aligned %s documents (%s), with %s known pairs.",
        f"{sum(aligned.documents.values()):,}",
        sizes,
        f"{aligned.pairs_given:,}",
    )
    for route in aligned.routes:
        line = f"  {route.lang_a}-{route.lang_b}: {route.given:,} pairs given, {route.found:,} more found"
        if route.held_out_p1 is not None:
            line += f"; held out, {route.held_out_p1:.0%} of the known pairs come first"
        _log.info("%s", line if route.reliable else f"{line}; not reliable")
    if aligned.untied:
        _log.warning(
            "Found no reliable alignment for %s. If the collections do have subjects in common, give known pairs "
            "with --pairs, or translations with --bitext.",
            ", ".join(aligned.untied),
        )
    _log.info("Model %s: %s, %s dimensions.", aligned.model, aligned.method, aligned.dimensions)
