from typing import TYPE_CHECKING, Any

import click

from ..options import workspace_argument
from ..output import TABLE_FORMATS, write_rows
from ..sentence_options import check_output, sentence_options, write_pairs

if TYPE_CHECKING:
    from pseudoalign.workspace import Workspace


@click.command()
@workspace_argument
@click.option("--lang", metavar="L", help="The source language.  [default: every two languages]")
@click.option("--to", metavar="L", multiple=True, help="A target language; may repeat.")
@click.option("--min-confidence", type=float, help="The least probability of a document pair.  [default: as for pairs]")
@click.option(
    "--min-score", type=float, default=0.5, show_default=True, help="The least probability of a sentence pair."
)
@click.option("--documents", is_flag=True, help="List the document pairs instead, each with its comparability.")
@sentence_options
def bitext(workspace: "Workspace", documents: bool, form: str, prefix: str | None, **options: Any) -> None:
    """Make a translation memory from the paired documents.

    Translations are aligned sentence by sentence, and documents that only share a subject are searched for
    sentences that they share. Duplicates and untranslated copies are dropped.
    """
    from pseudoalign.sentence_pairs.rows import BitextPair, ComparedDocuments

    if documents and form not in TABLE_FORMATS:
        raise click.UsageError(f"--documents is a table, which --format {form} cannot hold.")
    check_output(form, prefix)
    found = workspace.bitext(**options)
    if documents:
        write_rows(ComparedDocuments._fields, found.documents, form)
    else:
        write_pairs(
            BitextPair._fields, found.pairs, form, prefix, found.counts[0][:2] if len(found.counts) == 1 else ()
        )
