"""The table of commands. A command parses options, calls `Workspace` and prints. Its docstring is its help."""

from __future__ import annotations

import errno
import inspect
import io
import os
import sys
from collections.abc import Callable, Iterable, Sequence
from importlib import import_module
from typing import Annotated, Any

import typer

from harvester.cli.output import say
from harvester.model.errors import HarvesterError, UsageError

# Each command, and the module that has a function of that name. A run imports only the one that it needs.
COMMANDS = {
    "index": "sources",
    "crawl": "sources",
    "forget": "sources",
    "status": "upkeep",
    "check": "upkeep",
    "harvest": "harvesting",
    "rerank": "harvesting",
    "restore": "harvesting",
    "refine": "tagging",
    "serve": "serving",
    "show": "reading",
    "why": "reading",
    "queue": "reading",
    "facts": "asking",
    "relate": "asking",
    "ask": "asking",
    "mark": "correcting",
    "merge": "correcting",
    "split": "correcting",
    "rename": "correcting",
    "cut": "correcting",
    "mute": "correcting",
    "undo": "correcting",
    "drop": "correcting",
    "export": "exporting",
    "annotate": "exporting",
    "audit": "comparing",
    "evaluate": "comparing",
    "train": "tagging",
    "train-ranker": "ranker_training",
    "tag": "tagging",
    "score": "tagging",
    "coref": "resolving",
    "dedupe": "resolving",
}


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


def _help(function: Callable[..., None]) -> dict[str, Any]:
    """The docstring, with its examples moved to the end and kept from being wrapped."""
    text, _, examples = (inspect.getdoc(function) or "").partition("Examples:")
    return {"help": text.strip(), "epilog": f"\b\nExamples:{examples}"}


def build_app(names: Iterable[str] = COMMANDS) -> typer.Typer:
    app = typer.Typer(
        no_args_is_help=True,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    )
    app.callback(**_help(harvester))(harvester)
    for name in names:
        command = getattr(import_module(f"harvester.cli.{COMMANDS[name]}"), name.replace("-", "_"))
        app.command(name, **_help(command))(command)
    return app


def run(arguments: Sequence[str]) -> int:
    """Run one command line, and return its exit status: 0, or 1 on failure, or 2 on wrong use."""
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            # Data is UTF-8 whatever the locale, and a file name that is not must not end the run.
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    app = build_app(arguments[:1] if arguments and arguments[0] in COMMANDS else COMMANDS)
    try:
        try:
            app(args=arguments, prog_name="harvester")
        finally:
            _flush_output()
    except SystemExit as ended:
        return int(ended.code or 0)
    except BrokenPipeError:  # the reader, such as `head`, has all that it wants
        return 1
    except (HarvesterError, OSError) as error:
        for number, line in enumerate(_describe(error).splitlines()):
            say(line if number else f"Error: {line}", "red")
        return 2 if isinstance(error, UsageError) else 1
    return 0


def _describe(error: Exception) -> str:
    if isinstance(error, OSError) and error.errno == errno.ENOSPC:
        return f"{error.strerror}. Free some, or write elsewhere."
    return str(error)


def _flush_output() -> None:
    try:
        sys.stdout.flush()
    except OSError:
        # Python would try again as it exits, and print that failure its own way.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise
