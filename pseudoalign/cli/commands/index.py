from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

from pseudoalign.cli.elastic import es_option
from pseudoalign.cli.layout_options import layout_options
from pseudoalign.cli.options import workspace_argument

if TYPE_CHECKING:
    from indexer.reading.layout import Layout
    from pseudoalign.workspace import Workspace


@click.command("index")
@workspace_argument
@click.argument("files", metavar="[FILE]...", nargs=-1, type=click.Path(exists=True, allow_dash=True, path_type=Path))
@layout_options
@es_option
@click.option("--index", metavar="NAME", help="Read this Elasticsearch index, alias or pattern in place of files.")
def index_command(
    workspace: "Workspace", files: tuple[Path, ...], layout: "Layout", es: str | None, index: str | None
) -> None:
    """Add or replace documents. In an aligned workspace they are searchable at once.

    FILE is JSON Lines, CSV, TSV, Parquet, Excel, a folder of such files or of text, Markdown and HTML, or - for stdin.
    After an error the workspace is as it was.
    """
    workspace.index(*files, es=es, index=index, **asdict(layout))
