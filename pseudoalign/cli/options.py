"""Arguments and options that several commands share."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import pseudoalign_types

from .startup import first_imports

if TYPE_CHECKING:
    from pseudoalign.workspace import Workspace

type Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]

EXISTING = click.Path(exists=True, path_type=Path)


def name_value_pairs(context: click.Context, parameter: click.Parameter, given: Sequence[str]) -> list[tuple[str, str]]:
    try:
        return pseudoalign_types.name_value_pairs(given, str(parameter.metavar))
    except pseudoalign_types.PseudoalignError as error:
        raise click.BadParameter(str(error)) from None


def given_paths(*, but: str) -> Iterator[Path]:
    """The existing files and folders that the running command was given."""
    context = click.get_current_context()
    for parameter in context.command.params:
        if isinstance(parameter.type, click.Path) and parameter.name != but:
            value = context.params.get(parameter.name or "")
            paths = [
                Path(each) for each in (value if isinstance(value, tuple) else [value]) if isinstance(each, str | Path)
            ]
            yield from filter(Path.exists, paths)


def add_encoding_option(command: click.Command) -> None:
    """To any command that reads files and has none of its own."""

    def use(context: click.Context, parameter: click.Parameter, name: str | None) -> None:
        if name:
            from indexer.reading.text import text_encoding

            context.with_resource(text_encoding(name))

    reads = any(
        isinstance(each.type, click.Path) and each.type.exists and each.type.file_okay for each in command.params
    )
    if reads and all(each.name != "encoding" for each in command.params):
        text = "That of text files that declare none, such as cp1252.  [default: utf-8]"
        command.params.append(click.Option(["--encoding"], metavar="NAME", expose_value=False, callback=use, help=text))


def _open_workspace(context: click.Context, parameter: click.Parameter, path: Path) -> "Workspace":
    with first_imports():
        from pseudoalign.workspace import Workspace

    from .progress import progress_bars

    return Workspace(path, progress=context.with_resource(progress_bars()))


workspace_argument = click.argument(
    "workspace", metavar="WS", type=click.Path(file_okay=False, path_type=Path), callback=_open_workspace
)
