"""The command line. A command parses options, calls `Workspace` and prints. Its docstring is its help."""

from __future__ import annotations

import inspect
import io
import sys
from collections.abc import Callable, Sequence
from typing import Annotated

import typer

from harvester.cli import (
    asking,
    checking,
    correcting,
    exporting,
    harvesting,
    reading,
    resolving,
    serving,
    sources,
    tagging,
)
from harvester.cli.output import say
from harvester.model.errors import HarvesterError, UsageError

COMMANDS: list[Callable[..., None]] = [
    sources.index,
    sources.crawl,
    sources.forget,
    sources.status,
    harvesting.harvest,
    harvesting.rerank,
    tagging.refine,
    serving.serve,
    reading.show,
    reading.why,
    reading.queue,
    asking.facts,
    asking.relate,
    asking.ask,
    correcting.mark,
    correcting.merge,
    correcting.split,
    correcting.rename,
    correcting.cut,
    correcting.mute,
    correcting.undo,
    correcting.drop,
    exporting.export,
    exporting.annotate,
    checking.audit,
    checking.evaluate,
    tagging.train,
    tagging.tag,
    tagging.score,
    resolving.coref,
    resolving.dedupe,
]


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        typer.echo(f"harvester {version('instance-harvester')}")
        raise typer.Exit


def harvester(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version and exit.")
    ] = False,
) -> None:
    """Find every member of a class in your documents, with the evidence for each.

    Examples:
      harvester index pages/
      harvester harvest teas --seed Assam --seed Sencha
      harvester export teas -o teas.csv
    """


def _help(function: Callable[..., None]) -> dict[str, str]:
    """The docstring, with its examples moved to the end and kept from being wrapped."""
    text, _, examples = (inspect.getdoc(function) or "").partition("Examples:")
    return {"help": text.strip(), "epilog": f"\b\nExamples:{examples}"}


def build_app() -> typer.Typer:
    app = typer.Typer(
        no_args_is_help=True,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    )
    described = _help(harvester)
    app.callback(help=described["help"], epilog=described["epilog"])(harvester)
    for command in COMMANDS:
        described = _help(command)
        app.command(help=described["help"], epilog=described["epilog"])(command)
    return app


def main(arguments: Sequence[str] | None = None) -> None:
    """Exits 0, or 1 on failure, or 2 on wrong use."""
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            # Data is UTF-8 whatever the locale, and a file name that is not must not end the run.
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        build_app()(args=arguments, prog_name="harvester")
    except (HarvesterError, OSError) as error:
        for number, line in enumerate(str(error).splitlines()):
            say(line if number else f"Error: {line}", "red")
        sys.exit(2 if isinstance(error, UsageError) else 1)
