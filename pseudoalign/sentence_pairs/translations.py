"""Translations that the user already has: a TMX, XLIFF or PO file, a corrected sheet, or two Moses files."""

import logging
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import combinations
from pathlib import Path

from indexer.reading.kinds import MEMORIES, TABLES, PathLike, kind_of, unpacked_name
from indexer.reading.languages import plain_tag
from indexer.reading.memories import read_memory
from indexer.reading.text import read_lines
from pseudoalign.lines import check_same_length
from pseudoalign_types import PseudoalignError

from .review import read_sheet

_log = logging.getLogger(__name__)


def read_translations(
    paths: Sequence[PathLike], languages: Collection[str]
) -> dict[tuple[str, str], list[tuple[str, str]]]:
    """The pairs of texts for every two of `languages`, which come sorted. Files may be of several kinds."""
    found: defaultdict[tuple[str, str], list[tuple[str, str]]] = defaultdict(list)
    tags: dict[str, str | None] = {}
    unused = 0
    for unit in _units(paths, languages):
        tags |= {tag: _language(tag, languages) for tag in unit if tag not in tags}
        # Where a unit has both en and en-US, the exact tag comes last and stays.
        ordered = sorted(unit, key=lambda tag: tag in languages)
        texts = {lang: unit[tag] for tag in ordered if (lang := tags[tag]) and unit[tag].strip()}
        unused += len(texts) < 2
        for a, b in combinations(sorted(texts), 2):
            found[a, b].append((texts[a], texts[b]))
    if not found:
        held = f"Its languages are {', '.join(sorted(tags))}" if tags else "It is empty"
        raise PseudoalignError(
            f"{' and '.join(map(str, paths))}: no translation between two of the languages "
            f"({', '.join(languages)}). {held}."
        )
    if unused:
        _log.warning("Left out %s segment(s) of the bitext with no text in two of the languages.", f"{unused:,}")
    return dict(found)


def read_translated_pairs(path: PathLike, langs: tuple[str, str]) -> list[tuple[str, str]]:
    """The texts of one file in these two languages, in this order."""
    ((found, pairs),) = read_translations([path], langs).items()
    return pairs if found == langs else [(a, b) for b, a in pairs]


def _language(tag: str, languages: Collection[str]) -> str | None:
    """The language that a tag stands for: itself, or the only one of which it is a wider or narrower form."""
    plain = plain_tag(tag)
    exact = [lang for lang in languages if plain_tag(lang) == plain]
    related = exact or [
        lang for lang in languages if plain.startswith(f"{plain_tag(lang)}-") or plain_tag(lang).startswith(f"{plain}-")
    ]
    if len(related) > 1:
        raise PseudoalignError(f"the bitext's language {tag} could be {' or '.join(related)}: give it the full tag")
    return related[0] if related else None


def _units(paths: Sequence[PathLike], languages: Collection[str]) -> Iterator[dict[str, str]]:
    memories = [path for path in paths if kind_of(path) in (*MEMORIES, ".xml", *TABLES)]
    plain = [Path(path) for path in paths if path not in memories]
    if len(plain) % 2:
        raise PseudoalignError(
            f"{plain[-1]}: give a TMX, XLIFF or PO file, a sheet, or two Moses files such as corpus.de and corpus.en"
        )
    for path in memories:
        if kind_of(path) in TABLES:
            yield from (dict(zip(unit.langs, unit.texts, strict=True)) for unit in read_sheet(path))
        else:
            yield from read_memory(path, languages)
    for a, b in zip(plain[::2], plain[1::2], strict=True):
        lang_a, lang_b = _language_of_file(a, languages), _language_of_file(b, languages)
        if lang_a == lang_b:
            raise PseudoalignError(f"{a} and {b} are both named as {lang_a}")
        lines_a, lines_b = read_lines(a), read_lines(b)
        check_same_length(lines_a, str(a), lines_b, str(b))
        yield from ({lang_a: x, lang_b: y} for x, y in zip(lines_a, lines_b, strict=True))


def _language_of_file(path: Path, languages: Collection[str]) -> str:
    """From the end of its name: corpus.de-en.de, corpus.de.txt and de.txt are all German."""
    name = unpacked_name(path).name.lower().removesuffix(".txt").rpartition(".")[2]
    if lang := _language(name, languages):
        return lang
    raise PseudoalignError(
        f"{path}: the name of a Moses file must end in one of the workspace's languages ({', '.join(languages)})"
    )
