"""A query log written back with two more columns, member and template. Its own cells are copied as they stand."""

from __future__ import annotations

import csv
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path
from typing import TextIO

from harvester.exporters.tables import as_text, as_text_or_number
from harvester.exporters.templates import match_templates
from harvester.kb.records import Row
from harvester.model.document import Skipped
from harvester.model.errors import SourceError, UsageError
from harvester.outputs.guard import Output, OutputGuard
from harvester.readers import ReadOptions
from harvester.readers.logs import Log, read_logs
from harvester.readers.sheets import cell_at

_SAMPLE_ROWS = 1000  # shorter rows are padded to the widest of these, so that the new cells line up


@dataclass
class LogReport:
    queries: int = 0
    matched: int = 0
    skipped: list[Skipped] = field(default_factory=list)


def annotate_log(
    members: Sequence[Row], path: Path, options: ReadOptions, output: Output, guard: OutputGuard
) -> LogReport:
    if not path.is_file():
        raise SourceError(f"There is no file {str(path)!r}. Give one query log.")
    if isinstance(output, Path) and output.suffix.lower() in (".xlsx", ".gz", ".zip", ".json", ".jsonl"):
        raise UsageError(f"The log is written back as delimited text, not {output.suffix}. Give a .csv or .tsv file.")
    name_of = {spelling: row.name for row in reversed(members) for spelling in row.spellings}
    match = match_templates(sorted(name_of))

    def describe(query: str) -> tuple[str, str]:
        found = match(query)
        report.queries += 1
        report.matched += found is not None
        return (as_text(name_of[found[0]]), as_text(found[1])) if found else ("", "")

    report = LogReport()
    with guard.writing(output) as out:
        for log in read_logs(path, options):
            if isinstance(log, Skipped):
                report.skipped.append(log)
            else:
                _write_log(log, describe, out)
        if not report.queries:
            reason = report.skipped[0].reason if report.skipped else "it holds no queries"
            raise SourceError(f"Cannot read {path} as a query log: {reason}.")
    return report


def _write_log(log: Log, describe: Callable[[str], tuple[str, str]], out: TextIO) -> None:
    delimiter = log.delimiter or ","
    writer = csv.writer(out, delimiter=delimiter, lineterminator="\n")
    sample = list(islice(log.rows, _SAMPLE_ROWS))
    width = max((len(row.cells) for row in sample if row.query or row.is_header), default=0)
    for row in chain(sample, log.rows):
        query = cell_at(row.cells, log.query_column) if row.fault else row.query  # a bad count does not matter here
        added = ("member", "template") if row.is_header else describe(query) if query else ()
        padding = [""] * (width - len(row.cells)) if added else []
        if row.text is None:
            # A workbook's text was safe in its cell, and has to stay so in a file that has no types.
            cells = map(as_text_or_number, row.cells)
            writer.writerow([*cells, *padding, *added])
        else:
            out.write(row.text)
            writer.writerow(["", *padding, *added] if added else [])
