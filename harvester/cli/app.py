"""The table of commands. A command parses options, calls `Workspace` and prints. Its docstring is its help."""

from __future__ import annotations

import errno
import inspect
import io
import os
import sys
from collections.abc import Callable, Iterable, Sequence
from enum import StrEnum
from importlib import import_module
from typing import Annotated, Any, NamedTuple

import typer
from typer.core import TyperArgument, TyperCommand, TyperGroup

from harvester.cli.output import say
from harvester.cli.saved_output import with_output_recorded
from harvester.model.errors import HarvesterError, UsageError


class Group(StrEnum):
    """The headings of `--help`, in order."""

    FIRST = "Start here"
    READING = "Read a list and ask about it"
    CORRECTING = "Correct a list"
    COMPARING = "Use your own lists and logs"
    SOURCES = "Look after sources and the workspace"
    MODELS = "Train and run models"


class Command(NamedTuple):
    module: str  # which has a function of the command's name. A run imports only the one that it needs
    group: Group


COMMANDS = {
    "index": Command("sources", Group.FIRST),
    "discover": Command("discovering", Group.FIRST),
    "harvest": Command("harvesting", Group.FIRST),
    "serve": Command("serving", Group.FIRST),
    "why": Command("reading", Group.FIRST),
    "export": Command("exporting", Group.FIRST),
    "show": Command("reading", Group.READING),
    "count": Command("counting", Group.READING),
    "facts": Command("asking", Group.READING),
    "relate": Command("asking", Group.READING),
    "ask": Command("asking", Group.READING),
    "queue": Command("reviewing", Group.CORRECTING),
    "groups": Command("reviewing", Group.CORRECTING),
    "sources": Command("reviewing", Group.CORRECTING),
    "mark": Command("correcting", Group.CORRECTING),
    "move": Command("correcting", Group.CORRECTING),
    "merge": Command("correcting", Group.CORRECTING),
    "split": Command("correcting", Group.CORRECTING),
    "unalias": Command("deleting", Group.CORRECTING),
    "unlabel": Command("deleting", Group.CORRECTING),
    "rename": Command("correcting", Group.CORRECTING),
    "cut": Command("correcting", Group.CORRECTING),
    "trust": Command("correcting", Group.CORRECTING),
    "mute": Command("correcting", Group.CORRECTING),
    "undo": Command("correcting", Group.CORRECTING),
    "drop": Command("correcting", Group.CORRECTING),
    "rerank": Command("harvesting", Group.CORRECTING),
    "edit": Command("harvesting", Group.CORRECTING),
    "refine": Command("tagging", Group.CORRECTING),
    "restore": Command("harvesting", Group.CORRECTING),
    "audit": Command("comparing", Group.COMPARING),
    "evaluate": Command("comparing", Group.COMPARING),
    "annotate": Command("exporting", Group.COMPARING),
    "crawl": Command("sources", Group.SOURCES),
    "forget": Command("sources", Group.SOURCES),
    "status": Command("upkeep", Group.SOURCES),
    "check": Command("upkeep", Group.SOURCES),
    "train": Command("tagging", Group.MODELS),
    "train-ranker": Command("ranker_training", Group.MODELS),
    "tag": Command("tagging", Group.MODELS),
    "score": Command("tagging", Group.MODELS),
    "coref": Command("resolving", Group.MODELS),
    "dedupe": Command("resolving", Group.MODELS),
}


def commands_of(group: Group) -> list[str]:
    return [name for name, command in COMMANDS.items() if command.group is group]


class _GroupedHelp(TyperGroup):
    def format_options(self, ctx: Any, formatter: Any) -> None:
        """The commands come before the options, under their headings and with their whole first lines."""
        width = max(map(len, COMMANDS))
        for group in Group:
            with formatter.section(group):
                formatter.write_dl([(name.ljust(width), summary_of(self, name)) for name in commands_of(group)])
        super().format_options(ctx, formatter)

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        """They are written with the options."""


class _PlainHelp(TyperCommand):
    """Shows each argument as its metavar is written. Typer would add its Python type, and more brackets."""

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        return ["[OPTIONS]", *(name for name, _ in self._arguments())]

    def format_options(self, ctx: Any, formatter: Any) -> None:
        options = [each.get_help_record(ctx) for each in self.get_params(ctx) if not isinstance(each, TyperArgument)]
        for heading, rows in ("Arguments", self._arguments()), ("Options", list(filter(None, options))):
            if rows:
                with formatter.section(heading):
                    formatter.write_dl(rows)

    def _arguments(self) -> list[tuple[str, str]]:
        arguments = [each for each in self.params if isinstance(each, TyperArgument)]
        return [(each.metavar or str(each.name).upper(), each.help or "") for each in arguments]


def summary_of(app: TyperGroup, name: str) -> str:
    return (app.commands[name].help or "").splitlines()[0]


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
      harvester discover
      harvester harvest teas --seed Assam --seed Sencha
      harvester export teas -o teas.csv
    """


def _help(function: Callable[..., None]) -> dict[str, Any]:
    """The docstring, with its examples moved to the end and kept from being wrapped."""
    text, _, examples = (inspect.getdoc(function) or "").partition("Examples:")
    return {"help": text.strip(), "epilog": f"\b\nExamples:{examples}"}


def build_app(names: Iterable[str] = COMMANDS) -> typer.Typer:
    app = typer.Typer(
        cls=_GroupedHelp,
        no_args_is_help=True,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    )
    app.callback(**_help(harvester))(harvester)
    for name in names:
        command = getattr(import_module(f"harvester.cli.{COMMANDS[name].module}"), name.replace("-", "_"))
        prints_results = COMMANDS[name].group not in (Group.SOURCES, Group.MODELS)
        app.command(name, cls=_PlainHelp, **_help(command))(
            with_output_recorded(command) if prints_results else command
        )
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
