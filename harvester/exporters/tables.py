"""CSV and TSV for spreadsheets: a class with each row's first quotation, or any other table."""

from __future__ import annotations

import csv
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, Final, TextIO

from harvester.exporters.common import Export
from harvester.kb.names import with_siblings
from harvester.model.errors import UsageError
from harvester.outputs.guard import Output, OutputGuard

COLUMNS = ("name", "aliases", "confidence", "accepted", "mark", "hits", "volume", "class", "id", "source", "evidence")
_NO_QUOTE: dict[str, Any] = {"source": "", "text": "", "siblings": ()}
_FORMULA_STARTS = frozenset("=+-@\t\r\n＝＋－＠")
_NEGATIVE_NUMBER = re.compile(r"-\d[\d,.]*")
_PLAIN_HEADING = re.compile(r"[\w(][\w ().-]*")
_OTHER_FORMATS = (".xlsx", ".xls", ".ods", ".json", ".jsonl", ".parquet", ".html")


def as_text(cell: str) -> str:
    """A leading apostrophe stops a spreadsheet from running the cell as a formula."""
    return f"'{cell}" if cell[:1] in _FORMULA_STARTS else cell


def as_text_or_number(cell: str) -> str:
    """The same for a table without types, where a negative number has to stay one."""
    return cell if _NEGATIVE_NUMBER.fullmatch(cell) else as_text(cell)


def table_delimiter(output: Output) -> str:
    """A tab if the file's name ends in .tsv, and else a comma. A name that promises another format is refused."""
    if not isinstance(output, Path):
        return ","
    if (suffix := output.suffix.lower()) in _OTHER_FORMATS:
        advice = f"Name the output {output.with_suffix('.csv').name}."
        raise UsageError(f"This table is written as CSV or TSV, not as {suffix}. {advice}")
    return "\t" if suffix == ".tsv" else ","


def write_table(headings: Sequence[str], rows: Iterable[Iterable[object]], output: Output, guard: OutputGuard) -> None:
    """Any table, with no heading or cell that a spreadsheet would run as a formula."""
    delimiter = table_delimiter(output)
    cells = ([as_text_or_number(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)
    with guard.writing(output) as out:
        _write_rows(list(map(as_text_or_number, headings)), cells, out, delimiter)


def write_csv(export: Export, out: TextIO) -> None:
    _write_rows(COLUMNS, _cells(export), out, ",")


def write_tsv(export: Export, out: TextIO) -> None:
    _write_rows(COLUMNS, _cells(export), out, "\t")


def _write_rows(headings: Sequence[str], rows: Iterable[Iterable[object]], out: TextIO, delimiter: str) -> None:
    # CSV quotes all text, since a spreadsheet set to semicolons would otherwise start a cell within a name.
    quoting: Final = csv.QUOTE_NONNUMERIC if delimiter == "," else csv.QUOTE_MINIMAL
    writer = csv.writer(out, delimiter=delimiter, quoting=quoting, lineterminator="\n")
    if all(map(_PLAIN_HEADING.fullmatch, headings)):
        out.write(delimiter.join(headings) + "\n")
    else:
        writer.writerow(headings)
    writer.writerows(rows)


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
