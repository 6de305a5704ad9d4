"""One state of a workspace, which later commits do not change."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from indexer.reading.languages import fold_language
from pseudoalign_types import Key, PseudoalignError

from .commit import Commit
from .packs import Arrays, read_pack
from .segments import Segment
from .shelves import Shelf


@dataclass(frozen=True, eq=False)
class SavedModel:
    fingerprint: str
    """A hash of the arrays."""
    meta: dict[str, Any]
    arrays: Arrays


class Snapshot:
    """Opens every file of a commit at once. From then on a writer may delete them: what is open stays readable."""

    def __init__(self, data: Path, commit: Commit, earlier: "Snapshot | None" = None) -> None:
        self.commit = commit
        opened = earlier._packs if earlier else {}  # A file's name is never used twice.
        self._packs: dict[str, Arrays] = {name: opened.get(name) or open_pack(data / name) for name in commit.packs()}
        self.shelves: Mapping[str, Shelf] = {
            lang: Shelf(lang, [Segment(lang, files, self._packs) for files in commit.segments[lang]])
            for lang in sorted(commit.segments)
        }
        """For each language that has documents, in sorted order."""
        self.models = {
            key: SavedModel(key, entry.meta, self._packs[entry.file]) for key, entry in commit.models.items()
        }
        """By fingerprint: the current model, and each one that is still published."""
        self.model = self.models[commit.model] if commit.model else None
        self.tables = {name: self._packs[file] for name, file in commit.tables.items()}
        self.lucene = data / commit.lucene if commit.lucene else None
        """The folder of the Lucene index."""

    def require_model(self) -> SavedModel:
        if self.model is None:
            raise PseudoalignError("The workspace has no model yet. Run `pseudoalign align` first.")
        return self.model

    @cached_property
    def marks(self) -> Mapping[tuple[Key, Key], bool]:
        """Whether each pair that the user marked is right. The two keys are in sorted order."""
        return {(Key(lang_a, a), Key(lang_b, b)): right for lang_a, a, lang_b, b, right in self.commit.marks}

    def shelves_of(self, lang: str | None) -> list[Shelf]:
        """That of a language as the user spelt it, or all of them."""
        return list(self.shelves.values()) if lang is None else [self.shelf(fold_language(lang))]

    def shelf(self, lang: str) -> Shelf:
        """The shelf of a language that the user named."""
        if lang not in self.shelves:
            raise PseudoalignError(
                f"The workspace has no documents in {lang!r}. Its languages: {', '.join(self.shelves) or 'none'}."
            )
        return self.shelves[lang]


def open_pack(path: Path) -> Arrays:
    try:
        return read_pack(path)
    except (ValueError, AttributeError) as error:
        raise PseudoalignError(f"{path} is damaged or cut short. Restore the workspace from a copy.") from error
