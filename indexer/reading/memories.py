"""Segments beside their translations, from TMX, XLIFF and PO files."""

import logging
import re
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

from pseudoalign_types import PseudoalignError

from .folders import language_suffixes, same_language
from .inline_tags import segment_text
from .kinds import XLIFF, PathLike, kind_of, unpacked_name
from .languages import fold_language, language_named
from .text import open_binary, read_text
from .xml_files import XML_LANG, read_elements

type Segment = dict[str, str]
"""The text in each language."""

_log = logging.getLogger("pseudoalign.reading")

_PO_CHARSET = re.compile(rb"Content-Type:[^\n]*charset=(?!CHARSET)([\w-]+)")


def read_memory(path: PathLike, languages: Collection[str] = ()) -> Iterator[Segment]:
    """If the file leaves a language unsaid, it is the one of two `languages` that the file does not name."""
    if kind_of(path) == ".po":
        return _read_po(path, languages)
    if kind_of(path) in XLIFF:
        return read_elements(path, ("trans-unit", "unit"), lambda unit: _xliff_segments(unit, languages))
    return read_elements(path, ("tu",), lambda unit: iter([dict(map(_variant, unit.iterchildren("{*}tuv")))]))


def _variant(variant: Any) -> tuple[str, str]:
    lang = variant.get(XML_LANG) or variant.get("lang")  # TMX 1.1 has the plain attribute.
    if not lang:
        raise PseudoalignError("a <tuv> has no xml:lang")
    return fold_language(lang), "".join(map(segment_text, variant.iterchildren("{*}seg")))


def _xliff_segments(unit: Any, languages: Collection[str]) -> Iterator[Segment]:
    stated = {name: value for outer in reversed([*unit.iterancestors()]) for name, value in outer.attrib.items()}
    for part in unit.findall("{*}segment") or [unit]:  # Version 2 has segments, and 1.2 has marks.
        source, target = part.find("{*}source"), part.find("{*}target")
        if source is None or target is None:
            yield {}
            continue
        langs = _both(
            source.get(XML_LANG) or stated.get("source-language") or stated.get("srcLang"),
            target.get(XML_LANG) or stated.get("target-language") or stated.get("trgLang"),
            languages,
        )
        sources, targets = (
            {mark.get("mid"): mark for mark in part.iterfind(f"{{*}}{side}//{{*}}mrk[@mtype='seg']")}
            for side in ("seg-source", "target")
        )
        marked = [(sources[name], targets[name]) for name in sources if name in targets]
        yield from (dict(zip(langs, map(segment_text, pair), strict=True)) for pair in marked or [(source, target)])


def _read_po(path: PathLike, languages: Collection[str]) -> Iterator[Segment]:
    import polib

    with open_binary(path) as file:
        charset = _PO_CHARSET.search(file.read(1 << 16))
    # The line break keeps the library from taking a short text for the name of a file.
    text = read_text(path, encoding=charset[1].decode() if charset else None) + "\n"
    try:
        catalogue = polib.pofile(text, encoding="utf-8")
        # gettext's messages are English unless the file says otherwise.
        source = catalogue.metadata.get("X-Source-Language") or next(
            (lang for lang in languages if same_language(lang, "en")), None
        )
        target = catalogue.metadata.get("Language", "").partition("@")[0] or _language_of_po(Path(path))
        langs = _both(None if source and target and source == target else source, target, languages)
    except (OSError, PseudoalignError) as error:
        raise PseudoalignError(f"{path}: cannot be read as a PO file: {error}") from None
    entries = [entry for entry in catalogue if not entry.obsolete]
    if fuzzy := sum(entry.fuzzy for entry in entries):
        _log.warning("%s: left out %d fuzzy message(s), which nobody has confirmed.", path, fuzzy)
    for entry in (entry for entry in entries if not entry.fuzzy):
        forms = [entry.msgstr_plural[number] for number in sorted(entry.msgstr_plural)] or [entry.msgstr]
        for pair in zip((entry.msgid, entry.msgid_plural), forms, strict=False):
            yield dict(zip(langs, pair, strict=True))


def _language_of_po(path: Path) -> str | None:
    """de.po, app.de.po or de/LC_MESSAGES/app.po."""
    stem = unpacked_name(path).stem
    folder = path.parent.parent if path.parent.name == "LC_MESSAGES" else path.parent
    return next(filter(language_named, [stem, *(tag for _, _, tag in language_suffixes(stem)), folder.name]), None)


def _both(source: str | None, target: str | None, languages: Collection[str]) -> tuple[str, str]:
    others = [lang for lang in languages if not same_language(lang, source or target or "")]
    if not (source and target) and not ((source or target) and len(others) == 1):
        raise PseudoalignError(f"it does not name its {'target' if source else 'source'} language")
    return fold_language(source or others[0]), fold_language(target or others[0])
