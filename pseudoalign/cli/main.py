"""The entry point: gathers the commands, and turns errors into a message and an exit status."""

import importlib
import io
import logging
import pkgutil
import sys

import click

from pseudoalign_types import PseudoalignError

from . import commands
from .options import add_encoding_option
from .progress import Notes


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly on this one.
        except (PseudoalignError, OSError) as error:
            raise click.ClickException(str(error)) from error


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="pseudoalign")
def main() -> None:
    """Find the same story, and the same topic, across languages."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Containers often set PYTHONUNBUFFERED, which would cost a system call for each row.
        sys.stdout.reconfigure(encoding="utf-8", newline="", write_through=False)
    notes = logging.getLogger("pseudoalign")
    notes.handlers = [Notes()]
    notes.setLevel(logging.INFO)


for _module in pkgutil.iter_modules(commands.__path__, f"{commands.__name__}."):
    for _value in vars(importlib.import_module(_module.name)).values():
        if isinstance(_value, click.Command):
            add_encoding_option(_value)
            main.add_command(_value)
