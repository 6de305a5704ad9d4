from typing import TYPE_CHECKING

import click

from pseudoalign.cli.options import workspace_argument
from pseudoalign.cli.output import format_option, write_rows

if TYPE_CHECKING:
    from pseudoalign.workspace import Workspace


@click.command()
@workspace_argument
@click.option("--verify", is_flag=True, help="First check every file against its checksum, and name any damage.")
@format_option("json")
def info(workspace: "Workspace", verify: bool, form: str) -> None:
    """Show the languages, dates and model, and whether a refit is due.

    The rows are the languages, and the rest follows on stderr. `--format json` puts all of it in one object.
    """
    import orjson

    from pseudoalign.info import LanguageInfo

    found = workspace.info(verify=verify)
    if form == "json":
        whole = found._asdict() | {"languages": [language._asdict() for language in found.languages]}
        click.echo(orjson.dumps(whole, default=str, option=orjson.OPT_INDENT_2).decode())
        return
    write_rows(LanguageInfo._fields, found.languages, form)
    fit = "".join(f", {name} {value}" for name, value in found.fit.items() if isinstance(value, str | int | float))
    notes = [f"Model: {found.model or 'none'}{fit}"]
    notes += (f"Published: {target}, with model {model}" for target, model in found.published.items())
    if found.remembered:
        notes.append(f"The next `align` uses again: {', '.join(found.remembered)}")
    if found.marks:
        notes.append(f"Pairs marked right or wrong: {found.marks:,}")
    if found.moves:
        notes.append(f"Documents moved between stories: {found.moves:,}")
    if found.lucene:
        notes.append(f"Lucene index: {found.lucene}")
    if verify:
        notes.append("Every file matches its checksum.")
    if found.refit:
        notes.append(f"Run `pseudoalign align`: {'; '.join(found.refit)}.")
    elif found.model:
        notes.append("No refit is due.")
    click.echo("\n".join(notes), err=True)
