"""Which files a path stands for, and what their places and names say about them."""

import functools
import logging
import os
import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from pseudoalign_types import PseudoalignError

from .kinds import PAGES, TABLES, kind_of, unpacked_name
from .languages import language_named, plain_tag

_log = logging.getLogger("pseudoalign.reading")

_WORKSPACE_MARKS = {"pseudoalign.json", "pseudoalign.lock"}
_ABOUT_THE_FOLDER = ("readme", "license", "licence", "source")
_SUFFIX = re.compile(r"(?=([._ -])([a-z]{2,3}(?:[_-][a-z]{4})?(?:[_-](?:[a-z]{2}|[0-9]{3}))?)$)", re.I)
_SAME_LANGUAGE = {"nb": "no", "nn": "no", "iw": "he", "in": "id", "fil": "tl"}


class Place(NamedTuple):
    path: Path
    lang: str | None
    id: str
    """The path within the language's folder, less the suffixes: en/news/a.md and news/a.de.html share `news/a`."""
    home: Path | None = None
    """The folder whose name alone gave the language."""


def places(source: Path, lang: str | None) -> Iterator[Place]:
    """The file itself, or the readable files under a folder, in order. `lang` is the language that the user gave."""
    names_in = functools.cache(_stems_by_language)
    if not source.is_dir():
        yield _place(source, source, lang, names_in)
        return
    left_out, found = [], False
    for path in walk(source):
        place, stem = _place(path, source, lang, names_in), path.name.split(".")[0].lower()
        is_about = stem == "pairs" if kind_of(path) in TABLES else stem in _ABOUT_THE_FOLDER and not place.lang
        if kind_of(path) not in (*PAGES, *TABLES) or (is_about and path.parent == source):
            left_out.append(path)
        else:
            found = True
            yield place
    note_left_out(source, left_out, "they are not documents of a known kind")
    if not found:
        raise PseudoalignError(f"{source}: holds no file of a kind that can be read ({' '.join((*PAGES, *TABLES))})")


def note_left_out(folder: Path, paths: Sequence[Path], reason: str) -> None:
    if paths:
        shown = ", ".join(str(path.relative_to(folder)) for path in paths[:5]) + ", ..." * (len(paths) > 5)
        _log.warning("%s: %d file(s) left out, as %s: %s", folder, len(paths), reason, shown)


def walk(source: Path) -> Iterator[Path]:
    """The user's files under a folder, in order."""

    def refuse(error: OSError) -> None:
        raise PseudoalignError(f"{error.filename}: cannot be read: {error.strerror}")

    seen = set()
    for folder, folders, files in source.walk(on_error=refuse, follow_symlinks=True):
        real = folder.resolve()
        if real in seen or _WORKSPACE_MARKS.intersection(files):  # A link that leads back, or our own output.
            folders.clear()
            continue
        seen.add(real)
        # Hidden files, and what Office and macOS leave behind, are not the user's.
        folders[:] = sorted(name for name in folders if not name.startswith((".", "__MACOSX")))
        yield from (folder / name for name in sorted(files) if not name.startswith((".", "~$")))


def language_suffixes(stem: str) -> list[tuple[str, str, str]]:
    """Each way to read a name such as notice_pt_BR as a stem, a separator and what looks like a tag, longest first."""
    return [(stem[: found.start()], found[1], found[2]) for found in _SUFFIX.finditer(stem) if found.start()]


def same_language(a: str, b: str) -> bool:
    """Whatever their scripts and regions."""
    first, second = (plain_tag(tag).partition("-")[0] for tag in (a, b))
    return _SAME_LANGUAGE.get(first, first) == _SAME_LANGUAGE.get(second, second)


def as_declared(place: Place, declared: str | None, source: Path) -> Place:
    """The place of a page that states its own language. Its folder may be hr for a department, not for Croatian."""
    if not declared or not place.home or not language_named(declared) or same_language(declared, place.home.name):
        return place if place.lang else place._replace(lang=declared)
    # A translation often keeps the language of the page that it was made from.
    originals = (folder for folder in place.home.parent.iterdir() if same_language(folder.name, declared))
    if any(_holds(folder, Path(place.id)) for folder in originals):
        return place
    top = min(_absolute(source), place.home.parent, key=lambda path: len(path.parts))
    return Place(place.path, declared, _id(_absolute(place.path).with_suffix(""), top))


def _place(path: Path, source: Path, lang: str | None, names_in: Callable[[Path], dict[str, set[str]]]) -> Place:
    def fits(name: str) -> bool:
        return plain_tag(name) == plain_tag(lang) if lang else language_named(name) is not None

    top, full = _absolute(path.parent if path == source else source), _absolute(path).with_suffix("")
    # From the given folder inwards, so that en/hr/leave.txt is English, and then outwards. The folders that merely
    # surround the user's work, such as ~/ml, say nothing.
    inner = [folder for folder in reversed(full.parents) if folder.is_relative_to(top)]
    outer = [folder for folder in top.parents if lang or Path.cwd() in folder.parents]
    if not lang and top == Path.cwd() and path == source:
        inner = []
    home = next((folder for folder in inner + outer if fits(folder.name)), None)
    named = full.suffix[1:] or (full.name if kind_of(path) in TABLES else "")  # guide.de.md or de.jsonl
    if home and not lang and kind_of(path) in TABLES and language_named(named) not in (None, language_named(home.name)):
        return Place(path, None, _id(full, top))  # ml/de.csv or en/hr.csv: either name may be the language.
    if not home and fits(named):
        return Place(path, lang or named, _id(full.with_suffix(""), top))
    known = lang or (home.name if home else None)
    for stem, _, tag in language_suffixes(full.name):
        # fix-it and user_id are no Italian and Indonesian: a suffix needs a folder or a translation to confirm it.
        twins = names_in(full.parent).get(stem, set()) if language_named(tag) else set()
        if home and same_language(tag, home.name):
            if "" not in twins and not _named_alike_elsewhere(home, full):
                return Place(path, known, _id(full.with_name(stem), home))
        elif len(twins - {""}) > 1 and (not lang or fits(tag)):
            return Place(path, lang or tag, _id(full.with_name(stem), top))
        elif lang and fits(tag) and "" not in twins and not tag.islower():
            return Place(path, lang, _id(full.with_name(stem), top))
    return Place(path, known, _id(full, home or top), None if lang else home)


def _stems_by_language(folder: Path) -> dict[str, set[str]]:
    """For each name in a folder, the language suffixes that it stands with. "" stands for none."""
    found: dict[str, set[str]] = {}
    for path in folder.iterdir():
        name = unpacked_name(path).stem
        for stem, _, tag in [(name, "", ""), *language_suffixes(name)] if kind_of(path) in (*PAGES, *TABLES) else []:
            if not tag or language_named(tag):
                found.setdefault(stem, set()).add(plain_tag(tag))
    return found


def _named_alike_elsewhere(home: Path, full: Path) -> bool:
    others = (folder for folder in home.parent.iterdir() if folder != home and language_named(folder.name))
    return any(_holds(folder, full.relative_to(home)) for folder in others)


def _holds(folder: Path, name: Path) -> bool:
    """Whether the folder has a page of that name, of any kind."""
    return any((folder / f"{name}{kind}").exists() for kind in PAGES)


def _absolute(path: Path) -> Path:
    return Path(os.path.abspath(unpacked_name(path)))  # noqa: PTH100 (keeps links' names)


def _id(path: Path, top: Path) -> str:
    # macOS spells accents in file names apart from their letters.
    return unicodedata.normalize("NFC", path.relative_to(top).as_posix())
