"""`--format` and `-o FILE`: in what form results are written, and where."""

import contextlib
import functools
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import click

from .options import Decorator, given_paths

_SUFFIXES = {".ndjson": "jsonl", ".tab": "tsv", ".run": "trec", ".align": "pharaoh"}
"""Beside those that are the name of a format."""
_PLAIN = ("", ".txt")


def output_options(forms: Sequence[str], default: Callable[[], str], default_help: str) -> Decorator:
    """The command gets the format as `form` and writes to stdout, which stands for the file if one is given."""

    def decorate(command: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(command)
        def with_output(*arguments: Any, output: Path | None, form: str | None, **options: Any) -> Any:
            form = _form_of(output, form, forms) if output else form
            if form == "xlsx" and not output and sys.stdout.isatty():
                raise click.UsageError("A workbook cannot be shown here. Send it to a file: -o results.xlsx")
            with _redirected(output) if output else contextlib.nullcontext():
                return command(*arguments, form=form or default(), **options)

        click.option(
            "-o",
            "--output",
            type=click.Path(dir_okay=False, readable=False, path_type=Path),
            callback=lambda context, parameter, path: None if str(path) == "-" else path,
            help="Write to this file, in the format that its suffix names.",
        )(with_output)
        return click.option(
            "--format",
            "form",
            type=click.Choice(forms, case_sensitive=False),
            help=f"How to write the results.  [default: {default_help}]",
        )(with_output)

    return decorate


def _form_of(path: Path, given: str | None, forms: Sequence[str]) -> str | None:
    suffix = path.suffix.lower()
    named = _SUFFIXES.get(suffix, suffix[1:])
    if named in forms and given in (None, named):
        click.get_current_context().set_parameter_source("form", click.core.ParameterSource.COMMANDLINE)
        return named
    if given and (named in forms or named in ("xlsx", "gz")):
        raise click.UsageError(f"{path} would not hold what its name says: it is --format {given}.")
    if not given and suffix not in _PLAIN:
        known = ", ".join(f".{form}" for form in forms if form not in ("table", "moses"))
        raise click.UsageError(f"{path}: this command writes no {suffix} files. Name it {known}, or give --format.")
    return given


@contextlib.contextmanager
def _redirected(path: Path) -> Iterator[None]:
    """An earlier file of that name stays as it was until the new one is whole."""
    if not path.parent.is_dir():
        raise click.UsageError(f"-o: there is no folder {path.parent}.")
    if path.exists() and any(path.samefile(source) for source in given_paths(but="output")):
        raise click.UsageError(f"-o would overwrite the input {path}.")
    is_device = path.exists() and not path.is_file()
    target = path if is_device else path.resolve()
    partial = target if is_device else target.with_name(f".{target.name}.{os.getpid()}.partial")
    try:
        with partial.open("w", encoding="utf-8", newline="") as file, contextlib.redirect_stdout(file):
            yield
        if not is_device:
            if target.exists():
                partial.chmod(target.stat().st_mode)
            partial.replace(target)
    finally:
        if not is_device:
            partial.unlink(missing_ok=True)
