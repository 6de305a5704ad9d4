from typing import TYPE_CHECKING, Any

import click

from ..options import name_value_pairs, workspace_argument
from ..output import format_option, write_rows

if TYPE_CHECKING:
    from pseudoalign.stories.listing import Story
    from pseudoalign.workspace import Workspace


@click.command()
@workspace_argument
@click.option("--lang", metavar="L", help="The reader's language: for the titles, or key words where it has none.")
@click.option("--missing", metavar="L", help="Only the stories that have no document in this language.")
@click.option("--like", metavar="ID", help="Only the story of this document.")
@click.option("--story", type=int, help="Only the story with this id, or the one that it was merged into.")
@click.option("--since", metavar="DATE", help="Count documents from the start of this day, month or year.")
@click.option("--until", metavar="DATE", help="Count documents up to the end of this day, month or year.")
@click.option(
    "--filter",
    metavar="FIELD=VALUE",
    multiple=True,
    callback=name_value_pairs,
    help="Count documents with this value of a field of yours; may repeat.",
)
@click.option("--moved", is_flag=True, help="Count only the documents that were moved.")
@click.option("-k", type=int, help="How many stories.  [default: all]")
@click.option("--documents", is_flag=True, help="List each story's documents, the earliest first.")
@format_option()
def stories(workspace: "Workspace", documents: bool, form: str, **options: Any) -> None:
    """List the stories, the largest first: all documents on one event, in every language."""
    from pseudoalign.stories.listing import StoryDocument

    if documents:
        members = workspace.story_documents(**options)
        write_rows(StoryDocument._fields, members, form)
        found = len(members)
    else:
        listed = workspace.stories(**options)
        write_stories(listed, form)
        found = len(listed)
    if not found:
        click.echo("No results.", err=True)


@click.command()
@workspace_argument
@click.argument("document", metavar="ID")
@click.argument("to", metavar="STORY|out|back")
@click.option("--lang", metavar="L", help="The document's language, if its id stands in several.")
def move(workspace: "Workspace", document: str, to: Any, lang: str | None) -> None:
    """Move a document into a story, out into one of its own, or back.

    It prints the id of the story that the document is now in.
    """
    click.echo(workspace.move(document, int(to) if to.isdecimal() else to, lang=lang))


def write_stories(listed: "list[Story]", form: str) -> None:
    from pseudoalign.stories.listing import Story

    rows = listed if form == "jsonl" else ((*story[:2], " ".join(story.langs), *story[3:]) for story in listed)
    write_rows(Story._fields, rows, form)
