"""Which segments to rewrite as one."""

from collections.abc import Sequence

from .segments import Segment

_LARGEST_MERGE = 0.5  # As a share of a full segment. It keeps any one merge to a second or so.


def plan_merges(segments: Sequence[Segment]) -> list[list[Segment]]:
    """Group neighbours, so that rows keep their order.

    A group takes in the next unless it is more than twice as large. So the small segments number the logarithm of
    their size, and a document is rewritten about that often.
    """
    groups: list[tuple[list[Segment], float]] = []
    for segment in segments:
        group, size = [segment], segment.fullness
        while groups and groups[-1][1] <= 2 * size and groups[-1][1] + size <= _LARGEST_MERGE:
            before, more = groups.pop()
            group, size = before + group, size + more
        groups.append((group, size))
    return [group for group, _ in groups]


def needs_rewrite(group: Sequence[Segment], *, purge: bool) -> bool:
    """A segment on its own is rewritten once half of it is deleted."""
    return len(group) > 1 or len(group[0].deleted) >= (1 if purge else len(group[0]))
