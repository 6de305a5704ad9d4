"""Files that are one document each. `index` and `sentences` both read them here."""

import re
from typing import Any

from pseudoalign_types import PseudoalignError

from . import limits
from .kinds import HTML, MARKDOWN, SUBTITLES, WORD, PathLike, kind_of
from .text import read_bytes, read_text

_FRONT_MATTER = re.compile(r"\s*(---|\+\+\+)[ \t]*\n((?:#.*\n)*[\w-]+ *[:=](?s:.*?))\n(?:\1|\.\.\.)[ \t]*(?:\n|\Z)")
_FRONT_VALUE = re.compile(r"""^(title|date|lang)(?:uage)? *[:=] *(["']?)(?![|>][-+]?$)(.*?)\2[ \t]*$""", re.I | re.M)


def read_page(path: PathLike, *, encoding: str | None = None, limit: int = limits.DOCUMENT) -> dict[str, Any]:
    """The `text` without its markup, paragraphs parted by an empty line, and any `title`, `date` and `lang`.

    `limit` is for plain text, which is what a file of no other kind is taken for.
    """
    kind = kind_of(path)
    if kind in HTML:
        from .web_pages import from_html

        return from_html(read_text(path, encoding=encoding, limit=limits.LINE), path)
    if kind in MARKDOWN:
        return _from_markdown(read_text(path, encoding=encoding, limit=limits.DOCUMENT), path)
    if kind in SUBTITLES:
        from .subtitles import read_subtitles

        paragraphs = read_subtitles(read_text(path, encoding=encoding, limit=limits.LINE), path)
    elif kind == ".pdf":
        from .pdf import read_pdf

        paragraphs = read_pdf(read_bytes(path), path)
    elif kind in (*WORD, ".odt", ".rtf"):
        from .word_processors import read_docx, read_odt, read_rtf

        paragraphs = {".odt": read_odt, ".rtf": read_rtf}.get(kind, read_docx)(read_bytes(path), path)
    else:
        paragraphs = [read_text(path, encoding=encoding, limit=limit).strip()]
    return {"text": "\n\n".join(paragraphs)}


def _from_markdown(source: str, path: PathLike) -> dict[str, Any]:
    from markdown_it import MarkdownIt

    from .web_pages import from_html

    front = _FRONT_MATTER.match(source)
    stated = {name.lower(): value for name, _, value in _FRONT_VALUE.findall(front[2])} if front else {}
    markdown = MarkdownIt("js-default", {"html": True, "maxNesting": 2 * limits.NESTING})
    tokens = markdown.parse(source[front.end() :] if front else source)
    if any(token.level > limits.NESTING for token in tokens):  # Deeper still, the parser would drop text.
        raise PseudoalignError(f"{path}: nested deeper than the limit of {limits.NESTING}")
    return stated | from_html(markdown.renderer.render(tokens, markdown.options, {}), path, stated.get("title"))
