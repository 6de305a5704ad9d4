"""Language tags: folded for case and separator, and otherwise left as the user gave them."""

import functools
import locale
import re
import unicodedata
from collections.abc import Container, Iterable

from pseudoalign_types import PseudoalignError

_TAG = re.compile(r"[a-z]{2,8}(-[a-z0-9]{1,8})*|[xi](-[a-z0-9]{1,8})+")
_NAMED_TAG = re.compile(r"([a-z]{2,3})(-[a-z]{4})?(-[a-z]{2}|-[0-9]{3})?")
_ISO_639_1 = (
    "aa ab ae af ak am an ar as av ay az ba be bg bi bm bn bo br bs ca ce ch co cr cs cu cv cy da de dv dz ee el en eo "
    "es et eu fa ff fi fj fo fr fy ga gd gl gn gu gv ha he hi ho hr ht hu hy hz ia id ie ig ii ik io is it iu ja jv ka "
    "kg ki kj kk kl km kn ko kr ks ku kv kw ky la lb lg li ln lo lt lu lv mg mh mi mk ml mn mr ms mt my na nb nd ne ng "
    "nl nn no nr nv ny oc oj om or os pa pi pl ps pt qu rm rn ro ru rw sa sc sd se sg si sk sl sm sn so sq sr ss st su "
    "sv sw ta te tg th ti tk tl tn to tr ts tt tw ty ug uk ur uz ve vi vo wa wo xh yi yo za zh zu"
)
_KNOWN = {*_ISO_639_1.split(), *(name.split("_")[0] for name in locale.locale_alias.values() if "_" in name)} - {"the"}
# The standard form of each of these is usually tagged as the whole group of languages that it belongs to.
_MACROLANGUAGES = {
    "arb": "ar",
    "cmn": "zh",
    "ekk": "et",
    "lvs": "lv",
    "nb": "no",
    "pes": "fa",
    "swh": "sw",
    "zsm": "ms",
}


def plain_tag(tag: str) -> str:
    return unicodedata.normalize("NFKC", tag).strip().lower().replace("_", "-")


@functools.lru_cache(maxsize=1024)
def fold_language(tag: str) -> str:
    """The spelling that BCP 47 recommends: `EN` is `en`, and `zh_hant_tw` is `zh-Hant-TW`."""
    plain = plain_tag(tag)
    if not _TAG.fullmatch(plain):
        raise PseudoalignError(f"{tag[:40]!r} is not a language tag such as en or pt-BR")
    parts = plain.split("-")
    for place in range(1, len(parts)):
        if len(parts[place - 1]) == 1:  # What follows a singleton, as in x-legal, stays in lower case.
            break
        if len(parts[place]) == 2:
            parts[place] = parts[place].upper()
        elif len(parts[place]) == 4 and parts[place].isalpha():
            parts[place] = parts[place].title()
    return "-".join(parts)


def language_named(name: str) -> str | None:
    """The language that a folder, file or column is named after. Only known codes count, so that `doc` is none."""
    match = _NAMED_TAG.fullmatch(plain_tag(name))
    return fold_language(name) if match and match[1] in _KNOWN else None


@functools.lru_cache(maxsize=1024)
def standard_language(tag: str) -> str:
    """With the shortest ISO 639 code for its language: `eng` and `English` are `en`, and `iw-IL` is `he-il`."""
    first, dash, rest = plain_tag(tag).partition("-")
    from iso639 import Lang
    from iso639.exceptions import DeprecatedLanguageValue, InvalidLanguageValue

    try:
        language = Lang(first.title() if len(first) > 3 else first)
    except DeprecatedLanguageValue as retired:
        return standard_language(retired.change_to + dash + rest) if retired.change_to else first + dash + rest
    except InvalidLanguageValue:
        return first + dash + rest
    return (language.pt1 or language.pt3 or first) + dash + rest


def check_distinct(lang: str, others: Iterable[str], settled: Container[str] = ()) -> None:
    """Refuse `en` beside `en-US` or `eng`, which is more often one language spelled two ways than two languages."""
    for other in others:
        short, long = sorted((lang, other), key=lambda tag: (len(tag), tag == lang))
        wide, narrow = sorted((_widest(lang), _widest(other)), key=len)
        if f"{narrow}-".startswith(f"{wide}-") and plain_tag(long) not in settled:
            raise PseudoalignError(
                f"the languages {short} and {long} may be one. Join them with --rename-lang {lang}={other}, "
                f"or keep them apart with --rename-lang {long}={long}"
            )


def _widest(tag: str) -> str:
    first, dash, rest = standard_language(tag).partition("-")
    return _MACROLANGUAGES.get(first, first) + dash + rest
