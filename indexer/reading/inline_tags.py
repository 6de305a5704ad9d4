"""The text of a TMX or XLIFF segment, without the formatting codes that stand within it."""

import re
from typing import Any

import regex

from .raised import lowered, raised
from .xml_files import local_name

_PAIRED_CODES = {"bpt", "ept", "bx", "ex", "sc", "ec", "it", "sm", "em"}
_LONE_CODES = {"ph", "x", "ut"}
_CHARACTER = re.compile(r"x-U\+([0-9A-F]{4})")
_PARTS_WORDS = re.compile(r"</?(?:br|p|li|div|t[dhr]|h\d)\b|\\(?:par|line|tab)\b", re.I)
_PARTS_NOTHING = re.compile(r"</?(?:[biu]|em|strong|span|font|a|su[bp]|wbr)\b|\\-|&shy;|soft-?hyphen", re.I)
_SHIFT = re.compile(r"<su([pb])>|\bsu([pb])(?:er)?script\b(?!\W{1,3}(?:false|off))|\\su([pb])(?:er)?\b", re.I)
_GAP = "\udc00"
"""Stands for a code that may part two words. No XML holds half a surrogate pair."""
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Line_Break=SA}\u3000-\u303f\uff00-\uff65"
_WORD_GAP = regex.compile(
    rf"(?<=[^\s\p{{Ps}}\p{{Pi}}{_GAP}{_UNSPACED}]){_GAP}+(?=[[\w\p{{Ps}}]--[{_UNSPACED}]])", regex.V1
)


def segment_text(segment: Any) -> str:
    """Text within a code, such as a footnote, follows the rest."""
    asides: list[str] = []
    text = _GAP.join([_text(segment, asides), *asides])
    return _WORD_GAP.sub(" ", text).replace(_GAP, "") if _GAP in text else text


def _text(element: Any, asides: list[str]) -> str:
    parts = [element.text or ""]
    for child in element:
        name, tail = local_name(child), child.tail or ""
        if control := _CHARACTER.fullmatch(child.get("type", "")):
            parts += chr(int(control[1], 16)), tail
            continue
        is_code = name in _PAIRED_CODES or name in _LONE_CODES
        code = " ".join([*child.attrib.values(), child.text or "" if is_code else ""])
        if not is_code:
            parts += _shifted(_text(child, asides), code), tail
            continue
        asides += [_text(aside, asides) for aside in child.iterchildren("{*}sub")]
        parts_words = _PARTS_WORDS.search(code) or (name in _LONE_CODES and not _PARTS_NOTHING.search(code))
        parts += _GAP * bool(parts_words), tail if name in ("ept", "ex", "ec") else _shifted(tail, code)
    return "".join(parts)


def _shifted(text: str, code: str) -> str:
    if not text or not (shift := _SHIFT.search(code)):
        return text
    return raised(text) if "".join(shift.groups("")).lower() == "p" else lowered(text)
