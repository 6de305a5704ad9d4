"""The elements of an XML file, one at a time. The XML names its own encoding, and no entity is ever fetched."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from pseudoalign_types import PseudoalignError

from . import limits
from .kinds import PathLike, kind_of
from .text import open_binary

XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"


def read_elements[T](path: PathLike, names: tuple[str, ...], convert: Callable[[Any], Iterator[T]]) -> Iterator[T]:
    """What `convert` makes of each element with one of these names, in any namespace."""
    from lxml import etree

    tags, size = [f"{{*}}{name}" for name in names], 0
    parser = etree.XMLPullParser(
        tag=tags, resolve_entities=False, remove_comments=True, remove_pis=True, huge_tree=True
    )
    try:
        with open_binary(path) as file:
            while chunk := file.read(1 << 16):
                limits.check_expansion(str(path), Path(path).stat().st_size, size := size + len(chunk))
                parser.feed(chunk)
                for _, element in parser.read_events():
                    yield from _converted(element, convert, path)
        parser.close()
    except etree.XMLSyntaxError as error:
        kind = kind_of(path)[1:].upper()
        raise PseudoalignError(
            f"{path}, line {max(error.lineno, 1)}: not well-formed XML, as a {kind} file is: {error.msg}"
        ) from None


def _converted[T](element: Any, convert: Callable[[Any], Iterator[T]], path: PathLike) -> Iterator[T]:
    try:
        yield from convert(element)
    except RecursionError:
        raise PseudoalignError(f"{path}, line {element.sourceline}: nested too deeply") from None
    except PseudoalignError as error:
        raise PseudoalignError(f"{path}, line {element.sourceline}: {error}") from None
    element.clear()
    while element.getparent() is not None and element.getprevious() is not None:
        del element.getparent()[0]


def local_name(element: Any) -> str:
    if not isinstance(element.tag, str):
        raise PseudoalignError(f"the entity {element.text} is not read: write out its text")
    return element.tag.rpartition("}")[2]
