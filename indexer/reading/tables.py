"""Files of pairs and queries."""

import logging
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from pseudoalign_types import Key, PseudoalignError

from .kinds import PathLike
from .languages import fold_language, language_named
from .records import Shape, fold_name, read_records
from .text import name_of, read_lines
from .values import read_id, read_prose

_log = logging.getLogger("pseudoalign.reading")

_PAIR_COLUMNS = ("lang_a", "id_a", "lang_b", "id_b")


class _Pairs:
    def is_header(self, names: Sequence[str]) -> bool:
        return {*map(fold_name, _PAIR_COLUMNS)} <= {*map(fold_name, names)} or (
            len(names) > 1 and all(map(language_named, names))
        )

    def implied_header(self, cells: Sequence[str]) -> Sequence[str] | None:
        return _PAIR_COLUMNS if len(cells) == 4 and (language_named(cells[0]) or language_named(cells[2])) else None

    def complaint(self, names: Sequence[str]) -> str:
        found = ", ".join(repr(name[:30]) for name in names[:20])
        return f"pairs need the columns {' '.join(_PAIR_COLUMNS)}, or one column for each language. Found {found}"


def read_pairs(path: PathLike) -> list[tuple[Key, Key]]:
    return noted(list(read_table(path, _Pairs(), _pairs)), path, "pairs")


def read_queries(path: PathLike) -> list[tuple[str, str]]:
    """(id, text) from lines split at their first tab."""
    queries: dict[str, str] = {}
    for number, line in enumerate(read_lines(path), 1):
        if not line.strip():
            continue
        name, tab, text = line.partition("\t")
        if not tab or not name.strip():
            raise PseudoalignError(f"{name_of(path)}, line {number}: expected an id, a tab and the text of the query")
        if queries.setdefault(name.strip(), text.strip()) != text.strip():
            raise PseudoalignError(f"{name_of(path)}, line {number}: another query has the id {name.strip()!r}")
    return noted(list(queries.items()), path, "queries")


def noted[T](found: list[T], path: PathLike, what: str) -> list[T]:
    if not found:
        _log.warning("%s holds no %s.", name_of(path), what)
    return found


def read_table[T](
    path: PathLike, shape: Shape, convert: Callable[[Mapping[str, Any]], Iterator[T]], *, spaces: bool = False
) -> Iterator[T]:
    for record, where in read_records(path, shape, spaces=spaces):
        try:
            yield from convert(record)
        except PseudoalignError as error:
            raise PseudoalignError(f"{where}: {error}") from None


def _pairs(record: Mapping[str, Any]) -> Iterator[tuple[Key, Key]]:
    if record and all(map(language_named, record)):
        keys = [Key(fold_language(lang), read_id(id_)) for lang, id_ in record.items() if read_prose(id_, lang).strip()]
        yield from ((keys[0], other) for other in keys[1:])
        return
    cells = {fold_name(name): value for name, value in record.items()}
    lang_a, id_a, lang_b, id_b = (read_id(cells.get(fold_name(name)), name) for name in _PAIR_COLUMNS)
    yield Key(fold_language(lang_a), id_a), Key(fold_language(lang_b), id_b)
