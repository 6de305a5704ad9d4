"""`memory`: the units of a translation memory, from a corrected sheet or another bilingual file."""

import logging
from collections.abc import Mapping, Sequence

from indexer.reading.kinds import MEMORIES, PathLike, kind_of
from indexer.reading.records import fold_name
from pseudoalign.lines import language_pair
from pseudoalign_types import PseudoalignError

from .review import read_sheet
from .rows import Unit
from .translations import read_translated_pairs
from .writing import without_copies

_log = logging.getLogger(__name__)


def memory(path: PathLike, *, langs: Sequence[str] = (), fields: Mapping[str, str] | None = None) -> list[Unit]:
    """Units for `write_tmx`, from a table that `sentences` or `bitext` wrote, or from a TMX, XLIFF or PO file.

    `langs` is for a table that names no languages, and picks the two languages of the other files. Every unit gets the
    `fields`, such as {"client": "Acme"}, unless its row has a value of its own in a column of that name.
    """
    if kind_of(path) not in MEMORIES:
        units = read_sheet(path, language_pair(langs) if langs else ())
    elif not langs:
        raise PseudoalignError(f"{path}: give its source and target language with --langs")
    else:
        pair = language_pair(langs)
        units = [Unit(pair, texts, {}, ({}, {})) for texts in read_translated_pairs(path, pair)]
    units = without_copies(units)
    if not units:
        raise PseudoalignError(f"{path} holds no translation")
    _log.info("%s units.", f"{len(units):,}")
    given = {fold_name(name): name for name in fields or {}}
    own = ({given.get(fold_name(name), name): value for name, value in unit.fields.items() if value} for unit in units)
    return [unit._replace(fields={**(fields or {}), **values}) for unit, values in zip(units, own, strict=True)]
