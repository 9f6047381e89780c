"""A table of facts as CSV: a row for each value, with its confidence and first quotation."""

from __future__ import annotations

import csv

from harvester.exporters.common import Output, writing
from harvester.exporters.tables import as_text
from harvester.facts.results import Fact, FactTable


def write_facts(table: FactTable, output: Output) -> int:
    """Returns the number of rows."""
    rows = [[as_text(cell) if isinstance(cell, str) else cell for cell in fact] for fact in table.facts()]
    with writing(output) as out:
        out.write(",".join(Fact._fields) + "\n")
        csv.writer(out, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n").writerows(rows)
    return len(rows)
