"""The rows of an xlsx file, as text."""

from __future__ import annotations

import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from typing import BinaryIO

from openpyxl import load_workbook
from openpyxl.utils.escape import unescape

from harvester.model.errors import SourceError
from harvester.readers.containers import open_office_file
from harvester.readers.limits import MOST_COLUMNS, too_many

_MOST_ROWS = 1 << 20  # Excel's own limit


def read_workbook(stream: BinaryIO) -> Iterator[tuple[str, Iterator[list[str]]]]:
    """Yield each visible sheet's name and rows."""
    open_office_file(stream)
    with _refusing_damage(), warnings.catch_warnings(action="ignore"):  # the warnings are about styles
        workbook = load_workbook(stream, read_only=True, data_only=True, keep_links=False)
    for sheet in workbook.worksheets:
        if sheet.sheet_state == "visible":
            sheet.reset_dimensions()  # many writers state a wrong size
            yield sheet.title, _as_text(sheet.iter_rows(values_only=True))


def _as_text(rows: Iterable[tuple[object, ...]]) -> Iterator[list[str]]:
    with _refusing_damage():
        for row in islice(rows, _MOST_ROWS):
            if len(row) > MOST_COLUMNS and row[MOST_COLUMNS:].count(None) < len(row) - MOST_COLUMNS:
                raise too_many(MOST_COLUMNS, "columns")
            yield ["" if value is None else _unescaped(str(value)) for value in row[:MOST_COLUMNS]]


def _unescaped(cell: str) -> str:
    """OOXML writes a control character as `_x000D_`, mostly the first half of a line break."""
    return unescape(cell).replace("\r\n", "\n").replace("\r", "\n") if "_x" in cell else cell


@contextmanager
def _refusing_damage() -> Iterator[None]:
    try:
        yield
    except (SyntaxError, ValueError, LookupError, TypeError, AttributeError) as error:  # openpyxl has no type for this
        raise SourceError(f"it is a damaged workbook ({error})") from error
