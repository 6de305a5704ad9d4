import sys
from pathlib import Path
from typing import Any

import click

from pseudoalign.cli.output import format_option, write_rows
from pseudoalign.cli.progress import progress_bars
from pseudoalign.word_pairs import choices

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)

_langs = click.option("--langs", nargs=2, required=True, metavar="LA LB", help="The two languages, in order.")
_pretokenized = click.option("--pretokenized", is_flag=True, help="The tokens are what stands between spaces.")
_model = click.option("--model", type=_FILE, help="Apply a model that `words --save-model` wrote; learn nothing.")
_symmetrize = click.option(
    "--symmetrize",
    type=click.Choice(choices.SYMMETRIZATIONS, case_sensitive=False),
    default="posterior",
    show_default=True,
    help="How the two directions become one set of links.",
)


@click.command()
@click.argument("a", type=_FILE)
@click.argument("b", type=_FILE)
@_langs
@_pretokenized
@_symmetrize
@_model
@click.option("--save-model", type=click.Path(dir_okay=False, path_type=Path), help="Write the model to this file.")
@click.option("--probabilities", is_flag=True, help="In Pharaoh lines, write each link as i-j:probability.")
@format_option("pharaoh", "tokens")
def words(a: Path, b: Path, save_model: Path | None, probabilities: bool, form: str, **options: Any) -> None:
    """Link the words of two line-parallel files.

    The format pharaoh has a line of i-j links for each input line. The format tokens puts before it the tokens that
    i and j count, with a tab after each sentence.
    """
    from pseudoalign.word_pairs import links

    if save_model and not save_model.parent.is_dir():
        raise click.BadParameter(f"there is no folder {save_model.parent}", param_hint="--save-model")
    if save_model and save_model.exists() and any(map(save_model.samefile, (a, b))):
        raise click.BadParameter(f"{save_model} is one of the texts", param_hint="--save-model")
    with progress_bars() as progress:
        alignment = links.words(a, b, progress=progress, **options)
    if save_model:
        alignment.save_model(save_model)
    lines = alignment.pharaoh(probabilities=probabilities)
    if form == "pharaoh":
        if not options["pretokenized"]:
            click.echo("Positions count words and numbers, not punctuation: --format tokens shows them.", err=True)
        sys.stdout.writelines(line + "\n" for line in lines)
    elif form == "tokens":
        for n, line in enumerate(lines):
            sys.stdout.write(f"{' '.join(alignment.tokens_a[n])}\t{' '.join(alignment.tokens_b[n])}\t{line}\n")
    else:
        write_rows(links.WordLink._fields, alignment, form)
    sys.stdout.flush()


@click.command()
@click.argument("a", type=_FILE)
@click.argument("b", type=_FILE)
@_langs
@_pretokenized
@click.option("--max-length", type=int, default=7, show_default=True, help="The most tokens in a phrase.")
@click.option("--min-count", type=int, default=1, show_default=True, help="Leave out pairs seen fewer times.")
@click.option("--links", type=_FILE, help="Take the links from this Pharaoh file.")
@_symmetrize
@_model
@click.option("--fragments", is_flag=True, help="List the parallel stretches of lines that only partly correspond.")
@format_option("moses")
@click.pass_context
def phrases(context: click.Context, /, a: Path, b: Path, fragments: bool, form: str, **options: Any) -> None:
    """Extract a phrase table from two line-parallel files.

    Unless it goes to a terminal or --format says otherwise, the table is written as Moses reads it.
    """
    from pseudoalign.word_pairs import phrase_table

    def given(name: str) -> bool:
        return context.get_parameter_source(name) is not click.core.ParameterSource.DEFAULT

    with progress_bars() as progress:
        if fragments:
            for name in ("max_length", "min_count", "links", "symmetrize"):
                if given(name):
                    raise click.UsageError(f"--{name.replace('_', '-')} is for a phrase table, not for --fragments.")
                del options[name]
            if form == "moses":
                raise click.UsageError("--format moses is for a phrase table, not for --fragments.")
            write_rows(phrase_table.Fragment._fields, phrase_table.fragments(a, b, progress=progress, **options), form)
            return
        pairs = phrase_table.phrases(a, b, progress=progress, **options)
        if form == "moses" or (form == "tsv" and not given("form")):
            sys.stdout.writelines(line + "\n" for line in pairs.moses())
            sys.stdout.flush()
        else:
            write_rows(phrase_table.PhrasePair._fields, pairs, form)


@click.command()
@click.argument(
    "sources", metavar="(WS | MEMORY | A B)", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path)
)
@_langs
@_pretokenized
@click.option(
    "--parallel/--comparable",
    default=None,
    help="Whether A and B translate each other line by line.  [default: told by the lengths of the lines]",
)
@click.option(
    "--method",
    "methods",
    type=click.Choice(choices.METHODS, case_sensitive=False),
    multiple=True,
    help="Use only this evidence; may repeat.  [default: all that apply]",
)
@click.option(
    "--measure",
    type=click.Choice(choices.MEASURES, case_sensitive=False),
    default="lcsr",
    show_default=True,
    help="How cognates are compared.",
)
@click.option("--keep-accents", is_flag=True, help="Compare cognates as written, with their accents and script.")
@click.option(
    "--seed",
    type=click.Choice(choices.SEEDS, case_sensitive=False),
    default="links",
    show_default=True,
    help="The known translations that co-occurrence starts from.",
)
@click.option("--terms/--no-terms", default=True, show_default=True, help="Whether to include multi-word terms.")
@click.option("--top", type=int, default=3, show_default=True, help="The most translations for one source.")
@click.option(
    "--min-score",
    type=float,
    help=f"Leave out lower scores.  [default: {choices.LEAST_SCORE}; {choices.LEAST_COMPARABLE_SCORE} for "
    "comparable text; 0 for one indirect method alone]",
)
@format_option("tbx")
def lexicon(sources: tuple[Path, ...], pretokenized: bool, parallel: bool | None, form: str, **options: Any) -> None:
    """Make a scored bilingual glossary.

    Give a workspace, a translation memory (TMX, XLIFF, PO or a corrected sheet), two texts or two folders.
    """
    from pseudoalign.word_pairs.rows import Entry
    from pseudoalign.word_pairs.tbx import as_tbx

    with progress_bars() as progress:
        if len(sources) > 2:
            raise click.UsageError("Give a workspace, a translation memory, two texts or two folders.")
        if len(sources) == 2 or not sources[0].is_dir():
            from pseudoalign.word_pairs import from_files

            a, b = sources[0], sources[1] if sources[1:] else None
            entries = from_files.lexicon(
                a, b, pretokenized=pretokenized, parallel=parallel, progress=progress, **options
            )
        elif pretokenized or parallel is not None:
            raise click.UsageError("--pretokenized, --parallel and --comparable are for text files.")
        else:
            from pseudoalign.workspace import Workspace

            entries = Workspace(sources[0], progress=progress).lexicon(**options)
    if form == "tbx":
        sys.stdout.writelines(as_tbx(entries, options["langs"]))
        sys.stdout.flush()
    else:
        write_rows(Entry._fields, entries, form)
