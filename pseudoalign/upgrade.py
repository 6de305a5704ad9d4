"""From a workspace of format 1 to the present format.

What the user gave is read from the old files. The rest is made again by the ordinary `index` and `align`, so no other
code knows an old tokeniser or an old model.
"""

import json
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import orjson

from aligner.arrays import sample_rows, slices
from aligner.documents.joint.imitation import imitation
from aligner.documents.space import Collection
from aligner.saving import as_arrays
from pseudoalign_types import Document, Key, Progress, PseudoalignError

from .align.fitting import align
from .align.recipe import Recipe
from .store.folder import Store
from .store.ingest import ingest
from .store.packs import Array, Arrays, Contents, unpack_strings
from .store.review import KeyPair, Review, Verdict
from .store.segments import date_of
from .store.snapshot import Snapshot

_log = logging.getLogger(__name__)

_BLOCK = 4096
_IMITATED = 4096
"""How many documents of each language teach the stand-in for a published model."""


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    """Format 1 has no checksums, so damage shows only as data that makes no sense."""
    try:
        yield
    except (ValueError, LookupError, OverflowError) as error:
        raise PseudoalignError(f"{path} is damaged or cut short. Restore the workspace from a copy.") from error


def _open_pack(path: Path) -> Arrays:
    with _reading(path):
        return Contents(path).arrays


class _OldSegment:
    def __init__(self, data: Path, lang: str, files: dict[str, str | None]) -> None:
        packs = {kind: _open_pack(data / name) for kind, name in files.items() if name}
        self._path = data / str(files["documents"])
        self.lang, self.arrays = lang, packs["documents"]
        self.vectors = packs["embedded"]["vectors"] if "embedded" in packs else None
        deleted = packs["deleted"]["places"] if "deleted" in packs else np.zeros(0, int)
        self.live = np.delete(np.arange(len(self.arrays["serials"])), deleted)

    def documents(self) -> Iterator[Document]:
        with _reading(self._path):
            yield from self._documents()

    def _documents(self) -> Iterator[Document]:
        for block in slices(len(self.live), _BLOCK):
            places = self.live[block]
            columns = [unpack_strings(self.arrays, name, places) for name in ("ids", "titles", "texts", "fields")]
            for id, title, text, fields, day in zip(*columns, self.arrays["days"][places].tolist(), strict=True):
                yield Document(self.lang, id, text, title or None, date_of(day), orjson.loads(fields or "{}"))

    def keys(self) -> dict[int, Key]:
        """By serial."""
        keys = (Key(self.lang, id) for id in unpack_strings(self.arrays, "ids", self.live))
        return dict(zip(self.arrays["serials"][self.live].tolist(), keys, strict=True))


def rebuild(data: Path, commit: dict[str, Any], store: Store, progress: Progress) -> None:
    try:
        segments = [_OldSegment(data, lang, files) for lang, each in commit["segments"].items() for files in each]
        tables = _open_pack(data / commit["tables"]) if commit["tables"] else {}
        model = _open_pack(data / commit["models"][commit["model"]]["file"]) if commit["model"] else None
    except FileNotFoundError as error:
        raise PseudoalignError(f"{error.filename} is missing. Restore the workspace from a copy.") from None
    if model and not commit["next_serial"]:
        raise PseudoalignError(
            "This is a model that an earlier version exported, with no documents to fit it again from. Open the "
            "workspace that it came from with this version, and run `pseudoalign export WS DIR --model` again."
        )
    with store.transaction(create=True) as transaction:
        located = ((document, f"{document.lang} {document.id!r}") for each in segments for document in each.documents())
        ingest(transaction, located, None, progress)
    store.revise(lambda snapshot, _: _review(snapshot, commit["marks"]))
    known = _known_pairs(segments, tables)
    documents = sum(len(segment.live) for segment in segments)
    _log.warning(
        "Kept %s documents, %s marks and %s known pairs.",
        *(f"{n:,}" for n in (documents, len(commit["marks"]), len(known))),
    )
    if model:
        _refit(store, model, known, progress)
        _keep_serving(store, commit, segments)


def _review(snapshot: Snapshot, marks: list[list[Any]]) -> Review:
    """Every mark as it stood, even where a document is right with two partners."""
    pairs = {(Key(lang_a, a), Key(lang_b, b)): right for lang_a, a, lang_b, b, right in marks}
    return Review({pair: Verdict(right, *map(snapshot.origin, pair)) for pair, right in pairs.items()})


def _known_pairs(segments: list[_OldSegment], tables: Arrays) -> list[KeyPair]:
    pairs = [pair for name, serials in tables.items() if name.startswith("known.") for pair in serials.tolist()]
    keys = {serial: key for segment in segments for serial, key in segment.keys().items()} if pairs else {}
    return [(keys[a], keys[b]) for a, b in pairs if a in keys and b in keys]


def _refit(store: Store, model: Arrays, known: list[KeyPair], progress: Progress) -> None:
    method, encoder = model["method"].item(), model["encoder"].item() if "encoder" in model else None
    _log.warning("Fitting the model again. Format 1 kept no --bitext: if you gave one, run `align` with it afterwards.")
    try:
        align(store, known, method=method, options=_options(method, model), encoder=encoder, progress=progress)
    except PseudoalignError as error:  # The documents must open all the same.
        _log.warning("The workspace has no model until you run `pseudoalign align`: %s", error)
        with store.transaction() as transaction:
            Recipe(known, method=method, options=_options(method, model), encoder=encoder).save(transaction)


def _options(method: str, model: Arrays) -> dict[str, Any]:
    if method == "manifold":
        return dict(json.loads(model["manifold.options"].item()))
    if method == "lsi":
        return {"dimensions": model["lsi.term_vectors"].shape[1]}
    if method == "anchors":
        kept = {"anchor_affinities": "kept", "neighbors": model["anchors.0.k"].item()} if "anchors.0.k" in model else {}
        return {"diffusion_time": model["anchors.time"].item(), **kept}
    return {}


def _keep_serving(store: Store, commit: dict[str, Any], segments: list[_OldSegment]) -> None:
    """An index that holds the old vectors needs queries in the old space, until it is published again."""
    targets = [(name.partition(" (unfinished")[0], model) for name, model in commit["published"].items()]
    old, served = commit["model"], sorted({target for target, model in targets if model == commit["model"]})
    for target in sorted({target for target, _ in targets}.difference(served)):
        _log.warning("%s holds an earlier model's vectors. Run `publish` or `enrich` before `search --index`.", target)
    if not served:
        return
    with store.transaction() as transaction:
        collections, vectors = {}, {}
        for lang, shelf in transaction.snapshot.shelves.items():
            rows = sample_rows(len(shelf), _IMITATED)
            if (found := _old_vectors([segment for segment in segments if segment.lang == lang], rows)) is not None:
                collections[lang], vectors[lang] = Collection(shelf.counts(rows), shelf.days[rows]), found
        if len(collections) > 1:
            transaction.add_model(old, commit["models"][old]["meta"], as_arrays(imitation(collections, vectors)))
            for target in served:
                transaction.keep_model(target, old)
                _log.warning("%s goes on serving. Run `publish` or `enrich` to give it the new model.", target)


def _old_vectors(segments: list[_OldSegment], rows: Array) -> Array | None:
    """Of these ascending rows of one language, if that was aligned."""
    parts, start = [], 0
    for segment in segments:
        if segment.vectors is None:
            return None
        parts.append(segment.vectors[segment.live[rows[(rows >= start) & (rows < start + len(segment.live))] - start]])
        start += len(segment.live)
    return np.vstack(parts)
