"""HTML as paragraphs, with the title, date and language that it states."""

import contextlib
import json
import re
from collections.abc import Iterator
from typing import Any

import lxml.etree

from pseudoalign_types import PseudoalignError

from .kinds import PathLike
from .raised import lowered, raised

_BLOCKS = re.compile(
    "address|article|aside|blockquote|br|caption|d[dlt]|details|div|figcaption|figure|footer|form|h[1-6r]|header|li|"
    "main|[ou]l|option|p|pre|section|summary|table|t[dhr]"
)
_NOT_PROSE = {"title", "script", "style", "template", "noscript", "nav", "rt", "rp"}
_SHIFTS = {"sup": raised, "sub": lowered}
_BREAK = "\u2029"
_PUBLISHED = (
    "//meta[@property='article:published_time' or @itemprop='datePublished' or @name='date' or @name='DC.date']"
    "/@content | //time[@itemprop='datePublished' or @pubdate]/@datetime"
)


def from_html(source: str, path: PathLike, title: str | None = None) -> dict[str, Any]:
    root = parse_html(source, path)
    if root is None:
        return {"text": ""}
    page = {"lang": root.get("lang") or root.get("xml:lang"), "date": next(filter(None, _dates(root)), None)}
    title = title or " ".join(root.findtext("head/title", "").split())
    parts = root.xpath("//main[not(ancestor::main)]") or [root]
    found = [paragraph for part in parts for paragraph in paragraphs(part)]
    heading = next((" ".join(paragraphs(h1)) for part in parts for h1 in part.iter("h1")), None)
    if [heading] == found[:1] and (not title or found[0] in title):
        title = found.pop(0)  # Unlike <title>, the heading lacks the name of the site.
    stated = {name: value for name, value in (page | {"title": title}).items() if value}
    return stated | {"text": "\n\n".join(found)}


def parse_html(source: str, path: PathLike) -> Any:
    parser = lxml.etree.HTMLParser(encoding="utf-8", huge_tree=True, remove_comments=True, remove_pis=True)
    # Browsers show what follows these end tags, and libxml2 may drop it.
    root = lxml.etree.fromstring(re.sub(r"(?i)</(body|html)\s*>", "", source).encode() or b" ", parser)
    if fatal := parser.error_log.filter_from_fatals():
        problem = fatal[0].message.partition(", use XML_")[0]  # The rest is advice for programmers.
        raise PseudoalignError(f"{path}, line {fatal[0].line}: cannot be read as HTML: {problem}")
    return root


def paragraphs(top: Any) -> list[str]:
    pieces: list[str] = []
    opened, walk = [], lxml.etree.iterwalk(top, events=("start", "end"))
    for event, element in walk:
        if _BLOCKS.fullmatch(element.tag):
            pieces.append(_BREAK)
        if event == "start":
            opened.append(len(pieces))
            if element.tag in _NOT_PROSE:
                walk.skip_subtree()
            else:
                pieces.append(element.text or "")
            continue
        start = opened.pop()
        if shift := _shift(element):
            pieces[start:] = [shift("".join(pieces[start:]))]
        pieces.append(element.tail or "" if element is not top else "")
    return [words for part in "".join(pieces).split(_BREAK) if (words := _tidy(part))]


def _tidy(text: str) -> str:
    """As a browser shows it: a no-break space stays one."""
    return re.sub(r"[^\S\xa0\u202f]+", " ", text).strip()


def _shift(element: Any) -> Any:
    styled = re.search(r"vertical-align\s*:\s*(su[pb])", element.get("style", ""))
    return _SHIFTS.get(styled[1] if styled else element.tag)


def _dates(root: Any) -> Iterator[str]:
    yield from map(str, root.xpath(_PUBLISHED))
    for script in root.xpath("//script[@type='application/ld+json']/text()"):
        # Broken JSON-LD is common, and browsers show the page all the same.
        with contextlib.suppress(ValueError, RecursionError):
            yield from _published(json.loads(script, strict=False))


def _published(data: Any) -> Iterator[str]:
    """The dates of the page's own things, and not those of the comments or cited works within them."""
    if isinstance(data, list):
        yield from (date for item in data for date in _published(item))
    elif isinstance(data, dict):
        if isinstance(date := data.get("datePublished"), str):
            yield date
        yield from _published([data.get("@graph"), data.get("mainEntity")])
