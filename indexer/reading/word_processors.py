"""The paragraphs of DOCX, ODT and RTF files, with tracked changes accepted and footnotes at the end."""

import io
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import regex
from lxml.etree import XMLSyntaxError

from pseudoalign_types import PseudoalignError

from . import limits
from .kinds import PathLike
from .raised import lowered, raised
from .web_pages import paragraphs, parse_html

_OLD_OR_LOCKED = b"\xd0\xcf\x11\xe0"
_ODT_NOT_PROSE = {"office:annotation", "text:tracked-changes", "text:ruby-text", "svg:title", "svg:desc"}
_ODT_SPACES = {"text:s": " ", "text:tab": " ", "text:line-break": "\n", "text:p": "\n", "text:h": "\n"}
_RTF_FOOTNOTE = regex.compile(r"\{(?:\\\*)?\\footnote(?![a-z])((?:[^{}\\]++|\\.|\{(?1)\})*+)\}", regex.S)
_RTF_SHIFTED = re.compile(r"\\(super|sub)(?![a-z])((?:\s*\\(?!nosupersub|plain)[a-z]+-?\d*+)*+ ?)([^\\{}]+)")


def read_docx(data: bytes, path: PathLike) -> list[str]:
    from xml.parsers.expat import ExpatError

    import mammoth

    with _unpacking(data, path, "a Word file", ExpatError):
        # Images are given no source, so that none is unpacked.
        html = mammoth.convert_to_html(
            io.BytesIO(data), convert_image=lambda image: [], include_embedded_style_map=False
        ).value
    root = parse_html(html, path)
    if root is None:
        return []
    for link in root.xpath("//a[starts-with(@href, '#footnote-') or starts-with(@href, '#endnote-')]"):
        link.text = link.text.strip("[]↑") if link.text else None  # The library's own marks around a note's number.
    return paragraphs(root)


def read_odt(data: bytes, path: PathLike) -> list[str]:
    import odfdo

    with _unpacking(data, path, "an OpenDocument text", XMLSyntaxError):
        document: Any = odfdo.Document(io.BytesIO(data))
        shifts = {
            style.name: lowered if position.startswith(("sub", "-")) else raised
            for style in document.get_styles("text")
            if not (position := str((style.get_properties() or {}).get("style:text-position", "0"))).startswith("0")
        }
        notes: list[str] = []
        text = _odt_text(document.body, shifts, notes)
    return _lines("\n".join([text, *notes]))


def _odt_text(element: Any, shifts: Mapping[Any, Callable[[str], str]], notes: list[str]) -> str:
    if element.tag in _ODT_NOT_PROSE:
        return ""
    inner = (_odt_text(child, shifts, notes) + _one_line(child.tail) for child in element.children)
    text = "".join([_one_line(element.text), *inner])
    if element.tag == "text:note-body":
        notes.append(text)
        return ""
    if element.tag == "text:note-citation":
        return raised(text)
    if element.tag == "text:span" and (shift := shifts.get(element.get_attribute("text:style-name"))):
        return shift(text)
    return f"{space}{text}{space}" if (space := _ODT_SPACES.get(element.tag)) else text


def _one_line(text: str | None) -> str:
    return (text or "").replace("\n", " ")


def read_rtf(data: bytes, path: PathLike) -> list[str]:
    from striprtf.striprtf import rtf_to_text

    if not data.lstrip().startswith(b"{\\rtf"):
        raise PseudoalignError(f"{path}: cannot be read as RTF: it does not start with {{\\rtf")
    # The library drops footnotes and what marks a superscript, and keeps deleted text and the targets of links.
    source = re.sub(rb"[\x80-\xff]", lambda byte: b"\\'%02x" % byte[0][0], data).decode("ascii")
    source = re.sub(r"\\deleted(?![a-z0])", r"\\*\\deleted", source).replace("\\fldinst{", "\\fldinst {")
    source = _RTF_SHIFTED.sub(_rtf_shifted, source.replace("\\cell", "\\par\\cell"))
    notes = "".join(f"\\par{{{note}}}" for note in _RTF_FOOTNOTE.findall(source))
    body, end, _ = _RTF_FOOTNOTE.sub("", source).rpartition("}")
    try:
        text = rtf_to_text(re.sub(r"\\(cell|row)(?![a-z])", r"\\par", body + notes + end))
        return _lines(text.encode("utf-16", "surrogatepass").decode("utf-16"))  # RTF counts in UTF-16 units.
    except (ValueError, LookupError, TypeError) as error:
        raise PseudoalignError(f"{path}: cannot be read as RTF: {error}") from error


def _rtf_shifted(found: re.Match[str]) -> str:
    text = (raised if found[1] == "super" else lowered)(re.sub("[\r\n]", "", found[3]))
    return f"\\{found[1]}{found[2]}" + "{\\uc0 " + "".join(c if c.isascii() else f"\\u{ord(c)} " for c in text) + "}"


def _lines(text: str) -> list[str]:
    return [line for part in text.split("\n") if (line := re.sub("[ \t]+", " ", part).strip())]


@contextmanager
def _unpacking(data: bytes, path: PathLike, what: str, malformed: type[Exception]) -> Iterator[None]:
    """Checks the size of the XML in the zip file first, and names the file in any failure to read it."""
    if data.startswith(_OLD_OR_LOCKED):
        raise PseudoalignError(f"{path}: has a password, or is in Word's old format. Save it again as a plain DOCX")
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            parts = archive.infolist()
        limits.check_expansion(str(path), len(data), sum(part.file_size for part in parts))
        if sum(part.file_size for part in parts if part.filename.endswith((".xml", ".rels"))) > limits.MARKUP:
            raise PseudoalignError(f"{path}: its markup unpacks to more than the limit of {limits.MARKUP:,} bytes")
        yield
    except (zipfile.BadZipFile, zlib.error, malformed, OSError, LookupError, ValueError, RuntimeError) as error:
        raise PseudoalignError(f"{path}: cannot be read as {what}: {error}") from error
