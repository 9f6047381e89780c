"""A table of facts as CSV: a row for each value with its confidence and first quotation, or a row for each member."""

from __future__ import annotations

import csv

from harvester.exporters.sources import SourceNamer
from harvester.exporters.tables import as_text
from harvester.facts.results import Fact, FactTable
from harvester.outputs.guard import Output, OutputGuard


def write_facts(table: FactTable, output: Output, name_source: SourceNamer, guard: OutputGuard, *, wide: bool) -> int:
    """Returns the number of rows."""
    facts = (fact._replace(source=name_source(fact.source)) for fact in table.facts())
    rows = [
        [as_text(cell) if isinstance(cell, str) else cell for cell in row] for row in (table.rows() if wide else facts)
    ]
    with guard.writing(output) as out:
        writer = csv.writer(out, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
        if wide:
            writer.writerow(["member", *(as_text(attribute.name) for attribute in table.attributes)])
        else:
            out.write(",".join(Fact._fields) + "\n")
        writer.writerows(rows)
    return len(rows)
