"""Counts of mentions as CSV, or as TSV where the file's name says so."""

from __future__ import annotations

import csv
import re
from collections.abc import Sequence
from pathlib import Path

from harvester.exporters.tables import as_text_or_number
from harvester.model.errors import UsageError
from harvester.model.mentions import CountTable
from harvester.outputs.guard import Output, OutputGuard

_PLAIN = re.compile(r"[\w(][\w ().-]*")


def write_counts(table: CountTable, output: Output, guard: OutputGuard, *, wide: bool, measure: str) -> int:
    """Returns the number of rows."""
    suffix = output.suffix.lower() if isinstance(output, Path) else ""
    if suffix not in ("", ".csv", ".tsv", ".txt"):
        raise UsageError(f"Counts are written as CSV or TSV, not as {suffix}. Give a name that ends in .csv or .tsv.")
    headings, rows = table.layout(wide=wide, measure=measure)
    lines: list[Sequence[object]] = [headings, *rows]
    cells = ([as_text_or_number(cell) if isinstance(cell, str) else cell for cell in line] for line in lines)
    with guard.writing(output) as out:
        if suffix == ".tsv":
            csv.writer(out, delimiter="\t", lineterminator="\n").writerows(cells)
        else:
            # As in other exports, text is quoted and plain headings are not.
            writer = csv.writer(out, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
            if all(map(_PLAIN.fullmatch, headings)):
                out.write(",".join(map(str, next(cells))) + "\n")
            writer.writerows(cells)
    return len(rows)
