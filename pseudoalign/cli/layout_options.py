"""The options that say how to read documents."""

import functools
from collections.abc import Callable
from typing import Any

import click


def _renames(context: click.Context, parameter: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
    if any("=" not in item for item in given):
        raise click.BadParameter("expected OLD=NEW, such as en-US=en")
    return dict(item.rsplit("=", 1) for item in given)


_OPTIONS: dict[str, dict[str, Any]] = {
    "lang": {"metavar": "L", "help": "The language of documents that name none.  [default: the folder's name]"},
    "detect_lang": {
        "is_flag": True,
        "help": "Tell the language of documents that name none from their text; --lang is then for unclear ones.",
    },
    "id_column": {"metavar": "NAME", "help": "The column of ids; a.b names a nested field.  [default: id]"},
    "text_column": {
        "metavar": "NAME",
        "help": "The column of texts; in an index, body.{lang} is one for each language.  "
        "[default: text, contents, content or body]",
    },
    "title_column": {"metavar": "NAME", "help": "The column of titles, or '' for none.  [default: title]"},
    "date_column": {"metavar": "NAME", "help": "The column of dates, or '' for none.  [default: date]"},
    "lang_column": {"metavar": "NAME", "help": "The column of languages, or '' for none.  [default: lang]"},
    "date_order": {"type": click.Choice(["dmy", "mdy", "ymd"], case_sensitive=False), "help": "How to read 01/02/03."},
    "timezone": {
        "metavar": "ZONE",
        "help": "Whose day a time falls on, such as Asia/Colombo.  [default: as written; UTC for Unix time]",
    },
    "rename_langs": {
        "metavar": "OLD=NEW",
        "multiple": True,
        "callback": _renames,
        "help": "Such as en-US=en. Repeatable.",
    },
    "encoding": {"metavar": "NAME", "default": "utf-8", "show_default": True, "help": "That of text files."},
}


def layout_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Adds an option for each field of `Layout`, and passes them as one argument, `layout`."""

    @functools.wraps(command)
    def with_layout(*arguments: Any, **options: Any) -> Any:
        from indexer.reading.layout import Layout

        layout = Layout(**{name: options.pop(name) for name in _OPTIONS})
        return command(*arguments, layout=layout, **options)

    for name, settings in reversed(_OPTIONS.items()):
        click.option(f"--{name.replace('_', '-').removesuffix('s')}", name, **settings)(with_layout)
    return with_layout
