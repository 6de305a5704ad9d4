"""Files that are one document each: plain text, Markdown and HTML."""

import re
from typing import Any

from pseudoalign_types import PseudoalignError

from . import limits
from .text import PathLike, kind_of, read_text

_MARKDOWN = (".md", ".markdown")
_HTML = (".html", ".htm", ".xhtml")
PAGES = (".txt", ".text", *_MARKDOWN, *_HTML)

_FRONT_MATTER = re.compile(r"\s*(---|\+\+\+)[ \t]*\n((?:#.*\n)*[\w-]+ *[:=](?s:.*?))\n(?:\1|\.\.\.)[ \t]*(?:\n|\Z)")
_FRONT_VALUE = re.compile(r"""^(title|date|lang)(?:uage)? *[:=] *(["']?)(?![|>][-+]?$)(.*?)\2[ \t]*$""", re.I | re.M)
_BLOCKS = re.compile(
    "address|article|aside|blockquote|br|caption|d[dlt]|details|div|figcaption|figure|footer|form|h[1-6r]|header|li|"
    "main|[ou]l|option|p|pre|section|summary|table|t[dhr]"
)
_NOT_PROSE = {"title", "script", "style", "template", "noscript", "nav", "rt", "rp"}
_BREAK = "\u2029"
_PUBLISHED = (
    "//meta[@property='article:published_time' or @itemprop='datePublished' or @name='date' or @name='DC.date']"
    "/@content | //time[@itemprop='datePublished' or @pubdate]/@datetime"
)


def read_page(path: PathLike, *, encoding: str = "utf-8") -> dict[str, Any]:
    """The `text` without its markup, paragraphs parted by an empty line, and any `title`, `date` and `lang`."""
    kind = kind_of(path)
    source = read_text(path, encoding=encoding, limit=limits.LINE if kind in _HTML else limits.DOCUMENT)
    if kind in _HTML:
        return _from_html(source, path)
    if kind not in _MARKDOWN:
        return {"text": source.strip()}
    from markdown_it import MarkdownIt

    front = _FRONT_MATTER.match(source)
    stated = {name.lower(): value for name, _, value in _FRONT_VALUE.findall(front[2])} if front else {}
    markdown = MarkdownIt("js-default", {"html": True, "maxNesting": 2 * limits.NESTING})
    tokens = markdown.parse(source[front.end() :] if front else source)
    if any(token.level > limits.NESTING for token in tokens):  # Deeper still, the parser would drop text.
        raise PseudoalignError(f"{path}: nested deeper than the limit of {limits.NESTING}")
    return stated | _from_html(markdown.renderer.render(tokens, markdown.options, {}), path, stated.get("title"))


def _from_html(source: str, path: PathLike, title: str | None = None) -> dict[str, Any]:
    import lxml.etree

    parser = lxml.etree.HTMLParser(encoding="utf-8", huge_tree=True, remove_comments=True, remove_pis=True)
    # Browsers show what follows these end tags, and libxml2 may drop it.
    root = lxml.etree.fromstring(re.sub(r"(?i)</(body|html)\s*>", "", source).encode() or b" ", parser)
    if fatal := parser.error_log.filter_from_fatals():
        problem = fatal[0].message.partition(", use XML_")[0]  # The rest is advice for programmers.
        raise PseudoalignError(f"{path}, line {fatal[0].line}: cannot be read as HTML: {problem}")
    if root is None:
        return {"text": ""}
    page = {"lang": root.get("lang"), "date": next(map(str, root.xpath(_PUBLISHED)), None)}
    title = title or " ".join(root.findtext("head/title", "").split())
    parts = root.xpath("//main[not(ancestor::main)]") or [root]
    paragraphs = [paragraph for part in parts for paragraph in _paragraphs(part)]
    heading = next((" ".join(_paragraphs(h1)) for part in parts for h1 in part.iter("h1")), None)
    if [heading] == paragraphs[:1] and (not title or paragraphs[0] in title):
        title = paragraphs.pop(0)  # Unlike <title>, the heading lacks the name of the site.
    stated = {name: value for name, value in (page | {"title": title}).items() if value}
    return stated | {"text": "\n\n".join(paragraphs)}


def _paragraphs(top: Any) -> list[str]:
    import lxml.etree

    pieces, walk = [], lxml.etree.iterwalk(top, events=("start", "end"))
    for event, element in walk:
        if _BLOCKS.fullmatch(element.tag):
            pieces.append(_BREAK)
        if event == "end":
            pieces.append(element.tail or "" if element is not top else "")
        elif element.tag in _NOT_PROSE:
            walk.skip_subtree()
        else:
            pieces.append(element.text or "")
    return [words for part in "".join(pieces).split(_BREAK) if (words := " ".join(part.split()))]
