"""Which files a path stands for, and what their places say about them."""

import logging
import os
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from pseudoalign_types import PseudoalignError

from .languages import language_named, plain_tag
from .pages import PAGES
from .records import TABLES
from .text import kind_of, unpacked_name

_log = logging.getLogger("pseudoalign.reading")

_WORKSPACE_MARKS = {"pseudoalign.json", "pseudoalign.lock"}
_ABOUT_THE_FOLDER = ("readme", "license", "licence", "source")


class Place(NamedTuple):
    path: Path
    lang: str | None
    id: str
    """The path within the language's folder, less the suffix: en/news/a.md and de/news/a.html share `news/a`."""


def places(source: Path, lang: str | None) -> Iterator[Place]:
    """The file itself, or the readable files under a folder, in order. `lang` is the language that the user gave."""
    if not source.is_dir():
        yield _place(source, source, lang)
        return
    left_out, found = [], False
    for path in walk(source):
        place, stem = _place(path, source, lang), path.name.split(".")[0].lower()
        is_about = stem == "pairs" if kind_of(path) in TABLES else stem in _ABOUT_THE_FOLDER and not place.lang
        if kind_of(path) not in (*PAGES, *TABLES) or (is_about and path.parent == source):
            left_out.append(path)
        else:
            found = True
            yield place
    if left_out:
        shown = ", ".join(str(path.relative_to(source)) for path in left_out[:5]) + ", ..." * (len(left_out) > 5)
        _log.warning(
            "%s: %d file(s) left out, as they are not documents of a known kind: %s", source, len(left_out), shown
        )
    if not found:
        raise PseudoalignError(f"{source}: holds no file of a kind that can be read ({' '.join((*PAGES, *TABLES))})")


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


def _place(path: Path, source: Path, lang: str | None) -> Place:
    def fits(name: str) -> bool:
        return plain_tag(name) == plain_tag(lang) if lang else language_named(name) is not None

    given = path.parent if path == source else source
    full, top = (Path(os.path.abspath(part)) for part in (unpacked_name(path), given))  # noqa: PTH100 (keeps links' names)
    full = full.with_suffix("")
    # From the given folder inwards, so that en/hr/leave.txt is English, and then outwards. The folders that merely
    # surround the user's work, such as ~/ml, say nothing.
    inner = [folder for folder in reversed(full.parents) if folder.is_relative_to(top)]
    outer = [folder for folder in top.parents if lang or Path.cwd() in folder.parents]
    if not lang and top == Path.cwd() and path == source:
        inner = []
    home = next((folder for folder in inner + outer if fits(folder.name)), None)
    named = full.suffix[1:] or (full.name if kind_of(path) in TABLES else "")  # guide.de.md or de.jsonl
    if home and not lang and kind_of(path) in TABLES and language_named(named) not in (None, language_named(home.name)):
        lang = None  # ml/de.csv or en/hr.csv: either name may be the language.
    elif home:
        top, lang = home, lang or home.name
    elif fits(named):
        full, lang = full.with_suffix(""), lang or named
    # macOS spells accents in file names apart from their letters.
    return Place(path, lang, unicodedata.normalize("NFC", full.relative_to(top).as_posix()))
