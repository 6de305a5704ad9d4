"""Which languages are matched with which. A few routes for each keep the cost linear in the number of languages."""

from collections.abc import Mapping

from aligner.documents.space import Pairings, pairs_between

type Route = tuple[str, str]
"""Documents of the first language look for partners in the second."""

MOST_QUERIES = 5000
"""Up to this many documents all look for a partner in each round of self-training. Of more, a sample does."""

_HUBS = 2


def choose_routes(sizes: Mapping[str, int], known: Pairings) -> list[Route]:
    """Each language meets the two best-connected ones, and the one with which it has most known pairs.

    The routes of the best-connected language come first.
    """

    def pairs(a: str, b: str) -> int:
        return len(pairs_between(known, a, b))

    order = sorted(sizes, key=lambda lang: (-sum(pairs(lang, other) for other in sizes), -sizes[lang], lang))
    met = {(hub, lang) for place, hub in enumerate(order[:_HUBS]) for lang in order[place + 1 :]}
    for lang in order:
        closest = max(order, key=lambda other: pairs(lang, other))
        if pairs(lang, closest) and (lang, closest) not in met:
            met.add((closest, lang))
    # A small language asks, since more of its documents have a partner. Otherwise the hub asks, with the same
    # documents each time, so that the groups found span many languages.
    met_in_order = sorted(met, key=lambda langs: sorted(map(order.index, langs)))
    return [(b, a) if sizes[b] < min(sizes[a], 4 * MOST_QUERIES) else (a, b) for a, b in met_in_order]
