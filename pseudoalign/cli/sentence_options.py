"""The options and the output that `sentences` and `bitext` share."""

import sys
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from .output import format_option, write_rows

if TYPE_CHECKING:
    from pseudoalign.sentence_pairs.rows import BitextPair, SentencePair
    from pseudoalign.sentence_pairs.writing import Rows


def sentence_options(command: Callable[..., Any]) -> Callable[..., Any]:
    for option in (
        click.option(
            "--prefix", type=click.Path(dir_okay=False), help="With --format moses: write PREFIX.LA and PREFIX.LB."
        ),
        format_option("tmx", "moses"),
        click.option(
            "--encoder", metavar="MODEL", help="A sentence-transformers model, to mine comparable text. Slow."
        ),
        click.option(
            "--lexicon",
            type=click.Path(exists=True, dir_okay=False),
            help="A glossary: a table, TBX, OmegaT or hunalign.",
        ),
    ):
        command = option(command)
    return command


def check_output(form: str, prefix: str | None, langs: Iterable[str] = (), inputs: Iterable[Path] = ()) -> None:
    """Before the work, not after it."""
    from indexer.reading.languages import fold_language

    if (form == "moses") != (prefix is not None):
        raise click.UsageError("--format moses writes two files and --prefix names them: give both or neither.")
    if prefix is not None and click.get_current_context().params["output"]:
        raise click.UsageError("--format moses writes the two files that --prefix names: leave out -o.")
    if prefix is None:
        return
    if not Path(prefix).parent.is_dir():
        raise click.UsageError(f"--prefix: there is no folder {Path(prefix).parent}.")
    for path in (Path(f"{prefix}.{fold_language(lang)}") for lang in langs):
        if path.exists() and any(source.exists() and path.samefile(source) for source in inputs):
            raise click.UsageError(f"--prefix {prefix} would overwrite the input {path}.")


def write_pairs(
    columns: Sequence[str],
    rows: "Sequence[SentencePair | BitextPair]",
    form: str,
    prefix: str | None,
    langs: Sequence[str] = (),
) -> None:
    from pseudoalign.sentence_pairs.review import review_sheet
    from pseudoalign.sentence_pairs.writing import write_moses

    if prefix is not None:
        write_moses(rows, prefix, langs=langs)
    elif form == "tmx":
        write_memory(rows, langs)
    elif form == "jsonl":
        write_rows(columns, rows, form)
    else:
        columns, table = review_sheet(columns, rows, langs) if form == "xlsx" else (columns, rows)
        cells = ([",".join(map(str, cell)) if isinstance(cell, tuple) else cell for cell in row] for row in table)
        write_rows(columns, cells, form)


def write_memory(rows: "Rows", langs: Sequence[str]) -> None:
    from pseudoalign.sentence_pairs.writing import as_tmx

    sys.stdout.writelines(as_tmx(rows, langs))
    sys.stdout.flush()
