"""CSV and TSV for spreadsheets, with each row's first quotation."""

from __future__ import annotations

import csv
import json
import re
from collections.abc import Iterator
from typing import Any, TextIO

from harvester.exporters.common import Export
from harvester.kb.names import with_siblings

COLUMNS = ("name", "aliases", "confidence", "accepted", "mark", "hits", "volume", "class", "id", "source", "evidence")
_NO_QUOTE: dict[str, Any] = {"source": "", "text": "", "siblings": ()}
_FORMULA_STARTS = frozenset("=+-@\t\r\n＝＋－＠")
_NEGATIVE_NUMBER = re.compile(r"-\d[\d,.]*")


def as_text(cell: str) -> str:
    """A leading apostrophe stops a spreadsheet from running the cell as a formula."""
    return f"'{cell}" if cell[:1] in _FORMULA_STARTS else cell


def as_text_or_number(cell: str) -> str:
    """The same for a table without types, where a negative number has to stay one."""
    return cell if _NEGATIVE_NUMBER.fullmatch(cell) else as_text(cell)


def write_csv(export: Export, out: TextIO) -> None:
    # All text is quoted, since a spreadsheet set to semicolons would otherwise start a cell within a name.
    out.write(",".join(COLUMNS) + "\n")
    csv.writer(out, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n").writerows(_cells(export))


def write_tsv(export: Export, out: TextIO) -> None:
    out.write("\t".join(COLUMNS) + "\n")
    csv.writer(out, delimiter="\t", lineterminator="\n").writerows(_cells(export))


def _cells(export: Export) -> Iterator[tuple[str | float, ...]]:
    read_value = json.JSONDecoder().raw_decode
    for listing in export.classes:
        class_name = as_text(listing.name)
        for row in listing.rows:
            quotes = row.evidence_json
            first = _NO_QUOTE if quotes == "[]" else read_value(quotes, 1)[0]
            yield (
                as_text(row.name),
                as_text(" | ".join(row.aliases)),
                round(row.confidence, 4),
                "true" if row.accepted else "false",
                row.mark or "",
                row.hits,
                row.volume,
                class_name,
                row.id,
                as_text(first["source"].encode(errors="replace").decode()),
                as_text(with_siblings(first["text"], first["siblings"])),
            )
