from pathlib import Path
from typing import Any

import click

from ..progress import progress_bars
from ..sentence_options import check_output, sentence_options, write_pairs

_TEXT = click.Path(exists=True, allow_dash=True, path_type=Path)


@click.command()
@click.argument("a", type=_TEXT)
@click.argument("b", type=_TEXT)
@click.option("--langs", nargs=2, required=True, metavar="LA LB", help="The languages of A and B.")
@click.option("--presplit", is_flag=True, help="Each line is one sentence.")
@click.option("--comparable", is_flag=True, help="The texts only share some sentences, in any order.")
@click.option(
    "--method",
    type=click.Choice(["combined", "length"], case_sensitive=False),
    default="combined",
    show_default=True,
    help="All evidence, or plain Gale-Church.",
)
@click.option("--min-score", type=float, help="The least probability of a row.  [default: 0, or 0.5 if comparable]")
@sentence_options
def sentences(a: Path, b: Path, langs: tuple[str, str], form: str, prefix: str | None, **options: Any) -> None:
    """Align the sentences of two texts.

    A and B are text, Markdown, HTML, DOCX, ODT, RTF, PDF or subtitle files. Or they are two folders in which a text
    and its translation have the same name, less a language suffix such as _de.
    """
    check_output(form, prefix, langs, (a, b))
    from pseudoalign.sentence_pairs import aligning
    from pseudoalign.sentence_pairs.rows import SentencePair

    with progress_bars() as progress:
        rows = aligning.sentences(a, b, langs=langs, progress=progress, **options)
    write_pairs(SentencePair._fields, rows, form, prefix, langs)
