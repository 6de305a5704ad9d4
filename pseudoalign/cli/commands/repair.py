from typing import TYPE_CHECKING

import click

from pseudoalign.cli.options import workspace_argument

if TYPE_CHECKING:
    from pseudoalign.workspace import Workspace


@click.command()
@workspace_argument
def repair(workspace: "Workspace") -> None:
    """Make a damaged Lucene index, model or vectors again from the documents."""
    workspace.repair()
