"""A table of facts as CSV or TSV: a row for each value, with its confidence and quotation, or for each member."""

from __future__ import annotations

from collections.abc import Sequence

from harvester.exporters.sources import SourceNamer
from harvester.exporters.tables import write_table
from harvester.facts.results import Fact, FactTable
from harvester.outputs.guard import Output, OutputGuard


def write_facts(table: FactTable, output: Output, name_source: SourceNamer, guard: OutputGuard, *, wide: bool) -> int:
    """Returns the number of rows."""
    if wide:
        rows: Sequence[Sequence[object]] = list(table.rows())
        headings = ("member", *(attribute.name for attribute in table.attributes))
    else:
        rows, headings = [fact._replace(source=name_source(fact.source)) for fact in table.facts()], Fact._fields
    write_table(headings, rows, output, guard)
    return len(rows)
