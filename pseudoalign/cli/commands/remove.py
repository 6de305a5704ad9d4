from pathlib import Path
from typing import TYPE_CHECKING

import click

from pseudoalign.cli.options import EXISTING, workspace_argument

if TYPE_CHECKING:
    from pseudoalign.workspace import Workspace


@click.command()
@workspace_argument
@click.argument("ids", metavar="[ID]...", nargs=-1)
@click.option("--ids", "listed", type=EXISTING, metavar="FILE", help="Remove the ids in this file, one a line.")
@click.option("--since", metavar="DATE", help="Remove documents from this day, month or year on.")
@click.option("--until", metavar="DATE", help="Remove documents up to the end of this day, month or year.")
@click.option("--all", "everything", is_flag=True, help="Remove every document, or every one of --lang.")
@click.option("--lang", metavar="L", help="Look only at this language.")
@click.option("--purge", is_flag=True, help="Erase removed and replaced text from the disk now, not at a later merge.")
def remove(
    workspace: "Workspace",
    ids: tuple[str, ...],
    listed: Path | None,
    since: str | None,
    until: str | None,
    everything: bool,
    lang: str | None,
    purge: bool,
) -> None:
    """Remove documents by id, by date or by language."""
    from indexer.reading.text import read_lines

    wanted = [*ids, *filter(None, map(str.strip, read_lines(listed)))] if listed else ids or None
    workspace.remove(wanted, lang=lang, since=since, until=until, everything=everything, purge=purge)
