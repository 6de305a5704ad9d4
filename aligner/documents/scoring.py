"""The ranking formula, for candidates from either store."""

from aligner.arrays import Floats, Ints

from .matching.dates import lag_bins
from .model import Model
from .profiles import Profiles, similarities

DATE_WEIGHT = 0.08
"""What one unit of a date lag's log likelihood ratio adds to a score. Tuned on lanka-outlets."""


def document_scores(
    model: Model, langs: tuple[str, str], own: tuple[Profiles, Ints], found: tuple[Profiles, Ints], cosines: Floats
) -> Floats:
    """Queries × depth: the scores of documents against their candidates, each given as profiles and days."""
    dates = DATE_WEIGHT * model.dates.scale * model.dates.between(*langs)[lag_bins(own[1][:, None], found[1])]
    hubness = found[0]["hubness"][..., model.languages.index(langs[0])]
    scores: Floats = (similarities(own[0], found[0], cosines) + dates - hubness) / (1 + model.embedding.topic_weight)
    return scores
