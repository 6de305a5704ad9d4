import re
import sys
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from pseudoalign.cli.elastic import es_option, query_option
from pseudoalign.cli.layout_options import layout_options
from pseudoalign.cli.options import EXISTING, workspace_argument

if TYPE_CHECKING:
    from indexer.reading.layout import Layout
    from pseudoalign.workspace import Workspace


def _gloss_options(command: Callable[..., Any]) -> Callable[..., Any]:
    text = "A reader's language to write the field gloss.L in; may repeat.  [default: as before, or en, or the largest]"
    command = click.option("--no-gloss", is_flag=True, help="Write no gloss.")(command)
    return click.option("--gloss", metavar="L", multiple=True, help=text)(command)


def _gloss(gloss: tuple[str, ...], no_gloss: bool) -> tuple[str, ...] | None:
    if gloss and no_gloss:
        raise click.UsageError("Give --gloss or --no-gloss, not both.")
    return gloss if gloss or no_gloss else None


@click.command("publish")
@workspace_argument
@es_option
@click.option("--index", metavar="ALIAS", required=True, help="The name that applications search.")
@click.option("--shards", type=click.IntRange(1, 1024), help="Primary shards.  [default: as before, or 1]")
@click.option(
    "--definition",
    type=EXISTING,
    metavar="FILE",
    help="JSON with settings and mappings of your own.  [default: as before]",
)
@_gloss_options
def publish_command(
    workspace: "Workspace", es: str | None, index: str, shards: int | None, definition: Path | None, **gloss: Any
) -> None:
    """Put the documents and their vectors in Elasticsearch, with no downtime.

    With an unchanged model, only additions, changes and deletions are sent. After a refit, a new index is filled and
    checked before the alias moves to it.
    """
    workspace.publish(es=es, index=index, shards=shards, definition=definition, gloss=_gloss(**gloss))


def _slice(context: click.Context, parameter: click.Parameter, given: str | None) -> tuple[int, int] | None:
    if given is None:
        return None
    if not (match := re.fullmatch(r"(\d{1,9})/(\d{1,9})", given.strip())):
        raise click.BadParameter("expected I/N, such as 0/4")
    return int(match[1]), int(match[2])


@click.command("enrich")
@workspace_argument
@es_option
@click.option("--index", metavar="NAME", required=True, help="The index, alias or pattern to add vectors to.")
@click.option("--slice", "part", metavar="I/N", callback=_slice, help="Do part I of N, from 0/N up to N-1/N.")
@query_option
@_gloss_options
@layout_options
def enrich_command(
    workspace: "Workspace",
    es: str | None,
    index: str,
    part: tuple[int, int] | None,
    query: str | None,
    layout: "Layout",
    **gloss: Any,
) -> None:
    """Add vectors and glosses to an existing Elasticsearch index, under the field pseudoalign.

    Only documents that are new, changed or embedded by another model are written. WS may hold the model alone.
    """
    workspace.enrich(es=es, index=index, slice=part, query=query, gloss=_gloss(**gloss), **asdict(layout))


@click.command("kibana")
@workspace_argument
@click.option("--index", metavar="ALIAS", required=True, help="The alias given to `publish`.")
@click.option("--url", metavar="URL", help="Import into this Kibana or space; `cloud` is that of the Cloud id.")
@click.option("-o", "--output", type=click.Path(dir_okay=False, path_type=Path), help="Write this .ndjson file.")
def kibana_command(workspace: "Workspace", index: str, url: str | None, output: Path | None) -> None:
    """A Kibana data view, saved searches and a dashboard for a published index.

    Without --url or --output, they go to stdout.
    """
    objects = workspace.kibana(index=index, url=url, output=output)
    if not (url or output):
        sys.stdout.write(objects)
