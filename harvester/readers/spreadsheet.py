"""CSV, TSV and workbooks as documents: short cells form tables, and each row's long cells a text of their own."""

from __future__ import annotations

import statistics
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from harvester.model.document import Document, Role, Skipped, Table
from harvester.model.errors import SourceError
from harvester.readers.containers import READ_ERRORS, Part, explain
from harvester.readers.decoding import WRONG_ENCODING, is_damaged, mend
from harvester.readers.fields import short_fields
from harvester.readers.headings import choose_column, find_column
from harvester.readers.html import parse_text
from harvester.readers.options import ReadOptions
from harvester.readers.sheets import Sheet, cell_at, find_start, read_sheets

_CELLS_IN_DOCUMENT = 50_000
_LONGEST_CELL = 200
_PROSE_WORDS = 12


def read(part: Part, options: ReadOptions) -> Iterator[Document | Skipped]:
    for sheet in read_sheets(part, options.encoding):
        yield from read_sheet(sheet, options.text_field)


def read_sheet(sheet: Sheet, text_field: str | None) -> Iterator[Document | Skipped]:
    start, header = find_start(sheet)
    if not header and _opens_with_header(sheet, start):
        start, header = start + 1, sheet.sample[start]
    header = [mend(cell) for cell in header]
    prose = _prose_columns(sheet.columns(start, header), header, text_field)
    about = find_column(header, ["title", "headline"]), find_column(header, ["url", "link"])
    titles = [mend(" ".join(filter(None, cells))) for cells in sheet.sample[: start - bool(header)] if any(cells)]
    table = _TablePiece(sheet.source, titles, header)
    try:
        for number, (cells, _) in enumerate(islice(sheet.rows, start, None), start + 1):
            if is_damaged(joined := "".join(cells)):
                yield Skipped(f"{sheet.source}#{number}", WRONG_ENCODING)
                continue
            short = cells
            if prose or len(joined) > _LONGEST_CELL:
                short = ["" if at in prose or len(cell) > _LONGEST_CELL else cell for at, cell in enumerate(cells)]
            if short != cells:
                text = "\n\n".join(cell for cell, kept in zip(cells, short, strict=True) if cell != kept)
                title, url = ("" if column is None else cell_at(short, column) for column in about)
                names = (cell_at(header, column) or str(column + 1) for column in range(len(short)))
                fields = short_fields(zip(names, map(str.strip, short), strict=True))
                yield _read_prose(text, f"{sheet.source}#{number}", title, url, fields)
            table.add_row(short)
            if table.size > _CELLS_IN_DOCUMENT:
                yield table.finish()
                table = _TablePiece(f"{sheet.source}#{number + 1}-", titles, header)
    except READ_ERRORS as error:
        yield Skipped(sheet.source, explain(error))
    if table.size:
        yield table.finish()


def _read_prose(text: str, source: str, title: str, url: str, fields: dict[str, str]) -> Document | Skipped:
    try:
        return replace(parse_text(text, source, title), url=url, fields=fields)
    except SourceError as error:
        return Skipped(source, str(error))


def _opens_with_header(sheet: Sheet, start: int) -> bool:
    """A table of words alone gives no sign of its header. Most have one, so a full row of short cells is taken."""
    first = sheet.sample[start] if start < len(sheet.sample) - 1 else []
    return len(set(first)) == len(first) > 1 and all(0 < len(cell) < 40 and cell[0].isalpha() for cell in first)


def _prose_columns(columns: list[list[str]], header: list[str], text_field: str | None) -> set[int]:
    if text_field and (text_field.isdecimal() or text_field.casefold() in map(str.casefold, header)):
        return {choose_column(header, len(columns), text_field, "--text-field")}
    return {at for at, cells in enumerate(columns) if cells and _median_words(cells) >= _PROSE_WORDS}


def _median_words(cells: list[str]) -> float:
    return statistics.median(cell.count(" ") + 1 for cell in cells)


class _TablePiece:
    """So many of a sheet's rows as make one document, under the sheet's titles and header."""

    def __init__(self, source: str, titles: list[str], header: list[str]) -> None:
        self.size = 0
        self._document = Document(source)
        self._lines = [""]
        for title in titles:
            self._document.add(title, Role.HEADING if self._document.passages else Role.TITLE)
        self._rows = [self._add_cells(header)] if header else []
        self._header_rows = len(self._rows)

    def add_row(self, cells: list[str]) -> None:
        if any(stripped := list(map(str.strip, cells))):
            self._rows.append(self._add_cells(stripped))
            self.size += len(cells)

    def finish(self) -> Document:
        self._document.tables.append(Table(self._rows, self._header_rows))
        self._document.markup = "\n".join(self._lines) + "\n"
        return self._document

    def _add_cells(self, cells: list[str]) -> list[list[int]]:
        """Each line of a stripped cell is a passage."""
        add, role, line = self._document.add, Role.CELL, "\t".join(cells).rstrip("\t")
        if "\n" not in line:
            self._lines.append(line)
            return [[add(cell, role)] if cell else [] for cell in cells]
        texts = [list(filter(None, map(str.strip, cell.split("\n")))) for cell in cells]
        self._lines.append("\t".join(map(" ".join, texts)).rstrip("\t"))
        return [[add(text, role) for text in lines] for lines in texts]
