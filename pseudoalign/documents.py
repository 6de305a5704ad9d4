"""Putting documents into a workspace, and taking them out."""

import logging
from collections.abc import Callable, Collection, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from aligner.parallel import one_blas_thread
from indexer.reading.languages import fold_language
from pseudoalign_types import NO_DAY, Document, Filter, Key, Progress, PseudoalignError

from .embedding import Embedder
from .pairs.adding import add_pairs
from .pairs.outdated import drop_outdated
from .search.filters import Period, parse_bounds, passing_rows
from .store.folder import Store
from .store.ingest import Tally, ingest
from .store.packs import Array
from .store.shelves import Shelf
from .store.snapshot import Snapshot
from .stories.updating import add_to_stories

_log = logging.getLogger(__name__)

_BLOCK = 4096


class Indexed(NamedTuple):
    added: int
    replaced: int
    unchanged: int
    """Already in the workspace, exactly so."""
    repeated: int
    """Exact copies of a document earlier in the same input."""
    empty: int
    """Of those added or replaced, how many hold no word. They are kept, and match nothing."""


def index(
    store: Store, read: Callable[[Collection[str]], Iterable[tuple[Document, str]]], progress: Progress
) -> Indexed:
    """`read` is told the languages that are there already, and gives each document with its place in the input."""
    with store.transaction(create=True) as transaction:
        snapshot = transaction.snapshot
        embed = Embedder(snapshot.verified_model()).embed_if_known if snapshot.model else None
        tally = ingest(transaction, read(snapshot.shelves.keys()), embed, progress)
        drop_outdated(transaction)
        if snapshot.model and tally.written:
            progress("Finding stories and pairs", 0, 1)
            after = transaction.preview()
            with one_blas_thread():
                add_pairs(transaction, after, add_to_stories(transaction, after))
            progress("Finding stories and pairs", 1, 1)
    _report(tally, store.snapshot())
    return Indexed(tally.added, tally.replaced, tally.unchanged, tally.repeated, tally.empty)


def remove(
    store: Store,
    ids: str | Iterable[str | Key] | None,
    *,
    lang: str | None,
    since: Period | None,
    until: Period | None,
    everything: bool,
    purge: bool,
) -> int:
    dated = since is not None or until is not None
    if (ids is not None) + dated + everything not in (1, 0 if purge else 1):
        raise PseudoalignError("Say what to remove in one way: by ids, by --since and --until, or with --all.")
    with store.transaction() as transaction:
        snapshot = transaction.snapshot
        shelves = snapshot.shelves_of(lang)
        if ids is not None:
            rows = _rows_of_ids(shelves, [ids] if isinstance(ids, str | Key) else list(ids))
        elif dated:
            rows = _rows_of_period(shelves, since, until)
        else:
            rows = {shelf.lang: np.arange(len(shelf)) for shelf in shelves if everything}
        if purge:
            transaction.purge()
        for code, some in rows.items():
            transaction.delete(code, some)
        drop_outdated(transaction)
    removed = sum(map(len, rows.values()))
    _log.info("Removed %s.", _documents(removed))
    return removed


def stored_documents(snapshot: Snapshot, lang: str | None = None) -> Iterator[Document]:
    shelves = snapshot.shelves_of(lang)
    return (document for shelf in shelves for rows in shelf.blocks(_BLOCK) for document in shelf.documents(rows))


def export(snapshot: Snapshot, path: Path, lang: str | None, vectors: bool, progress: Progress) -> int:
    from .store.parquet import write_parquet

    if path.suffix.lower() != ".parquet":
        raise PseudoalignError(f"{path}: export writes Parquet, so give a name that ends in .parquet.")
    if not path.parent.is_dir():
        raise PseudoalignError(f"{path}: there is no folder {path.parent}.")
    shelves = snapshot.shelves_of(lang)
    model = snapshot.model.fingerprint if vectors and snapshot.model else None
    write_parquet(path, shelves, model, progress)
    count = sum(map(len, shelves))
    _log.info("Wrote %s to %s, %s vectors.", _documents(count), path, "with" if model else "without")
    if model and (unaligned := [shelf.lang for shelf in shelves if not shelf.aligned]):
        _log.warning("Not aligned, so their vectors are null: %s.", ", ".join(unaligned))
    return count


def export_model(snapshot: Snapshot, path: Path) -> None:
    model = snapshot.verified_model()
    with Store(path).transaction(create=True) as transaction:
        if transaction.snapshot.shelves:
            raise PseudoalignError(f"{path} is a workspace with documents. Name a new folder for the model.")
        transaction.set_model(model.meta, model.arrays, {})
    _log.info("Wrote model %s to %s.", model.fingerprint, path)


def _report(tally: Tally, snapshot: Snapshot) -> None:
    totals = ", ".join(f"{len(shelf):,} {lang}" for lang, shelf in snapshot.shelves.items()) or "no documents"
    _log.info(
        "%s added, %s replaced, %s unchanged. The workspace holds %s.",
        *(f"{count:,}" for count in (tally.added, tally.replaced, tally.unchanged)),
        totals,
    )
    if tally.repeated:
        _log.info("Skipped %s that the input holds more than once.", _counted(tally.repeated, "copy", "copies"))
    if tally.empty:
        _log.warning(
            "%s, with no word to match by; kept all the same. The first: %s.",
            _counted(tally.empty, "document is empty", "documents are empty"),
            tally.first_empty,
        )
    if snapshot.model and (unaligned := [lang for lang in tally.written if not snapshot.shelves[lang].aligned]):
        _log.warning("The model does not know %s: run `pseudoalign align` to search there.", ", ".join(unaligned))


def _rows_of_ids(shelves: list[Shelf], wanted: list[str | Key]) -> dict[str, Array]:
    ids = [str(item[1] if isinstance(item, tuple) else item) for item in wanted]
    langs = np.array([fold_language(item[0]) if isinstance(item, tuple) else "" for item in wanted], str)
    rows = {shelf.lang: np.where(np.isin(langs, ["", shelf.lang]), shelf.find(ids), -1) for shelf in shelves}
    matches = sum((some >= 0 for some in rows.values()), np.zeros(len(ids), int))
    if unknown := [repr(ids[number]) for number in np.flatnonzero(matches == 0)]:
        more = f" and {len(unknown) - 5:,} more" if len(unknown) > 5 else ""
        raise PseudoalignError(f"Nothing was removed, as no document has the id {', '.join(unknown[:5])}{more}.")
    for number in np.flatnonzero(matches > 1):
        where = " and ".join(lang for lang, some in rows.items() if some[number] >= 0)
        raise PseudoalignError(f"Nothing was removed, as the id {ids[number]!r} stands in {where}. Give --lang.")
    return {lang: np.unique(some[some >= 0]) for lang, some in rows.items()}


def _rows_of_period(shelves: list[Shelf], since: Period | None, until: Period | None) -> dict[str, Array]:
    period = Filter((), *parse_bounds(since, until))
    if undated := sum(int((shelf.days == NO_DAY).sum()) for shelf in shelves):
        _log.info("Keeping %s with no date.", _documents(undated))
    return {shelf.lang: np.flatnonzero(passing_rows(shelf, period)) for shelf in shelves}


def _documents(count: int) -> str:
    return _counted(count, "document", "documents")


def _counted(count: int, one: str, many: str) -> str:
    return f"{count:,} {one if count == 1 else many}"
