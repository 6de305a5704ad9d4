from typing import TYPE_CHECKING, Any

import click

from ..options import workspace_argument

if TYPE_CHECKING:
    from pseudoalign.workspace import Workspace


@click.command()
@workspace_argument
@click.option("--host", default="127.0.0.1", show_default=True, help="Any but loopback needs PSEUDOALIGN_TOKEN.")
@click.option("--port", type=click.IntRange(0, 65535), default=8765, show_default=True, help="0 takes any free port.")
@click.option(
    "--allow-host", "allow_hosts", metavar="NAME", multiple=True, help="A further name of this server; may repeat."
)
def serve(workspace: "Workspace", **options: Any) -> None:
    """Serve a page to search, explore and check pairs on, and a JSON API."""
    workspace.serve(**options)
