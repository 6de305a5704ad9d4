"""The settings and mappings of a published index: ours, the user's own, and those that a template slips in."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import orjson

from pseudoalign_types import PseudoalignError

from .connection import Json
from .fields import GLOSS, OWN, gloss_properties, published_properties, searched_properties

_OUR_SETTINGS = ("index.number_of_shards", "index.refresh_interval")
_OUR_MAPPINGS = ("_source", "_routing", "subobjects", "enabled")
_CARRIED_SETTINGS = ("index.analysis.", "index.similarity.", "index.mapping.total_fields.")
"""Those that a field which the user added may depend on."""
_HARMFUL_SETTINGS = (
    "index.lifecycle.",
    "index.blocks.",
    "index.default_pipeline",
    "index.final_pipeline",
    "index.max_result_window",
)


class Custom(NamedTuple):
    """The user's own settings, with flat names, and mappings. Each index keeps them for the next."""

    settings: Json
    mappings: Json

    @classmethod
    def parse(cls, given: Mapping[str, Any]) -> "Custom":
        if given.keys() - {"settings", "mappings"} or not all(isinstance(part, dict) for part in given.values()):
            raise PseudoalignError('An index definition is a JSON object with the objects "settings" and "mappings".')
        settings = {f"index.{name.removeprefix('index.')}": value for name, value in _flat(given.get("settings", {}))}
        mappings = given.get("mappings", {})
        properties = mappings.get("properties", {})
        if not (isinstance(properties, dict) and all(isinstance(how, dict) for how in properties.values())):
            raise PseudoalignError('In an index definition, "properties" holds an object for each field.')
        searched = (name for name in (*searched_properties(0), "fields", "batch") if name in properties)
        for name in (
            *(name for name in _OUR_SETTINGS if name in settings),
            *(name for name in _OUR_MAPPINGS if name in mappings),
            *(name for name in searched if properties[name].keys() - {"fields", "copy_to"}),
        ):
            raise PseudoalignError(f"`publish` depends on its own {name}, so an index definition cannot set that.")
        return cls(settings, mappings)


class Existing(NamedTuple):
    """An index that `publish` made."""

    aliases: Json
    settings: Json
    """With flat names."""
    mappings: Json

    @property
    def shards(self) -> int:
        return int(self.mappings["_meta"][OWN].get("shards") or self.settings.get("index.number_of_shards", 1))

    @property
    def custom(self) -> Custom:
        return Custom(*orjson.loads(self.mappings["_meta"][OWN].get("custom", "[{}, {}]")))

    @property
    def gloss(self) -> list[str] | None:
        """The languages of its glosses, or None if it is from before there were any."""
        langs: list[str] | None = self.mappings["_meta"][OWN].get(GLOSS)
        return langs

    def additions(self) -> Custom:
        """What the user has added to the index since it was made."""
        asked = merged(our_mappings(0, self.gloss or ()), {"_meta": {OWN: {}}}, self.custom.mappings)
        settings = {
            name: value
            for name, value in self.settings.items()
            if name.startswith(_CARRIED_SETTINGS) and name not in self.custom.settings
        }
        return Custom(settings, _added(self.mappings, asked))

    def harmful_settings(self) -> list[str]:
        return [
            name for name in self.settings if name.startswith(_HARMFUL_SETTINGS) and name not in self.custom.settings
        ]

    def harmful_mapping(self) -> str | None:
        """What can be neither taken back nor lived with."""
        if self.mappings.get("_source", {}).get("enabled") is False:
            return "turns `_source` off"
        return "requires routing" if self.mappings.get("_routing", {}).get("required") else None


def our_mappings(dimensions: int, gloss: Sequence[str]) -> Json:
    ours = {"dynamic": "strict", "properties": published_properties(dimensions)}
    glossed = {"_source": {"excludes": [GLOSS]}, "properties": {GLOSS: {"properties": gloss_properties(gloss)}}}
    return merged(ours, glossed) if gloss else ours


def index_body(meta: Json, dimensions: int, shards: int, custom: Custom, added: Custom) -> Json:
    # One shard is the default, and Serverless refuses to be told a number.
    settings = {"index.refresh_interval": -1} | ({"index.number_of_shards": shards} if shards > 1 else {})
    ours = our_mappings(dimensions, meta[GLOSS])
    remembered = {"_meta": {OWN: meta | {"shards": shards, "custom": orjson.dumps(tuple(custom)).decode()}}}
    return {
        "settings": added.settings | custom.settings | settings,
        "mappings": merged(added.mappings, ours, custom.mappings, remembered),
    }


def merged(*objects: Json) -> Json:
    """The later ones win."""
    result: Json = {}
    for name, value in (item for one in objects for item in one.items()):
        both = isinstance(value, dict) and isinstance(result.get(name), dict)
        result[name] = merged(result[name], value) if both else value
    return result


def _added(live: Json, asked: Json) -> Json:
    added: Json = {}
    for kind in ("properties", "fields", "runtime", "_meta"):
        for name, how in live.get(kind, {}).items():
            if name in asked.get(kind, {}):
                how = kind != "_meta" and _added(how, asked[kind][name])
            if how:
                added.setdefault(kind, {})[name] = how
    # A multi-field cannot stand without the type of its field.
    return added | {"type": live["type"]} if "fields" in added else added


def _flat(settings: Json, prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in settings.items():
        if isinstance(value, dict):
            yield from _flat(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value
