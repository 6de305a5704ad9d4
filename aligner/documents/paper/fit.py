"""Each of these methods learns a space from the known pairs, and nothing else."""

from collections.abc import Callable, Mapping

from aligner.documents.embedding import Embedding
from aligner.documents.learnt import Learnt
from aligner.documents.space import Collection, Pairings, Space, Training
from pseudoalign_types import Progress

from .anchors import fit_anchors
from .lsi import fit_lsi
from .manifold import fit_manifold


def _method[Options](
    fit: Callable[[Mapping[str, Collection], Pairings, Options, Progress], Space],
) -> Callable[[Training, Options, Progress], Learnt]:
    def learn(training: Training, options: Options, progress: Progress) -> Learnt:
        return Learnt(Embedding(fit(training.collections, training.known, options, progress)), training.known)

    return learn


manifold, anchors, lsi = _method(fit_manifold), _method(fit_anchors), _method(fit_lsi)
