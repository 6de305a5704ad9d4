"""What a file holds, by its suffix."""

import os
from pathlib import Path

from pseudoalign_types import PseudoalignError

type PathLike = str | os.PathLike[str]

PACKED = (".gz", ".bz2", ".xz")
PLAIN = (".txt", ".text")
MARKDOWN = (".md", ".markdown")
HTML = (".html", ".htm", ".xhtml")
WORD = (".docx", ".docm", ".dotx")
SUBTITLES = (".srt", ".vtt", ".ass", ".ssa")
MARKED_UP = (*HTML, *WORD, ".odt", ".rtf", ".pdf", *SUBTITLES)
PAGES = (*PLAIN, *MARKDOWN, *MARKED_UP)
"""Each of these files is one document."""

JSON = (".jsonl", ".ndjson", ".json")
WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
TABLES = (*JSON, ".csv", ".tsv", ".tab", ".parquet", *WORKBOOKS)

XLIFF = (".xlf", ".xliff", ".sdlxliff", ".mqxliff", ".mxliff")
MEMORIES = (".tmx", *XLIFF, ".po")
"""Each of these files holds segments beside their translations."""

_ADVICE = {
    "Save it as DOCX, PDF or text": ".doc .dot .wps .wpd .pages .epub .mobi .ppt .pptx .odp .key .idml .indd .fodt",
    "Unpack it first": ".zip .tar .tgz .zst .7z .rar .sdlppx .sdlrpx .xlz",
    "Save its text as HTML, DOCX or plain text": ".xml .dita .tex .css .js .php .eml .msg .mht .mhtml .ttml .pot .mo",
    "It holds no text": ".png .jpg .jpeg .gif .svg .webp .ico .tif .tiff .bmp .mp3 .mp4 .wav .woff .woff2 .ttf .exe",
    "It holds two languages: give it to `memory`, `lexicon` or `align --bitext`": " ".join(MEMORIES),
    "It is a glossary: give it to --lexicon": ".tbx",
}
_NO_DOCUMENTS = {kind: advice for advice, kinds in _ADVICE.items() for kind in kinds.split()}


def unpacked_name(path: Path) -> Path:
    return path.with_suffix("") if path.suffix.lower() in PACKED else path


def kind_of(path: PathLike) -> str:
    """The suffix that says what a file holds: `.csv` for `A.CSV.gz`."""
    return unpacked_name(Path(path)).suffix.lower()


def refuse_other_kinds(path: PathLike) -> None:
    """Raise if the suffix is known to be that of neither a document nor a table."""
    if advice := _NO_DOCUMENTS.get(kind := kind_of(path)):
        raise PseudoalignError(f"{path}: {kind} files cannot be read here. {advice}")
