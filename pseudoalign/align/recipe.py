"""What `align` was given. The workspace remembers it, so that a refit needs no arguments."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal, Self, get_args

import numpy as np

from aligner.documents.methods import DEFAULT_METHOD
from indexer.reading.text import text_encoding
from pseudoalign.pairs.known import remember_pairs, remembered_pairs
from pseudoalign.store.commit import GIVEN_BITEXT, GIVEN_LEXICON
from pseudoalign.store.packs import Arrays
from pseudoalign.store.review import KeyPair
from pseudoalign.store.snapshot import Snapshot
from pseudoalign.store.transaction import Transaction
from pseudoalign_types import PseudoalignError

type Forgettable = Literal["pairs", "bitext", "lexicon", "method", "encoder", "all"]

_FORGETTABLE = get_args(Forgettable.__value__)
_CHOICES = ("pairs_by_id", "bitext_encoding", "lexicon_encoding", "method", "options", "encoder")


@dataclass(frozen=True)
class Recipe:
    pairs: Sequence[KeyPair] = ()
    pairs_by_id: bool = False
    bitext: Arrays = field(default_factory=dict)
    """The bytes of each file, under "NUMBER/NAME". They are copied, since the user's files may move."""
    bitext_encoding: str = "utf-8"
    lexicon: Arrays = field(default_factory=dict)
    lexicon_encoding: str = "utf-8"
    method: str = DEFAULT_METHOD
    options: Mapping[str, object] = field(default_factory=dict)
    encoder: str | None = None

    @classmethod
    def of(cls, snapshot: Snapshot) -> Self:
        bitext, lexicon = (snapshot.tables.get(name, {}) for name in (GIVEN_BITEXT, GIVEN_LEXICON))
        return cls(remembered_pairs(snapshot), bitext=bitext, lexicon=lexicon, **snapshot.commit.recipe)

    def without(self, forget: Collection[str]) -> "Recipe":
        if unknown := sorted(set(forget).difference(_FORGETTABLE)):
            raise PseudoalignError(f"{unknown[0]!r} cannot be forgotten. Choose from {', '.join(_FORGETTABLE)}.")
        blank = Recipe()
        parts = {"pairs": ("pairs", "pairs_by_id"), "method": ("method", "options")}
        names = [name for what in forget for name in parts.get(what, [what])]
        return blank if "all" in forget else replace(self, **{name: getattr(blank, name) for name in names})

    def described(self) -> dict[str, str]:
        """Each part that is not the default, by its field's name."""
        options = "".join(f" --{name.replace('_', '-')} {value}" for name, value in self.options.items())
        parts = {
            "pairs": self.pairs and f"{len(self.pairs):,} known pairs",
            "pairs_by_id": self.pairs_by_id and "--pairs-by-id",
            "bitext": self.bitext and f"the bitext {' and '.join(Path(name).name for name in self.bitext)}",
            "lexicon": self.lexicon and f"the glossary {' and '.join(Path(name).name for name in self.lexicon)}",
            "method": (self.method != DEFAULT_METHOD or options) and f"--method {self.method}{options}",
            "encoder": self.encoder and f"--encoder {self.encoder}",
        }
        return {name: str(text) for name, text in parts.items() if text}

    def save(self, transaction: Transaction) -> None:
        transaction.set_recipe({name: getattr(self, name) for name in _CHOICES})
        remember_pairs(transaction, self.pairs)
        for table, files in ((GIVEN_BITEXT, self.bitext), (GIVEN_LEXICON, self.lexicon)):
            if not files:
                transaction.drop_table(table)
            elif files is not transaction.snapshot.tables.get(table):
                transaction.set_table(table, files)


@contextmanager
def as_files(given: Sequence[str | PathLike[str]] | None, copies: Arrays, encoding: str) -> Iterator[list[Path]]:
    """The files of this run, or else the copies, which within the block are read in the encoding they came in."""
    if given:
        yield list(map(Path, given))
        return
    with TemporaryDirectory(prefix="pseudoalign-given-") as folder, text_encoding(encoding):
        paths = [Path(folder, str(number), Path(name).name) for number, name in enumerate(copies)]
        for path, content in zip(paths, copies.values(), strict=True):
            path.parent.mkdir()
            path.write_bytes(content.data)
        yield paths


def copied_files(paths: Sequence[str | PathLike[str]]) -> Arrays:
    files = {}
    for number, path in enumerate(map(Path, paths)):
        try:
            files[f"{number}/{path.name}"] = np.frombuffer(path.read_bytes(), np.uint8)
        except OSError as error:
            raise PseudoalignError(f"{path}: cannot be read: {error.strerror}") from None
    return files
