"""Translations that the user already has: a TMX file, or two Moses files."""

import logging
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import combinations
from pathlib import Path

from indexer.reading.kinds import PathLike, kind_of, unpacked_name
from indexer.reading.languages import plain_tag
from indexer.reading.text import open_binary, read_lines
from pseudoalign.lines import check_same_length
from pseudoalign_types import PseudoalignError

from .tmx import read_tmx

_log = logging.getLogger(__name__)


def read_translations(
    paths: Sequence[PathLike], languages: Collection[str]
) -> dict[tuple[str, str], list[tuple[str, str]]]:
    """The pairs of texts for every two of `languages`, which come sorted. Files may be several TMX or Moses sets."""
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
            f"{' and '.join(map(str, paths))}: no translation between two of the workspace's languages "
            f"({', '.join(languages)}). {held}."
        )
    if unused:
        _log.warning(
            "Left out %s segment(s) of the bitext with no text in two of the workspace's languages.", f"{unused:,}"
        )
    return dict(found)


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
    memories = [path for path in paths if kind_of(path) in (".tmx", ".xml")]
    plain = [Path(path) for path in paths if path not in memories]
    if len(plain) % 2:
        raise PseudoalignError(
            f"{plain[-1]}: --bitext takes a .tmx file, or two Moses files such as corpus.de and corpus.en"
        )
    for path in memories:
        with open_binary(path) as file:
            yield from read_tmx(file, str(path))  # The XML names its own encoding.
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
