"""The commands that read the space: search, neighbors, pairs and evaluate."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ..elastic import es_option, index_option
from ..options import EXISTING, name_value_pairs, workspace_argument
from ..output import format_option, write_columns, write_rows

if TYPE_CHECKING:
    from pseudoalign.pairs.listing import Pair
    from pseudoalign.search.queries import Hit
    from pseudoalign.workspace import Workspace


def _filter_options(command: Callable[..., Any]) -> Callable[..., Any]:
    for option in (
        click.option("--within", metavar="3d", help="At most this far from the document's date: d, w, m or y."),
        click.option("--until", metavar="DATE", help="Up to the end of this day, month or year."),
        click.option("--since", metavar="DATE", help="From the start of this day, month or year."),
        click.option(
            "--to", metavar="L", multiple=True, help="A language of the results; may repeat.  [default: all others]"
        ),
    ):
        command = option(command)
    return command


_k_option = click.option("-k", type=int, default=10, show_default=True, help="How many results for each query.")
_field_option = click.option(
    "--filter",
    metavar="FIELD=VALUE",
    multiple=True,
    callback=name_value_pairs,
    help="A value of a field of yours, or FIELD!=VALUE. Several of one field mean any of them.",
)
_explain_option = click.option(
    "--explain", is_flag=True, help="Show the term pairs and the date evidence of each match."
)


@click.command()
@workspace_argument
@click.argument("text", nargs=-1, callback=lambda context, parameter, words: " ".join(words) if words else None)
@click.option("--like", metavar="ID", help="Search with a stored document.")
@click.option(
    "--queries", type=click.Path(exists=True, allow_dash=True), help="A file of id<TAB>text lines, or - for stdin."
)
@click.option("--lang", metavar="L", help="The language of the query.  [default: the one that fits it best]")
@_filter_options
@_field_option
@click.option("--all-words", is_flag=True, help="Only documents that have every word.")
@click.option("--indexed-after", metavar="TIME", help="Only documents indexed after this time, as 2025-03-01T06:00Z.")
@_k_option
@es_option
@index_option
@click.option("--show-query", is_flag=True, help="Print the plain kNN request for --index, and do not search.")
@_explain_option
@format_option("trec")
def search(workspace: "Workspace", show_query: bool, explain: bool, form: str, **options: Any) -> None:
    """Find documents in other languages, by text or by example.

    In a text, "quoted words" must all be there, and a -word must not. Put such a text in single quotes.
    """
    from pseudoalign.search.queries import Hit

    if not show_query:
        _write_explained(Hit._fields, workspace.search(explain=explain, **options), explain, form)
    elif options["index"]:
        if options.pop("all_words") | bool(options.pop("indexed_after")):
            raise click.UsageError("--show-query prints a kNN request, which has no --all-words or --indexed-after.")
        click.echo(workspace.show_query(**options))
    else:
        raise click.UsageError("--show-query needs --index.")


@click.command()
@workspace_argument
@click.option("--lang", metavar="L", required=True, help="The language whose documents ask.")
@_filter_options
@_field_option
@_k_option
@format_option("trec")
def neighbors(workspace: "Workspace", form: str, **options: Any) -> None:
    """List every document's best matches: the pseudo-alignment."""
    from pseudoalign.search.neighbors import Neighbor

    write_columns(Neighbor._fields, workspace.neighbors(**options).blocks, form)


@click.command()
@workspace_argument
@click.option("--lang", metavar="L", help="Only pairs with this language, which comes first.")
@_filter_options
@_field_option
@click.option("--min-confidence", type=float, help="The least probability of being right.  [default: 0.5]")
@click.option("--marked", is_flag=True, help="List the pairs that were marked, each as right or wrong.")
@_explain_option
@format_option()
def pairs(workspace: "Workspace", marked: bool, form: str, **options: Any) -> None:
    """List the one-to-one pairs that tell the same story."""
    from pseudoalign.pairs.listing import Pair
    from pseudoalign.review.listing import Mark

    if not marked:
        _write_explained(Pair._fields, workspace.pairs(**options), options["explain"], form)
    elif options.pop("explain") | (options.pop("min_confidence") is not None):
        raise click.UsageError("--marked lists your own verdicts, and has no --explain or --min-confidence.")
    else:
        write_rows(Mark._fields, marks := workspace.marks(**options), form)
        if not marks:
            click.echo("No results.", err=True)


@click.command()
@workspace_argument
@click.option("--gold", type=EXISTING, required=True, help="The true pairs, as for `align --pairs`.")
@click.option("--lang", metavar="L", help="Only from this language.")
@_filter_options
@click.option("--topic-field", default="topics", show_default=True, help="The field with topic labels, for TMRR.")
@format_option()
def evaluate(workspace: "Workspace", gold: Path, form: str, **options: Any) -> None:
    """Measure MRR, P@1 and TMRR against true pairs."""
    from pseudoalign.pairs.evaluation import Evaluation

    write_rows(Evaluation._fields, workspace.evaluate(gold, **options), form)


def _write_explained(fields: Sequence[str], rows: "Sequence[Hit | Pair]", explain: bool, form: str) -> None:
    """The last field, the explanation, becomes two columns of text or none."""

    def cells(row: "Hit | Pair") -> tuple[Any, ...]:
        why = row.explanation
        return (*row[:-1], why.term_summary(), why.date_summary()) if why else row[:-1]

    write_rows([*fields[:-1], *(["terms", "dates"] if explain else [])], map(cells, rows), form)
    if not rows:
        click.echo("No results.", err=True)
