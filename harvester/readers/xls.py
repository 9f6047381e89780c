"""The rows of an xls file, as text. anydoc would leave out those that a filter hides."""

from __future__ import annotations

import io
import struct
from collections.abc import Iterator
from contextlib import suppress
from typing import BinaryIO, Literal

import xlrd
from xlrd.compdoc import CompDocError
from xlrd.sheet import Cell

from harvester.model.errors import SourceError
from harvester.readers.limits import LARGEST_FILE, read_whole
from harvester.readers.packages import ENCRYPTED

# xlrd has no one type for damage.
_DAMAGE = (
    xlrd.XLRDError,
    CompDocError,
    struct.error,
    AssertionError,
    LookupError,
    ValueError,
    TypeError,
    AttributeError,
    RecursionError,
)


def read_xls(stream: BinaryIO) -> Iterator[tuple[str, Iterator[list[str]]]]:
    """Yield each visible sheet's name and rows."""
    body = read_whole(stream, LARGEST_FILE)
    try:
        book = xlrd.open_workbook(file_contents=body, logfile=io.StringIO(), on_demand=True, ragged_rows=True)
        for number in range(book.nsheets):
            sheet = book.sheet_by_index(number)
            book.unload_sheet(number)
            if not sheet.visibility:
                yield sheet.name, ([_as_text(cell, book.datemode) for cell in row] for row in sheet.get_rows())
    except _DAMAGE as error:
        raise SourceError(ENCRYPTED if "encrypted" in str(error) else f"it is a damaged workbook ({error})") from error


def _as_text(cell: Cell, datemode: Literal[0, 1]) -> str:
    if cell.ctype == xlrd.XL_CELL_DATE:
        with suppress(OverflowError, ValueError):
            return str(xlrd.xldate_as_datetime(float(cell.value), datemode))
    if cell.ctype == xlrd.XL_CELL_BOOLEAN:
        return str(bool(cell.value))
    if cell.ctype == xlrd.XL_CELL_ERROR:
        return ""
    return cell.value if isinstance(cell.value, str) else str(cell.value).removesuffix(".0")
