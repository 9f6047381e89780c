"""Arguments and options that several commands share."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Context, Option

from harvester.cli.views import DEFAULT_ROWS
from harvester.model.errors import HarvesterError
from harvester.workspace import DEFAULT_FOLDER, Workspace


def _complete_class(context: Context, incomplete: str) -> list[str]:
    try:
        classes = Workspace(context.params.get("workspace") or DEFAULT_FOLDER).knowledge.classes()
    except HarvesterError:
        return []
    return [stored.name for stored in classes if stored.name.startswith(incomplete)]


Folder = Annotated[str, Option("--workspace", "-w", metavar="DIR", help="The workspace folder.")]
Json = Annotated[bool, Option("--json", help="Print JSON instead of a table.")]
Class = Annotated[str, Argument(metavar="CLASS", help="A harvested class.", autocompletion=_complete_class)]
Classes = Annotated[
    list[str] | None,
    Argument(
        metavar="[CLASS]...", help="Harvested classes; every one if none is given.", autocompletion=_complete_class
    ),
]
OutputFile = Annotated[
    Path | None, Option("--output", "-o", metavar="FILE", help="Write here instead of to standard output.")
]
Since = Annotated[
    str | None,
    Option(metavar="RUN|DATE", help="Keep the members that are new since this run of `index`, or since this day."),
]
Force = Annotated[bool, Option("--force", help="Replace the output file even if harvester did not write it.")]
Limit = Annotated[
    int | None,
    Option(
        "--limit",
        "-n",
        min=0,
        metavar="N",
        help=f"Rows to print; 0 prints all. {DEFAULT_ROWS} in a table unless given.",
    ),
]
Language = Annotated[str | None, Option(metavar="CODE", help="The language of a new index; detected unless given.")]
Column = Annotated[
    str | None, Option(metavar="HEADING", help="The column of names in a table: a heading, or a number from 1.")
]

Workers = Annotated[int | None, Option(metavar="N", help="Processes to work with; one a core unless given.")]
Cluster = Annotated[
    str | None, Option(metavar="ADDRESS", help="A Dask scheduler whose workers share your files, to do the work.")
]

TextField = Annotated[
    str | None, Option(metavar="FIELD", help="The JSON field or table column that holds a document's text.")
]
QueryColumn = Annotated[
    str | None, Option(metavar="HEADING", help="A log's column of queries: a heading, or a number from 1.")
]
CountColumn = Annotated[
    str | None, Option(metavar="HEADING", help="A log's column of counts: a heading, a number, or none.")
]
Encoding = Annotated[str | None, Option(metavar="NAME", help="The encoding of text files; detected unless given.")]


def names_from(typed: Sequence[str] | None, file: Path | None, column: str | None) -> list[str]:
    """Names on the command line, and those in a file."""
    if file is None:
        return list(typed or ())
    from harvester.readers.names import read_names

    return [*(typed or ()), *read_names(file, column)]


def format_option(formats: Collection[str], help: str) -> Any:
    return Option("--format", "-f", metavar="FORMAT", help=help, autocompletion=lambda: list(formats))
