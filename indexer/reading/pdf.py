"""The paragraphs of a PDF's text layer. PDFium gives characters and their places, and the layout is read here."""

import ctypes
import logging
import re
import unicodedata
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from statistics import median
from typing import Any, NamedTuple

import pypdfium2
import regex
from pypdfium2 import raw

from pseudoalign_types import PseudoalignError

from . import limits
from .kinds import PathLike
from .raised import lowered, raised
from .wrapping import SENTENCE_END, LineJoiner, is_broken

_log = logging.getLogger("pseudoalign.reading")

_STREAM = re.compile(rb"(?<!end)stream\r?\n")
_LIGATURE = re.compile("[\ufb00-\ufdff\ufe70-\ufefc\u2f00-\u2fdf]")
_RIGHT_TO_LEFT = regex.compile(r"[\p{bc=R}\p{bc=AL}]")
_LEFT_TO_RIGHT = regex.compile(r"[\p{bc=L}\d]")
_BULLET = re.compile(r"[•◦▪■●‣\uf0a7\uf0b7]\s*")
_LIST_NUMBER = re.compile(r"\(?(?:\d{1,2}|[a-z])\)\s|\d{1,2}(?:\.\d{1,2})*\.\s")
_HYPHENS = {0x02: "-", 0xFFFE: "-"}
"""What PDFium puts for a hyphen that ends a line."""
# These are shares of a line's height, set by eye on pages that Chromium and TeX made.
_SAME_LINE, _SHIFT, _SMALLER, _PARAGRAPH_GAP = 0.6, 0.1, 0.9, 0.25
_NEARBY = 4
"""Lines to each side that show how wide the column is."""


class _Letter(NamedTuple):
    text: str
    left: float
    right: float
    base: float
    height: float


class _Line(NamedTuple):
    text: str
    left: float
    right: float
    base: float
    height: float
    page: int


def read_pdf(data: bytes, path: PathLike) -> list[str]:
    limits.check_expansion(str(path), len(data), _unpacked_size(data, max(len(data) * limits.EXPANSION, 2**24)))
    pages, scanned, size = [], [], 0
    try:
        with pypdfium2.PdfDocument(data) as document:
            for number, page in enumerate(document):
                text = page.get_textpage()
                if (size := size + text.count_chars()) > limits.DOCUMENT:
                    raise PseudoalignError(f"{path}: longer than the limit of {limits.DOCUMENT:,} characters")
                pages.append([line for row in _rows(_letters(text)) if (line := _line(row, number)).text])
                if not pages[-1] and raw.FPDFPage_CountObjects(page.raw):
                    scanned.append(number + 1)
                page.close()
    except pypdfium2.PdfiumError as error:
        raise PseudoalignError(f"{path}: cannot be read as PDF: {error}") from error
    if not any(pages):
        raise PseudoalignError(f"{path}: has no text layer, as with a scan. Run OCR on it first")
    if scanned:
        _log.warning("%s: %d page(s) have no text layer, from page %d.", path, len(scanned), scanned[0])
    lines = _without_margins(pages, path)
    joiner = LineJoiner([line.text for line in lines])
    return [_BULLET.sub("", text, 1) if _BULLET.match(text) else text for text in map(joiner.join, _paragraphs(lines))]


def _unpacked_size(data: bytes, most: int) -> int:
    """What the compressed streams unpack to, counted no further than `most`. PDFium itself has no such limit."""
    size = 0
    for stream in _STREAM.finditer(data):
        if b"/Image" in data[max(stream.start() - 500, 0) : stream.start()].rpartition(b"obj")[2]:
            continue  # Never unpacked for its text.
        layers, start = [zlib.decompressobj() for _ in range(3)], stream.end()
        while not layers[0].eof and start < len(data):
            grown = _feed(layers, data[start : start + 4096], most - size)
            size, start = size + grown, start + 4096
            if size > most:
                return size
            if not grown:
                break
    return size


def _feed(layers: list[Any], chunk: bytes, room: int) -> int:
    """A stream may be compressed several times over. A layer that turns out not to be is dropped from the list."""
    size = 0
    for depth, layer in enumerate(layers):
        try:
            chunk = layer.decompress(chunk, min(room, limits.MARKUP) + 1)
        except zlib.error:
            del layers[max(depth, 1) :]
            break
        size = max(size, room + 1 if layer.unconsumed_tail else len(chunk))
    return size


def _letters(text: Any) -> Iterator[_Letter]:
    box, x, y, page = raw.FS_RECTF(), ctypes.c_double(), ctypes.c_double(), text.raw
    for index in range(text.count_chars()):
        code = raw.FPDFText_GetUnicode(page, index)
        if code in (0, 10, 13) or code > 0x10FFFF:
            continue
        raw.FPDFText_GetLooseCharBox(page, index, box)
        raw.FPDFText_GetCharOrigin(page, index, x, y)
        yield _Letter(_HYPHENS.get(code) or chr(code), box.left, box.right, y.value, box.top - box.bottom)


def _rows(letters: Iterator[_Letter]) -> Iterator[list[_Letter]]:
    """PDFium's own lines break at a superscript, and run on past a hyphen."""
    row: list[_Letter] = []
    last = None
    for letter in letters:
        if not letter.text.isspace():
            if last and not _in_line(last, letter):
                yield row
                row = []
            elif last and row[-1] is last and letter.left - last.right > letter.height / 2:
                row.append(last._replace(text=" ", left=last.right, right=letter.left))
            last = letter
        if last:
            row.append(letter)
    if row:
        yield row


def _in_line(last: _Letter, letter: _Letter) -> bool:
    low, high = sorted((last.height, letter.height))
    is_shifted = low < _SMALLER * high and -low < letter.left - last.right < high
    return abs(letter.base - last.base) <= (high if is_shifted else _SAME_LINE * high)


def _line(row: list[_Letter], page: int) -> _Line:
    inked = [letter for letter in row if not letter.text.isspace()]
    height = max(median(letter.height for letter in inked), inked[0].height * (len(inked) < 6))
    base = median(letter.base for letter in inked if letter.height >= height)

    def level(letter: _Letter) -> int:
        shift = letter.base - base if letter.height < _SMALLER * height and not letter.text.isspace() else 0
        return (shift > _SHIFT * height) - (shift < -_SHIFT * height)

    parts = ((way, "".join(letter.text for letter in run)) for way, run in groupby(_reading_order(row), level))
    text = "".join((str, raised, lowered)[way](part) for way, part in parts)
    text = _LIGATURE.sub(lambda found: unicodedata.normalize("NFKC", found[0]), " ".join(text.split()))
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return _Line(text, min(each.left for each in inked), max(each.right for each in inked), base, height, page)


def _reading_order(row: list[_Letter]) -> list[_Letter]:
    """Programs store right-to-left lines in any order, so there the places of the letters decide."""
    text = "".join(letter.text for letter in row)
    backward = len(_RIGHT_TO_LEFT.findall(text))
    if not backward:
        return row
    leftward = 2 * backward > sum(map(str.isalpha, text))

    def place(letter: _Letter) -> float:
        return -(letter.left + letter.right) if leftward else letter.left + letter.right

    # The spaces that PDFium adds are between the right words, but have no true place.
    runs = (run for blank, run in groupby(row, lambda letter: letter.text.isspace()) if not blank)
    # The two letters of the ligature lam-alef share one place.
    words = [sorted(run, key=lambda letter: (place(letter), letter.text != "ل")) for run in runs]
    words.sort(key=lambda word: place(word[0]))
    placed = words[0]
    for word in words[1:]:
        placed += word if word[0].text in ".,:!،؛؟" else [word[0]._replace(text=" "), *word]
    own, other = (_RIGHT_TO_LEFT, _LEFT_TO_RIGHT) if leftward else (regex.compile(r"\p{bc=L}"), _RIGHT_TO_LEFT)
    kinds = "".join("x" if other.match(each.text) else "o" if own.match(each.text) else "." for each in placed)
    for run in re.finditer(r"x(?:\.*x)+", kinds):
        placed[run.start() : run.end()] = placed[run.start() : run.end()][::-1]
    return placed


def _without_margins(pages: Sequence[Sequence[_Line]], path: PathLike) -> list[_Line]:
    """Less the running heads and page numbers, which would cut the sentences that run on to the next page."""

    def edges(lines: Sequence[_Line]) -> list[_Line]:
        by_height = sorted(lines, key=lambda line: line.base)
        if len(lines) < 2:
            return []
        outer = (by_height[0], by_height[1]), (by_height[-1], by_height[-2])
        return [line for line, inner in outer if abs(line.base - inner.base) > 1.5 * line.height]

    def key(line: _Line) -> tuple[str, int]:
        return re.sub(r"\d+", "0", line.text), round(line.base / 5)

    counts = Counter(key(line) for lines in pages for line in edges(lines))
    margins = {line for lines in pages for line in edges(lines) if counts[key(line)] >= max(2, len(pages) / 3)}
    if margins:
        _log.info("%s: %d running head(s) and page number(s) left out.", path, len(margins))
    return [line for lines in pages for line in lines if line not in margins]


def _paragraphs(lines: Sequence[_Line]) -> Iterator[list[str]]:
    steps = [(a.base - b.base) / a.height for a, b in pairwise(lines) if a.base > b.base and a.height]
    spacing = sorted(steps)[len(steps) // 4] if len(steps) > 3 else 1.2
    paragraph = [lines[0].text] if lines else []
    for number, (line, following) in enumerate(pairwise(lines)):
        nearby = lines[max(number - _NEARBY, 0) : number + _NEARBY + 1]
        if not _goes_on(line, following, nearby, spacing):
            yield paragraph
            paragraph = []
        paragraph.append(following.text)
    if paragraph:
        yield paragraph


def _goes_on(line: _Line, following: _Line, nearby: Sequence[_Line], spacing: float) -> bool:
    """Whether the line ends only because the next word had no room on it."""
    ended = SENTENCE_END.search(line.text)
    if _BULLET.match(following.text) or (ended and _LIST_NUMBER.match(following.text)):
        return False
    if is_broken(line.text) or (not ended and following.text[0].islower() and len(line.text) > 20):
        return True
    if min(line.height, following.height) < _SMALLER * max(line.height, following.height):
        return False
    if following.page == line.page and line.base - following.base > (spacing + _PARAGRAPH_GAP) * line.height:
        return False
    width = max(other.right - other.left for other in nearby if other.left <= line.right and other.right >= line.left)
    word = min(len(following.text.split()[0]) + 3, 20) * (following.right - following.left) / len(following.text)
    # Indents take some of the width, and a column of short cells is no paragraph.
    return width > 10 * line.height and line.right - line.left + word >= 0.9 * width
