"""The command that counts mentions."""

from __future__ import annotations

import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Option

from harvester.cli import options as o
from harvester.cli.exporting import destination
from harvester.cli.output import count_of, print_json, print_table, say, say_progress
from harvester.model.errors import UsageError
from harvester.workspace import DEFAULT_FOLDER, Workspace

_ROWS_SHOWN, _COLUMNS_SHOWN = 200, 12  # on a terminal


class Measure(StrEnum):
    MENTIONS = "mentions"
    DOCUMENTS = "documents"


def count(
    class_name: o.Class,
    by: Annotated[
        str | None,
        Option(
            metavar="FIELD", help="A stored field, or document, folder, host, run, day, week, month, quarter, year."
        ),
    ] = None,
    wide: Annotated[bool, Option("--wide", help="Make a matrix, with a column for each value.")] = False,
    measure: Annotated[Measure, Option(help="What the cells of a matrix hold.")] = Measure.MENTIONS,
    names: Annotated[
        list[str] | None, Option("--name", metavar="NAME", help="Count this row or name instead of the members.")
    ] = None,
    date_field: Annotated[
        str | None, Option(metavar="FIELD", help="The field that periods are read from, if not `date`.")
    ] = None,
    day_first: Annotated[
        bool | None,
        Option("--day-first/--month-first", help="How to read 03/04/2021; told from the other dates unless given."),
    ] = None,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="FILE", help="Write CSV here; - is standard output.")
    ] = None,
    force: o.Force = False,
    as_json: o.Json = False,
    workspace: o.Folder = DEFAULT_FOLDER,
) -> None:
    """Count each member's mentions, by a field or a date.

    All spellings of a row count for it, and no words count twice. Without --by it gives each member's total.

    Examples:
      harvester count teas --by month -o counts.csv
      harvester count teas --by author --wide --measure documents
      harvester count teas --by week --date-field updated --name Assam
    """
    if as_json and (output or wide):
        raise UsageError("--json prints the long form to standard output. Leave out --wide and --output, or --json.")
    space = Workspace(workspace)
    table = space.count_table(class_name, by, names=names or (), date_field=date_field, day_first=day_first)
    if as_json:
        print_json(table)
    elif output is None:
        _print_counts(*table.layout(wide=wide, measure=measure))
    else:
        rows = space.export_counts(table, destination(output), wide=wide, measure=measure, force=force)
        say_progress(f"Wrote {count_of(rows, 'row')} to {output}.")
    for note in table.notes:
        say(note, "yellow")


def _print_counts(headings: list[str], rows: list[list[str | int]]) -> None:
    if sys.stdout.isatty() and (len(rows) > _ROWS_SHOWN or len(headings) > _COLUMNS_SHOWN):
        print_table(headings[:_COLUMNS_SHOWN], (row[:_COLUMNS_SHOWN] for row in rows[:_ROWS_SHOWN]))
        say(f"The whole table has {count_of(len(rows), 'row')} and {len(headings):,} columns. -o FILE writes it.")
    else:
        print_table(headings, rows)
