from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from aligner.documents.methods import DEFAULT_METHOD, METHODS

from ..options import EXISTING, workspace_argument
from ..paper_options import paper_options

if TYPE_CHECKING:
    from pseudoalign.workspace import Workspace


@click.command()
@workspace_argument
@click.option("--pairs", type=EXISTING, help="Known pairs: a table with the columns lang_a id_a lang_b id_b.")
@click.option("--pairs-by-id", is_flag=True, help="Take documents with equal ids or file names as known pairs.")
@click.option(
    "--bitext",
    type=EXISTING,
    multiple=True,
    help="Translations to learn from, never searched or published: TMX, XLIFF, PO, or two Moses files (give it twice).",
)
@click.option("--lexicon", type=EXISTING, multiple=True, help="A glossary of yours, for search by words; may repeat.")
@click.option("--encoder", metavar="NAME", help="A sentence-transformers model to use as one more view.")
@click.option("--method", type=click.Choice(list(METHODS)), help=f"[default: as before, or {DEFAULT_METHOD}]")
@click.option(
    "--forget",
    type=click.Choice(["pairs", "bitext", "lexicon", "method", "encoder", "all"]),
    multiple=True,
    help="Clear what an earlier run was given; may repeat.",
)
@click.option("--if-due", is_flag=True, help="Do nothing unless `info` says that a refit is due: for cron.")
@click.option("--dimensions", type=int, help="manifold, lsi: dimensions of the space.  [default: 300]")
@paper_options
def align(
    workspace: "Workspace",
    pairs: Path | None,
    pairs_by_id: bool,
    bitext: tuple[Path, ...],
    lexicon: tuple[Path, ...],
    if_due: bool,
    **options: Any,
) -> None:
    """Fit one space for all languages, from known pairs or none.

    The pairs, bitext, glossary, method and encoder are remembered until you give others or --forget them.
    """
    if if_due:
        if not (reasons := workspace.info().refit):
            click.echo("No refit is due, so nothing was changed.", err=True)
            return
        click.echo(f"A refit is due: {'; '.join(reasons)}.", err=True)
    given = {name: value for name, value in options.items() if value is not None}
    workspace.align(pairs, pairs_by_id=pairs_by_id or None, bitext=bitext or None, lexicon=lexicon or None, **given)
