"""A table with its clusters, as CSV or TSV."""

from __future__ import annotations

import csv
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

from harvester.exporters.tables import as_text_or_number, table_delimiter
from harvester.outputs.guard import OutputGuard

if TYPE_CHECKING:
    from harvester.coref.tables import Deduplicated


def check_target(target: Path | TextIO, guard: OutputGuard) -> None:
    """Refuse, before any work is done, a file that will not be written."""
    table_delimiter(target)
    if isinstance(target, Path):
        guard.check(target)


def write_duplicates(table: Deduplicated, target: Path | TextIO, guard: OutputGuard, *, distinct: bool = False) -> None:
    delimiter = table_delimiter(target)
    with guard.writing(target) as stream:
        writer = csv.writer(stream, delimiter=delimiter, quoting=csv.QUOTE_ALL, lineterminator="\n")
        writer.writerows(map(as_text_or_number, row) for row in table.rows(distinct))
