"""What anydoc does not tell of an OpenDocument file, found by one pass over it beforehand."""

from __future__ import annotations

import zipfile

from harvester.readers import limits
from harvester.readers.xmlstream import Element, finished_elements, release

_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_STYLE = "{urn:oasis:names:tc:opendocument:xmlns:style:1.0}"
_CELL_BYTES = 50  # the least that a filled cell takes when it is written out


def survey_tables(archive: zipfile.ZipFile, packed_size: int) -> set[str]:
    """Return the names of the hidden sheets. Refuses a file whose repeated cells would unpack past the limits."""
    hidden_styles, hidden, cells = set(), set(), 0
    with archive.open("content.xml") as stream:
        for element in finished_elements(stream, f"{_STYLE}style", f"{_TABLE}table", f"{_TABLE}table-row"):
            if element.tag == f"{_TABLE}table-row":
                filled = sum(_repeats(cell, "columns") for cell in element if len(cell))
                cells += filled * _repeats(element, "rows")
            elif element.tag == f"{_TABLE}table" and element.get(f"{_TABLE}style-name") in hidden_styles:
                hidden.add(element.get(f"{_TABLE}name", ""))
            elif any(
                child.get(f"{_TABLE}display") == "false" for child in element.iterfind(f"{_STYLE}table-properties")
            ):
                hidden_styles.add(element.get(f"{_STYLE}name"))
            release(element)
    if cells * _CELL_BYTES > limits.unpacked_allowance(packed_size):
        raise limits.too_compressed()
    if cells > limits.MOST_SLOTS:
        raise limits.too_many(limits.MOST_SLOTS, "cells")
    return hidden


def _repeats(element: Element, kind: str) -> int:
    stated = element.get(f"{_TABLE}number-{kind}-repeated", "")[:10]
    return int(stated) if stated.isdecimal() else 1
