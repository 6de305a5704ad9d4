"""The indices that one `enrich` stands for: which of them it may write to, and our fields in their mappings."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import count

from pseudoalign_types import PseudoalignError

from .connection import Connection, Json, path
from .existing import mappings
from .fields import (
    FORMAT,
    GLOSS,
    OWN,
    Models,
    fingerprint_of,
    gloss_properties,
    mapped_fields,
    prefix,
    searched_properties,
    slot_of,
)

VECTORS = f"{OWN}.*.vector"
"""The one thing that an index may leave out of `_source`, since each run notices a lost vector and makes it again."""

_ALIASED = ("vector", "lang", "date", "id")
_LONGEST_PATH = 3000  # The server takes request lines of up to 4,096 bytes.
_LONGEST_META = 50
_BLOCKS = ("write", "read_only", "read_only_allow_delete", "metadata")


class Targets:
    def __init__(self, connection: Connection, index: str, model: str) -> None:
        self._connection, self._index = connection, index
        found = mappings(connection, index)
        self.mappings = {name: mapping for name, mapping in found.items() if OWN not in mapping.get("_meta", {})}
        if not self.mappings:
            raise PseudoalignError(
                f"{index} was made by `publish`, and has vectors already. Run `publish` to update it."
            )
        answer = connection.request("GET", path(index, "_settings"), flat_settings="true", ignore_unavailable="true")
        settings = {name: answer.get(name, {}).get("settings", {}) for name in self.mappings}
        blocks = {
            name: {block for block in _BLOCKS if own.get(f"index.blocks.{block}") == "true"}
            for name, own in settings.items()
        }
        self.blocked = sorted(name for name in blocks if blocks[name])
        self.writable = sorted(name for name in blocks if not blocks[name])
        if not self.writable:
            raise PseudoalignError(f"{index} is blocked for writing. Lift the block, or use `publish`.")
        for name in self.writable:
            _check_updatable(name, self.mappings[name], settings[name])
        self.models = Models.of(self.mappings.values())
        self.copied = {name: _copied_slots(mapping) for name, mapping in self.mappings.items()}
        """For each index, the slots that were mapped dynamically as documents were copied into it."""
        self.slot = self._free_slot(model)
        # Where only documents are blocked the aliases still move, so that no query meets another model's vectors.
        self._mapped = [
            name for name in blocks if blocks[name] <= {"write"} and not _has_foreign_field(self.mappings[name])
        ]
        for name in sorted(self.mappings.keys() - self._mapped):
            if Models.of([self.mappings[name]]).serving - {self.slot}:
                raise PseudoalignError(
                    f"{name} is read-only, and would go on serving another model's vectors. Nothing was written. "
                    f"Lift the block, or leave it out here and in your queries: --index '{index},-{name}'."
                )

    def add_fields(self, dimensions: int, gloss: Sequence[str]) -> None:
        if len(listed := ",".join(gloss)) > _LONGEST_META:
            raise PseudoalignError(f"`enrich` takes at most {_LONGEST_META} characters of gloss languages: {listed}.")
        turn = self.models.turns.get(self.slot, 0)
        if turn <= self.models.serving_turn and self.slot not in self.models.serving:
            turn = max(self.models.turns.values(), default=0) + 1
        properties = searched_properties(dimensions)
        properties["text_field"] = {"type": "keyword", "index": False, "doc_values": False}
        # Not in the mapping's `_meta`, which is its owner's, and can only be replaced whole.
        properties["digest"]["meta"] = {"turn": str(turn), "format": str(FORMAT), GLOSS: listed or "-"}
        properties |= {f"{GLOSS}.{lang}": how for lang, how in gloss_properties(gloss).items()}
        self._put({prefix(self.slot) + name: how for name, how in properties.items()})

    def models_now(self) -> Models:
        return Models.of(mappings(self._connection, self._index).values())

    def switch(self, gloss: Sequence[str]) -> None:
        """In one step, unless the name has come to stand for an index that lacks our fields."""
        at_once = mappings(self._connection, self._index).keys() == set(self._mapped)
        names = (*_ALIASED, *(f"{GLOSS}.{lang}" for lang in gloss))
        aliases = {f"{OWN}.{name}": {"type": "alias", "path": prefix(self.slot) + name} for name in names}
        self._put(aliases, at_once=at_once)

    def _free_slot(self, model: str) -> str:
        taken = set().union(*self.copied.values())
        used = [slot for slot in self.models.turns if fingerprint_of(slot) == model and slot not in taken]
        fresh = (slot for number in count(1) if (slot := f"{model}-{number}".removesuffix("-1")) not in taken)
        return max(used, key=self.models.turns.__getitem__) if used else next(fresh)

    def _put(self, properties: Json, *, at_once: bool = False) -> None:
        """Dotted names suit any index. One with `subobjects: false` drops aliases unless that is said again."""
        groups = defaultdict(list)
        for name in self._mapped:
            groups[self.mappings[name].get("subobjects")].append(name)
        for subobjects, names in groups.items():
            body = {"properties": properties} | ({} if subobjects is None else {"subobjects": subobjects})
            for target in [self._index] if at_once and len(groups) == 1 else _joined(names):
                self._connection.request("PUT", path(target, "_mapping"), body)


def _joined(names: Collection[str]) -> Iterator[str]:
    joined = ""
    for name in names:
        if joined and len(path(f"{joined},{name}")) > _LONGEST_PATH:
            yield joined
            joined = ""
        joined = f"{joined},{name}".lstrip(",")
    yield joined


def _copied_slots(mapping: Json) -> set[str]:
    return {slot for name, _ in mapped_fields(mapping) if (slot := slot_of(name))} - Models.of([mapping]).turns.keys()


def _has_foreign_field(mapping: Json) -> bool:
    for name, how in mapped_fields(mapping):
        if name == OWN and (how.get("type", "object") != "object" or how.get("enabled") is False):
            return True
        if (
            name.startswith(f"{OWN}.")
            and not (name == f"{OWN}.{GLOSS}" and "properties" in how)
            and not slot_of(name)
            and not slot_of(how.get("path", ""))
        ):
            return True
    return False


def _check_updatable(name: str, mapping: Json, settings: Json) -> None:
    source = mapping.get("_source", {})
    mode = settings.get("index.mapping.source.mode") or source.get("mode")
    is_stored = mode.lower() == "stored" if mode else settings.get("index.mode", "standard") in ("standard", "lookup")
    is_whole = source.get("enabled", True) and not source.get("includes") and {*source.get("excludes", ())} <= {VECTORS}
    if not (is_stored and is_whole):
        raise PseudoalignError(
            f"{name} does not keep every field in `_source`, and an update would erase the others. "
            "Nothing was written. Use `publish`, which makes an index of its own."
        )
    if _has_foreign_field(mapping):
        raise PseudoalignError(f"{name} has a field of its own called {OWN}. Nothing was written. Use `publish`.")
