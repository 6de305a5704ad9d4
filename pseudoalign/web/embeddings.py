"""The calls under /v1: query vectors in the shape of OpenAI's embeddings API."""

import base64
from itertools import chain

from starlette.exceptions import HTTPException

from indexer.reading.languages import fold_language
from indexer.tokens import tokenize
from pseudoalign.embedding import Embedder
from pseudoalign.search.queries import LONGEST_QUERY
from pseudoalign.store.snapshot import Snapshot
from pseudoalign_types import PseudoalignError

from .parameters import Parameters
from .view import Json, View

MOST_INPUTS = 2048


def models(view: View, asked: Parameters) -> Json:
    snapshot, listed = view.snapshot, []
    for fingerprint, saved in snapshot.models.items():
        about = {
            "object": "model",
            "created": 0,
            "owned_by": "pseudoalign",
            "current": fingerprint == snapshot.commit.model,
            "published": _indexes(snapshot, fingerprint),
        }
        listed += [{"id": f"{lang}@{fingerprint}"} | about for lang in Embedder(saved).model.languages]
    return {"object": "list", "data": listed}


def embeddings(view: View, asked: Parameters) -> Json:
    lang, embedder = _model(view.snapshot, asked.required("model"))
    texts, form = asked.texts("input"), asked.choice("encoding_format", "float", "base64")
    if not 1 <= len(texts) <= MOST_INPUTS or max(map(len, texts)) > LONGEST_QUERY:
        raise PseudoalignError(f"input takes 1 to {MOST_INPUTS:,} texts of at most {LONGEST_QUERY:,} characters.")
    if asked.number("dimensions") not in (None, embedder.model.dimensions):
        raise PseudoalignError(f"This model's vectors have {embedder.model.dimensions} dimensions and cannot be cut.")
    vectors = embedder.queries(lang, texts).vectors.astype("<f4", order="C")
    data = []
    for index, vector in enumerate(vectors):
        if not vector.any():  # Elasticsearch refuses a zero vector, and any other would match at random.
            raise PseudoalignError(f"Input {index} has no known word in {lang}.")
        encoded = base64.b64encode(vector.tobytes()).decode() if form == "base64" else vector
        data.append({"object": "embedding", "index": index, "embedding": encoded})
    tokens = sum(len(tokenize(text)) for text in texts)
    usage = {"prompt_tokens": tokens, "total_tokens": tokens}
    return {"object": "list", "data": data, "model": f"{lang}@{embedder.fingerprint}", "usage": usage}


def _indexes(snapshot: Snapshot, fingerprint: str) -> list[str]:
    """The names that a model is published under. The workspace records each after its cluster's address."""
    return [target.rpartition("/")[2] for target, model in snapshot.commit.published.items() if model == fingerprint]


def _model(snapshot: Snapshot, name: str) -> tuple[str, Embedder]:
    """There is no default model: after a refit, its vectors would meet an index that holds another's."""
    lang, _, which = name.partition("@")
    names = {fingerprint: [*_indexes(snapshot, fingerprint), fingerprint] for fingerprint in snapshot.commit.models}
    found = [fingerprint for fingerprint in names if which in names[fingerprint]]
    if len(found) > 1:
        raise PseudoalignError(f"Clusters hold different models as {which!r}. Name one: {', '.join(found)}.")
    if not found:
        known = ", ".join(chain(*names.values())) or "none yet; run `pseudoalign align`"
        raise HTTPException(404, f"There is no model {name[:80]!r}. Write it as LANG@NAME. The names: {known}.")
    return fold_language(lang), Embedder(snapshot.models[found[0]])
