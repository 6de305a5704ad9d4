import shlex
import sys
from pathlib import Path

import click

from ..output import write_rows
from ..progress import progress_bars
from .stories import write_stories


@click.command()
@click.argument("folder", metavar="[WS]", type=click.Path(file_okay=False, path_type=Path), default="demo-workspace")
def demo(folder: Path) -> None:
    """Show stories and search on a sample of news in three scripts.

    The workspace is made in WS, by default ./demo-workspace.
    """
    from pseudoalign.demo.tour import SAMPLE
    from pseudoalign.stories.listing import StoryDocument
    from pseudoalign.workspace import Workspace

    def show(command: str, *arguments: object) -> None:
        line = shlex.join([command, str(folder), *map(str, arguments)])
        click.secho(f"  {_launcher()} {line}", fg="cyan")

    click.secho("A sample of fictional, model-written news in English, Russian and Arabic.", bold=True)
    with progress_bars() as progress:
        workspace = Workspace(folder, progress=progress)
        examples = workspace.demo()
    largest = workspace.stories(lang="en", k=3)
    click.secho("\nThe largest stories, each one event in every language and outlet:", bold=True)
    show("stories", "--lang", "en", "-k", 3)
    write_stories(largest, "table")
    click.secho("\nWho had the first of them first:", bold=True)
    show("stories", "--story", largest[0].story, "--documents")
    write_rows(StoryDocument._fields, workspace.story_documents(story=largest[0].story), "table")
    click.secho("\nWhat English readers have missed:", bold=True)
    show("stories", "--missing", "en", "-k", 1, "--lang", "en")
    write_stories(workspace.stories(missing="en", k=1, lang="en"), "table")
    for caption, options, hits in examples:
        click.secho(f"\n{caption}", bold=True)
        flags = {"text": [], "k": ["-k"]}
        show("search", *(part for name, value in options.items() for part in (*flags.get(name, [f"--{name}"]), value)))
        rows = [(hit.rank, hit.lang, hit.id, hit.score, hit.date, hit.title) for hit in hits]
        write_rows(["rank", "lang", "id", "score", "date", "title"], rows, "table")
    click.secho("\nGo on with:", bold=True)
    show("serve")
    show("search", "спутник на орбите", "--explain")
    show("pairs")
    show("evaluate", "--gold", SAMPLE / "gold.tsv")


def _launcher() -> str:
    """After `make demo` the command is in an environment that the user's shell does not have on its PATH."""
    started = Path(sys.argv[0])
    here = started.name == "pseudoalign" and started.is_relative_to(Path.cwd())
    return shlex.quote(str(started.relative_to(Path.cwd()))) if here else "pseudoalign"
