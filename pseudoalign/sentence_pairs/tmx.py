"""Translation memories in TMX 1.4b."""

import functools
import logging
import re
from collections.abc import Iterable, Iterator, Mapping
from importlib.metadata import version

from pseudoalign.xml_text import NOT_XML, escaped, xml_text

from .rows import Unit

_log = logging.getLogger(__name__)


def tmx_lines(units: Iterable[Unit], source_lang: str) -> Iterator[str]:
    yield '<?xml version="1.0" encoding="UTF-8"?>\n<tmx version="1.4">\n'
    yield (
        f'<header creationtool="pseudoalign" creationtoolversion="{version("pseudoalign")}" segtype="sentence" '
        f'o-tmf="pseudoalign" adminlang="en" srclang="{source_lang}" datatype="plaintext"/>\n<body>\n'
    )
    placeholders = 0
    for unit in units:
        yield f'<tu srclang="{unit.langs[0]}">\n'
        yield from (f" {prop}\n" for prop in _props(unit.fields))
        for lang, text, origin in zip(unit.langs, unit.texts, unit.origins, strict=True):
            segment, count = NOT_XML.subn(lambda found: f'<ph type="x-U+{ord(found[0]):04X}"/>', escaped(text))
            placeholders += count
            yield f' <tuv xml:lang="{lang}">{"".join(_props(origin))}<seg>{segment}</seg></tuv>\n'
        yield "</tu>\n"
    yield "</body>\n</tmx>\n"
    if placeholders:
        _log.warning("Wrote %s control character(s), which XML cannot hold, as <ph> placeholders.", f"{placeholders:,}")


def _props(fields: Mapping[str, str]) -> list[str]:
    return [f'<prop type="{_kind(name)}">{xml_text(value)}</prop>' for name, value in fields.items() if value]


@functools.lru_cache
def _kind(name: str) -> str:
    return xml_text(name if re.match("x-|Txt::|Att::", name) else f"x-{name}").replace('"', "&quot;")
