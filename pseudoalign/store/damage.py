"""Files that are not as they were written: finding them, and saying what can be done."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Literal, NamedTuple

from pseudoalign_types import PseudoalignError

from .commit import GIVEN, Commit
from .packs import SMALL, Contents

_RESTORE = "Restore the workspace from a copy"
_REPAIR = "`pseudoalign repair`"


class Damage(NamedTuple):
    file: Path
    problem: Literal["missing", "damaged or cut short"]
    holds: str
    repairable: bool
    """Whether `repair` leaves a whole workspace."""
    remedy: str

    def __str__(self) -> str:
        return f"{self.file} is {self.problem}. It holds {self.holds}. {self.remedy}."


class DamageError(PseudoalignError):
    def __init__(self, *found: Damage) -> None:
        super().__init__("\n".join(map(str, found)))
        self.found = found


def describe(data: Path, commit: Commit, name: str) -> Damage:
    return _damage(data / name, *_role(commit, name))


def describe_review(file: Path) -> Damage:
    return _damage(
        file, "your marks and moves", True, f"Restore it from a copy, or run {_REPAIR} to go on without them"
    )


def is_intact(contents: Contents, commit: Commit, name: str, *, thorough: bool) -> bool:
    """Unless `thorough`, a large file is judged by its size alone."""
    size, checksum = commit.seals[name]
    return contents.size == size and ((size >= SMALL and not thorough) or contents.seal.checksum == checksum)


def find_damage(data: Path, commit: Commit, names: Iterable[str], *, thorough: bool = True) -> Iterator[Damage]:
    for name in names:
        if not ((data / name).is_file() and is_intact(Contents(data / name), commit, name, thorough=thorough)):
            yield describe(data, commit, name)


def _damage(file: Path, holds: str, repairable: bool, remedy: str) -> Damage:
    return Damage(file, "damaged or cut short" if file.exists() else "missing", holds, repairable, remedy)


def _role(commit: Commit, name: str) -> tuple[str, bool, str]:
    for lang, segments in commit.segments.items():
        if any(name in (files.documents, files.deleted) for files in segments):
            return f"documents in {lang}", False, f"{_RESTORE}, or index your sources into a new one"
    for table, holds in GIVEN.items():
        if name == commit.tables.get(table):
            return f"your {holds}", True, f"{_RESTORE}, or run {_REPAIR} and give `align` the {holds} again"
    if name in commit.lucene_files():
        return "part of the Lucene index", True, f"{_REPAIR} makes it again from the documents"
    if not commit.segments:
        return "the model", False, "Export the model again"
    if any(name == commit.models[model].file for _, model in commit.served()):
        return "a published model", True, f"Run {_REPAIR}, and then `publish` or `enrich` again"
    return "what `align` computed", True, f"{_REPAIR} makes it again from the documents"
