"""Which stories a user asks for. `Workspace.stories` says what each option means."""

from dataclasses import dataclass
from typing import TypedDict

from pseudoalign.search.filters import Fields, Period
from pseudoalign_types import Key


@dataclass(frozen=True, kw_only=True)
class Wanted:
    lang: str | None = None
    missing: str | None = None
    like: str | Key | tuple[str, str] | None = None
    story: int | None = None
    since: Period | None = None
    until: Period | None = None
    filter: Fields = ()
    moved: bool = False
    k: int | None = None


class StoryOptions(TypedDict, total=False):
    """The fields of `Wanted`, as keywords."""

    lang: str | None
    missing: str | None
    like: str | Key | tuple[str, str] | None
    story: int | None
    since: Period | None
    until: Period | None
    filter: Fields
    moved: bool
    k: int | None
