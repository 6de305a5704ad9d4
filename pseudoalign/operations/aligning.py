"""Fitting the space."""

import logging
from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from aligner.documents.space import Links, pairs_between
from pseudoalign.known_pairs import PairList, listed_pairs, marked, pairs_with_equal_ids, resolve, resolve_given
from pseudoalign_types import PseudoalignError

from .base import Operations

if TYPE_CHECKING:
    from aligner.documents.fitting import Alignment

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


class Aligning(Operations):
    def align(
        self,
        pairs: PairList = (),
        *,
        method: str = "joint",
        pairs_by_id: bool = False,
        bitext: Sequence[str | PathLike[str]] = (),
        encoder: str | None = None,
        **options: Any,
    ) -> Aligned:
        """Fit one space for all languages, embed every document and find the pairs.

        `pairs` are known pairs; with `pairs_by_id`, so are documents with equal ids. `bitext` is a TMX file or two
        Moses files of translations to learn from. `encoder` names a sentence-transformers model to use as one more
        view. `options` are those of the methods manifold, anchors and lsi.
        """
        from aligner.documents.fitting import align_collections
        from aligner.documents.methods import other_method
        from aligner.parallel import one_blas_thread
        from pseudoalign.atlas import atlas_tables
        from pseudoalign.pair_tables import pair_tables
        from pseudoalign.training_data import training_data

        other = other_method(method, options, self._progress)
        if other and (encoder or bitext):
            raise PseudoalignError("--encoder and --bitext work with the default method only.")
        if encoder and Path(encoder).is_dir():
            encoder = str(Path(encoder).resolve())  # The model keeps the name, and may be used from another folder.
        listed = listed_pairs(pairs)
        with self._store.transaction() as transaction, one_blas_thread():
            snapshot = transaction.snapshot
            shelves = snapshot.shelves
            if len(shelves) < 2:
                held = f"only {next(iter(shelves))}" if shelves else "no documents"
                raise PseudoalignError(f"Aligning takes documents in two or more languages. The workspace has {held}.")
            if pairs_by_id:
                if not (equal := pairs_with_equal_ids(snapshot)):
                    raise PseudoalignError("--pairs-by-id found no id that stands in two languages.")
                listed += equal
            unknown = resolve_given(snapshot, listed, "known").unknown
            wrong = marked(snapshot, right=False)
            kept = {(min(pair), max(pair)) for pair in listed + marked(snapshot, right=True)} - set(wrong)
            known, refused = resolve(snapshot, kept).links, resolve(snapshot, wrong).links

            collections, taught = training_data(shelves, known, bitext, encoder, self._progress)
            fit = align_collections(collections, taught, refused=refused, other_method=other, progress=self._progress)
            embedded = {lang: [part[: len(shelves[lang])] for part in each] for lang, each in fit.embedded.items()}
            tables = pair_tables(shelves, known, fit)
            tables |= atlas_tables(collections, {lang: vectors for lang, (vectors, _) in embedded.items()})
            arrays = {**fit.model.arrays, **({"encoder": np.array(encoder)} if encoder else {})}
            meta = {"method": method, "dimensions": fit.model.dimensions, "known pairs": sum(map(len, known.values()))}
            meta |= {"encoder": encoder} if encoder else {}
            blocks = {lang: [(vectors, evidence)] for lang, (vectors, evidence) in embedded.items()}
            fingerprint = transaction.set_model(meta, arrays, blocks, tables)

        routes = _route_reports(fit, known)
        untied = [lang for lang in shelves if not any(route.reliable and lang in route[:2] for route in routes)]
        sizes, given = {lang: len(shelf) for lang, shelf in shelves.items()}, sum(map(len, known.values()))
        aligned = Aligned(fingerprint, method, fit.model.dimensions, sizes, given, len(unknown), routes, untied)
        _report(aligned)
        return aligned


def _route_reports(fit: "Alignment", known: Links) -> list[RouteReport]:
    reports = []
    for route, matches in fit.matches.items():
        a, b = sorted(route)
        held_out = matches.known_ranks if fit.model.method == "joint" else ()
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
            "Found no reliable alignment for %s. If the collections do share stories, give known pairs with --pairs, "
            "or translations with --bitext.",
            ", ".join(aligned.untied),
        )
    _log.info("Model %s: %s, %s dimensions.", aligned.model, aligned.method, aligned.dimensions)
