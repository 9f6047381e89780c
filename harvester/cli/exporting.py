"""Commands that write files for other tools."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from harvester.cli import options as o
from harvester.cli.output import count_of, say, say_progress, some
from harvester.cli.views import say_skipped
from harvester.exporters import FORMATS
from harvester.outputs.guard import Output
from harvester.workspace import DEFAULT_FOLDER, Workspace


def export(
    classes: o.Classes = None,
    format_name: Annotated[
        str | None,
        o.format_option(
            FORMATS, f"One of {', '.join(FORMATS)}. Unless given, it follows the output's suffix, or is txt."
        ),
    ] = None,
    everything: Annotated[bool, Option("--all", help="Add the candidates that were not accepted.")] = False,
    only: Annotated[
        Literal["new"] | None, Option(help="Keep the members that the latest run of `index` brought.")
    ] = None,
    since: o.Since = None,
    output: o.OutputFile = None,
    force: o.Force = False,
    workspace: o.Folder = DEFAULT_FOLDER,
) -> None:
    """Write the members of some or all classes for another tool.

    An earlier export is replaced, once the new one is whole. Your own files are not.

    Examples:
      harvester export teas -o teas.csv
      harvester export teas --format jsonl --all
      harvester export teas --only new
      harvester export --format gate -o gazetteer/
    """
    report = Workspace(workspace).export(
        classes or None, destination(output), format_name, all=everything, only=only, since=since, force=force
    )
    for note in report.notes:
        say(note, "yellow")
    if report.files:
        say_progress(f"Exported {count_of(report.rows, 'row')} to {some([str(file) for file in report.files])}.")


def annotate(
    class_name: o.Class,
    log: Annotated[Path, Argument(metavar="LOG", help="A query log.")],
    output: o.OutputFile = None,
    force: o.Force = False,
    query_column: o.QueryColumn = None,
    count_column: o.CountColumn = None,
    encoding: o.Encoding = None,
    workspace: o.Folder = DEFAULT_FOLDER,
) -> None:
    """Add each query's member and template to a query log.

    The log's own columns are copied as they stand.

    Examples:
      harvester annotate teas searches.csv -o searches-by-tea.csv
    """
    from harvester.readers import ReadOptions

    options = ReadOptions(None, query_column, count_column, encoding)
    report = Workspace(workspace).annotate(class_name, log, destination(output), options=options, force=force)
    say_skipped(report.skipped)
    say_progress(f"{report.matched:,} of {count_of(report.queries, 'query', 'queries')} name a member.")


def destination(output: Path | None) -> Output:
    return sys.stdout if output is None or str(output) == "-" else output
