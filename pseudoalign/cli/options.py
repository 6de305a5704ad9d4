"""Arguments and options that several commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from pseudoalign.workspace import Workspace

type Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]

EXISTING = click.Path(exists=True, path_type=Path)


def _open_workspace(context: click.Context, parameter: click.Parameter, path: Path) -> "Workspace":
    from pseudoalign.workspace import Workspace

    from .progress import progress_bars

    return Workspace(path, progress=context.with_resource(progress_bars()))


workspace_argument = click.argument(
    "workspace", metavar="WS", type=click.Path(file_okay=False, path_type=Path), callback=_open_workspace
)
