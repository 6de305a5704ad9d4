from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from pseudoalign.cli.elastic import es_option, query_option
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
@query_option
@click.option("--since", metavar="DATE", help="Only the documents of --index from this day, month or year on.")
@click.option("--until", metavar="DATE", help="Only the documents of --index up to the end of this day, month or year.")
@click.option("--skip-invalid", is_flag=True, help="List and pass over the documents of --index that cannot be read.")
def index_command(workspace: "Workspace", files: tuple[Path, ...], layout: "Layout", **remote: Any) -> None:
    """Add or replace documents. In an aligned workspace they are searchable at once.

    FILE is a table (JSON Lines, CSV, TSV, Parquet, Excel), one document (text, Markdown, HTML, DOCX, ODT, RTF, PDF,
    subtitles), a folder of such files, or - for stdin.
    After an error the workspace is as it was.
    """
    workspace.index(*files, **remote, **asdict(layout))
