"""Translation memories in TMX 1.4b."""

import logging
import re
from collections.abc import Iterable, Iterator
from importlib.metadata import version
from typing import Any

from indexer.reading.languages import fold_language
from pseudoalign_types import PseudoalignError

from .rows import Unit

_log = logging.getLogger(__name__)

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
# A parser would turn a bare carriage return into a line feed.
_ESCAPES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", "\r": "&#13;"})
_CHARACTER = re.compile(r"x-U\+([0-9A-F]{4})")
_XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"


def tmx_lines(units: Iterable[Unit], source_lang: str) -> Iterator[str]:
    yield '<?xml version="1.0" encoding="UTF-8"?>\n<tmx version="1.4">\n'
    yield (
        f'<header creationtool="pseudoalign" creationtoolversion="{version("pseudoalign")}" segtype="sentence" '
        f'o-tmf="pseudoalign" adminlang="en" srclang="{source_lang}" datatype="plaintext"/>\n<body>\n'
    )
    placeholders = 0
    for unit in units:
        yield f'<tu srclang="{unit.langs[0]}">\n <prop type="x-score">{unit.score:.4f}</prop>\n'
        for lang, text, (document, lines) in zip(unit.langs, unit.texts, unit.origins, strict=True):
            segment, count = _NOT_XML.subn(
                lambda found: f'<ph type="x-U+{ord(found[0]):04X}"/>', text.translate(_ESCAPES)
            )
            placeholders += count
            name = _NOT_XML.sub("\ufffd", document.translate(_ESCAPES))
            yield (
                f' <tuv xml:lang="{lang}"><prop type="x-document">{name}</prop>'
                f'<prop type="x-sentences">{",".join(map(str, lines))}</prop><seg>{segment}</seg></tuv>\n'
            )
        yield "</tu>\n"
    yield "</body>\n</tmx>\n"
    if placeholders:
        _log.warning("Wrote %s control character(s), which XML cannot hold, as <ph> placeholders.", f"{placeholders:,}")


def read_tmx(file: Any, name: str) -> Iterator[dict[str, str]]:
    """The text of each unit in a binary file, by language and without its formatting codes."""
    from lxml import etree

    events = etree.iterparse(file, tag="{*}tu", resolve_entities=False, remove_comments=True, remove_pis=True)
    try:
        for _, unit in events:
            try:
                yield dict(map(_variant, unit.iterchildren("{*}tuv")))
            except PseudoalignError as error:
                raise PseudoalignError(f"{name}, line {unit.sourceline}: {error}") from None
            unit.clear()
            while unit.getprevious() is not None:
                del unit.getparent()[0]
    except etree.XMLSyntaxError as error:
        raise PseudoalignError(
            f"{name}, line {max(error.lineno, 1)}: not well-formed XML, as a TMX file is: {error.msg}"
        ) from None


def _variant(variant: Any) -> tuple[str, str]:
    lang = variant.get(_XML_LANG) or variant.get("lang")  # TMX 1.1 has the plain attribute.
    if not lang:
        raise PseudoalignError("a <tuv> has no xml:lang")
    return fold_language(lang), "".join(map(_text, variant.iterchildren("{*}seg")))


def _text(element: Any) -> str:
    parts = [element.text or ""]
    for child in element:
        if not isinstance(child.tag, str):
            raise PseudoalignError(f"the entity {child.text} is not read: write out its text")
        if child.tag.rpartition("}")[2] == "hi":
            parts.append(_text(child))
        elif code := _CHARACTER.fullmatch(child.get("type", "")):
            parts.append(chr(int(code[1], 16)))
        parts.append(child.tail or "")
    return "".join(parts)
