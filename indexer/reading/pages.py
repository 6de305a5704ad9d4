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
_BLOCKS = (
    "address article aside blockquote br caption dd details div dl dt figcaption figure footer form h1 h2 h3 h4 h5 h6 "
    "header hr li main ol option p pre section summary table td th tr ul"
)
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
    import lxml.html

    parser = lxml.html.HTMLParser(encoding="utf-8", huge_tree=True, remove_comments=True, remove_pis=True)
    # Browsers show what follows these end tags, and libxml2 may drop it.
    root = lxml.etree.fromstring(re.sub(r"(?i)</(body|html)\s*>", "", source).encode() or b" ", parser)
    if fatal := parser.error_log.filter_from_fatals():
        raise PseudoalignError(f"{path}, line {fatal[0].line}: cannot be read as HTML: {fatal[0].message}")
    if root is None:
        return {"text": ""}
    page = {"lang": root.get("lang"), "date": next(map(str, root.xpath(_PUBLISHED)), None)}
    title = title or " ".join(root.findtext("head/title", "").split())
    lxml.etree.strip_elements(
        root, "title", "script", "style", "template", "noscript", "nav", "rt", "rp", with_tail=False
    )
    body = next(root.iter("main"), root)
    for block in body.iter(*_BLOCKS.split()):
        if block.tag == "pre":
            for line in block.iter():
                line.text = (line.text or "").replace("\n", _BREAK)
        block.text, block.tail = _BREAK + (block.text or ""), _BREAK + (block.tail or "")
    paragraphs = [words for part in body.text_content().split(_BREAK) if (words := " ".join(part.split()))]
    heading = next((" ".join(h1.text_content().split()) for h1 in body.iter("h1")), None)
    if heading and paragraphs[0] == heading and (not title or heading in title):
        title = paragraphs.pop(0)  # Unlike <title>, the heading lacks the name of the site.
    return {name: value for name, value in (page | {"title": title}).items() if value} | {
        "text": "\n\n".join(paragraphs)
    }
