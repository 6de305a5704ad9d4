"""A lexicon as a termbase in TBX, in the 2008 form that translation tools import."""

import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from pseudoalign.lines import language_pair
from pseudoalign.xml_text import xml_text

from .rows import Entry


def write_tbx(entries: Iterable[Entry], path: str | os.PathLike[str], *, langs: Sequence[str]) -> None:
    """Write the entries of `lexicon`, each as a concept of its own, with its score in a note."""
    Path(path).write_text("".join(as_tbx(entries, langs)), encoding="utf-8", newline="")


def as_tbx(entries: Iterable[Entry], langs: Sequence[str]) -> Iterator[str]:
    pair = language_pair(langs)
    yield (
        f'<?xml version="1.0" encoding="UTF-8"?>\n<martif type="TBX" xml:lang="{pair[0]}">\n'
        "<martifHeader><fileDesc><sourceDesc><p>pseudoalign</p></sourceDesc></fileDesc></martifHeader>\n<text><body>\n"
    )
    for number, entry in enumerate(entries, 1):
        yield f'<termEntry id="c{number}">\n <note>score {entry.score:.2f}, count {entry.count}</note>\n'
        for lang, term in zip(pair, (entry.source, entry.target), strict=True):
            yield f' <langSet xml:lang="{lang}"><tig><term>{xml_text(term)}</term></tig></langSet>\n'
        yield "</termEntry>\n"
    yield "</body></text>\n</martif>\n"
