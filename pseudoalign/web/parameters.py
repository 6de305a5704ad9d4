"""What a request asks, from its query string or its JSON body."""

from typing import Any, Self

import orjson
from starlette.exceptions import HTTPException
from starlette.requests import Request

from indexer.reading.languages import fold_language
from pseudoalign.search.filters import Selection
from pseudoalign_types import Key, PseudoalignError, name_value_pairs

LARGEST_BODY = 16 * 2**20
MOST_LISTED = 500


class Parameters:
    def __init__(self, values: dict[str, Any]) -> None:
        self.values = values

    @classmethod
    async def of(cls, request: Request) -> Self:
        query = request.query_params
        values = {name: given[0] if len(given := query.getlist(name)) == 1 else given for name in query}
        if request.method != "POST":
            return cls(values)
        body = bytearray()
        async for chunk in request.stream():
            body += chunk
            if len(body) > LARGEST_BODY:
                raise HTTPException(413, f"A request may have at most {LARGEST_BODY >> 20} MiB.")
        try:
            sent = orjson.loads(body)
        except orjson.JSONDecodeError as error:
            raise PseudoalignError(f"The body is not JSON: {error}") from None
        if not isinstance(sent, dict):
            raise PseudoalignError("The body must be a JSON object.")
        return cls(values | sent)

    def allow(self, names: list[str]) -> None:
        """A misspelt filter must not pass for no filter."""
        for name in self.values.keys() - names:
            raise PseudoalignError(
                f"There is no parameter {name[:80]!r}. Here there are: {', '.join(names) or 'none'}."
            )

    def text(self, name: str) -> str | None:
        value = self.values.get(name)
        if value is not None and type(value) not in (str, int):
            raise PseudoalignError(f"{name} must be one string.")
        return None if value is None else str(value)

    def required(self, name: str) -> str:
        if (value := self.text(name)) is None:
            raise PseudoalignError(f"The parameter {name} is missing.")
        return value

    def texts(self, name: str) -> list[str]:
        value = self.values.get(name)
        listed = [] if value is None else value if isinstance(value, list) else [value]
        if not all(isinstance(each, str) for each in listed):
            raise PseudoalignError(f"{name} must be a string or a list of strings.")
        return listed

    def flag(self, name: str) -> bool:
        value = self.values.get(name)
        return value if isinstance(value, bool) else self.choice(name, "false", "true") == "true"

    def number(self, name: str, *, least: int = 0, most: int = 2**53) -> int | None:
        text = self.text(name)
        if text is not None and not (text.isdecimal() and len(text) < 20 and least <= int(text) <= most):
            raise PseudoalignError(f"{name} must be a whole number from {least} to {most:,}, not {text[:40]!r}.")
        return None if text is None else int(text)

    def choice(self, name: str, *choices: str) -> str:
        """The first is the default."""
        value = self.text(name) or choices[0]
        if value not in choices:
            raise PseudoalignError(f"{name} must be {' or '.join(choices)}, not {value[:40]!r}.")
        return value

    def verdict(self, name: str) -> bool | None:
        value = self.values.get(name, "")
        if value is not None and not isinstance(value, bool):
            raise PseudoalignError(f"{name} must be true, false, or null for no mark.")
        return value

    def language(self, name: str) -> str | None:
        return fold_language(text) if (text := self.text(name)) else None

    def page(self) -> slice:
        offset = self.number("offset") or 0
        return slice(offset, offset + (self.number("k", least=1, most=MOST_LISTED) or 10))

    def selection(self) -> Selection:
        since, until, within, after = map(self.text, ("since", "until", "within", "indexed_after"))
        fields = name_value_pairs(self.texts("filter"), "FIELD=VALUE or FIELD!=VALUE")
        return Selection.parse(self.texts("to"), since, until, within, fields, after)

    def key(self, suffix: str = "") -> Key:
        return Key(fold_language(self.required(f"lang{suffix}")), self.required(f"id{suffix}"))
