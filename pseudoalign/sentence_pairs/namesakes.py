"""Which file of one folder is the translation of which in another."""

import unicodedata
from pathlib import Path

from indexer.reading.folders import language_suffixes, note_left_out, same_language, walk
from indexer.reading.kinds import PAGES, kind_of, unpacked_name
from indexer.reading.languages import language_named
from pseudoalign_types import PseudoalignError

_CORPUS_KINDS = {"", "src", "tgt", "trg", "source", "target", "ref", "tok", "raw", "sent", "snt", "seg", "utf8"}
_NO_LANGUAGES = {"ts", "ps", "so", "rm"}
"""More often the suffixes of programs."""


def is_text(path: Path, lang: str) -> bool:
    """A document of a known kind, or plain text named as corpora are: book, book.de or book.src."""
    kind = kind_of(path)[1:]
    is_language = same_language(kind, lang) or (len(kind) == 2 and language_named(kind) and kind not in _NO_LANGUAGES)
    return bool(f".{kind}" in PAGES or kind in _CORPUS_KINDS or kind.isdigit() or is_language)


def namesakes(a: Path, b: Path, langs: tuple[str, str]) -> list[tuple[str, Path, Path]]:
    """The name of each file in `a`, its path, and that of its translation. The two folders may be one."""
    if a.samefile(b):
        # There guide.md is the original of guide.de.md, and not its own translation.
        files_a = _by_name(a, langs)
        translations = [name for name in files_a if _stem(name, langs[1]) != name]
        files_b = {name: b / files_a.pop(name).relative_to(a) for name in translations}
    else:
        files_a, files_b = _by_name(a, langs[:1]), _by_name(b, langs[1:])
    # Whole names go first, since fix-it.md is no Italian fix.md.
    pairs = [(files_a.pop(name), files_b.pop(name)) for name in files_a.keys() & files_b.keys()]
    files_a, files_b = _by_stem(files_a, langs[0]), _by_stem(files_b, langs[1])
    pairs += [(files_a.pop(name), files_b.pop(name)) for name in files_a.keys() & files_b.keys()]
    if not pairs:
        raise PseudoalignError(
            f"no file in {a} has a namesake in {b}: a text and its translation need the same name, "
            f"less a suffix such as .{langs[0]} or _{langs[1]}"
        )
    for folder, files in (a, files_a), (b, files_b):
        note_left_out(folder, sorted(files.values()), "they have no namesake in the other folder")
    return sorted((x.relative_to(a).as_posix(), x, y) for x, y in pairs)


def _by_name(folder: Path, langs: tuple[str, ...]) -> dict[str, Path]:
    """By the name less any suffix of a page: guide.md and guide.html are namesakes."""
    files: dict[str, Path] = {}
    unknown = []
    for path in walk(folder):
        name = unpacked_name(path.relative_to(folder))
        name = name.with_suffix("") if kind_of(path) in PAGES else name
        if any(is_text(path, lang) for lang in langs):
            _add(files, unicodedata.normalize("NFC", name.as_posix()), path)
        else:
            unknown.append(path)
    note_left_out(folder, unknown, "they are not documents of a known kind")
    return files


def _by_stem(files: dict[str, Path], lang: str) -> dict[str, Path]:
    stems: dict[str, Path] = {}
    for name, path in files.items():
        _add(stems, _stem(name, lang), path)
    return stems


def _stem(name: str, lang: str) -> str:
    return next((stem for stem, _, tag in language_suffixes(name) if same_language(tag, lang)), name)


def _add(files: dict[str, Path], name: str, path: Path) -> None:
    if files.setdefault(name, path) != path:
        raise PseudoalignError(f"{files[name]} and {path} have the same name: keep one of them in the folder")
