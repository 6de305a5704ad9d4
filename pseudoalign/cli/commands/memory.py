from pathlib import Path

import click

from ..destination import output_options
from ..options import name_value_pairs
from ..sentence_options import write_memory


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--langs", nargs=2, metavar="LA LB", help="The source and target language, if FILE does not say.")
@click.option(
    "--field",
    "fields",
    metavar="NAME=VALUE",
    multiple=True,
    callback=name_value_pairs,
    help="A field for every unit, such as client=Acme; may repeat.",
)
@output_options(["tmx"], lambda: "tmx", "tmx")
def memory(file: Path, langs: tuple[str, str] | None, fields: list[tuple[str, str]], form: str) -> None:
    """Make a TMX file from a corrected sheet of sentence pairs.

    FILE is a table that `sentences` or `bitext` wrote, or an XLIFF, PO or TMX file. Columns that you added become
    fields. Rows with an empty side, and untranslated ones, are left out.
    """
    from pseudoalign.sentence_pairs import memories

    write_memory(memories.memory(file, langs=langs or (), fields=dict(fields)), ())
