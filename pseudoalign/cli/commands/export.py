from pathlib import Path
from typing import TYPE_CHECKING

import click

from pseudoalign.cli.options import workspace_argument

if TYPE_CHECKING:
    from pseudoalign.workspace import Workspace


@click.command()
@workspace_argument
@click.argument("target", type=click.Path(path_type=Path))
@click.option("--lang", metavar="L", help="Only the documents of this language.")
@click.option("--no-vectors", is_flag=True, help="Leave out the vectors.")
@click.option("--model", is_flag=True, help="Write the model alone to the folder TARGET, for `enrich` workers.")
def export(workspace: "Workspace", target: Path, lang: str | None, no_vectors: bool, model: bool) -> None:
    """Write documents and vectors to Parquet, or the model to a folder."""
    if not model:
        workspace.export(target, lang=lang, vectors=not no_vectors)
    elif lang or no_vectors:
        raise click.UsageError("--model writes the whole model and no documents: leave out --lang and --no-vectors.")
    else:
        workspace.export_model(target)
