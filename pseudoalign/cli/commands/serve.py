from typing import TYPE_CHECKING, Any

import click

from ..options import workspace_argument

if TYPE_CHECKING:
    from pseudoalign.workspace import Workspace


@click.command()
@workspace_argument
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--port", type=click.IntRange(0, 65535), default=8765, show_default=True, help="0 takes any free port.")
@click.option(
    "--allow-host", "allow_hosts", metavar="NAME", multiple=True, help="A further name of this server; may repeat."
)
@click.option("--no-token", is_flag=True, help="Let every user of this machine in. For loopback only.")
def serve(workspace: "Workspace", **options: Any) -> None:
    """Serve a page to search, explore and check pairs on, and a JSON API.

    Open the address that is printed: it holds a new token. PSEUDOALIGN_TOKEN sets one of your own.
    """
    workspace.serve(**options)
