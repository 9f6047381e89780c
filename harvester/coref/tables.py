"""Finds the duplicate rows of a table file."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

from harvester.coref.options import DEFAULT_THRESHOLD, check_threshold
from harvester.coref.records import Resolution, resolve_records
from harvester.model.document import Skipped
from harvester.model.errors import SourceError
from harvester.readers import ReadOptions, headings
from harvester.readers.containers import READ_ERRORS, explain, unpack_file
from harvester.readers.decoding import WRONG_ENCODING, is_damaged
from harvester.readers.delimited import is_comment
from harvester.readers.sheets import Sheet, find_start, is_figure, read_sheets

MOST_CELLS = 20_000_000
_ID_HEADING = re.compile(r"(?i:(?:.*[\W_])?(?:id|uuid|guid))|.*[a-z]I[dD]")


@dataclass(frozen=True, slots=True)
class Deduplicated:
    header: list[str]
    columns: list[list[str]]  # the cells as they were read
    compared: list[int]
    resolution: Resolution  # its linked columns are numbered as in `columns`
    skipped: list[Skipped]  # the sheets of a workbook that hold another table

    @property
    def cluster_count(self) -> int:
        return int(self.resolution.clusters.max()) + 1

    def rows(self, distinct: bool = False) -> Iterator[list[str]]:
        """The header, then each row with its clusters added, numbered from 1. `distinct` keeps each one's first."""
        added = {"cluster": self.resolution.clusters.tolist()}
        added |= {f"{self.header[at]} cluster": things.tolist() for at, things in self.resolution.linked.items()}
        yield self.header + [f"new {name}" if name in self.header else name for name in added]
        linked, seen = list(self.resolution.linked), 0
        for cells, (cluster, *things) in zip(
            zip(*self.columns, strict=True), zip(*added.values(), strict=True), strict=True
        ):
            if cluster == seen or not distinct:
                numbers = [
                    str(thing + 1) if cells[at].strip() else "" for at, thing in zip(linked, things, strict=True)
                ]
                yield [*cells, str(cluster + 1), *numbers]
            seen = max(seen, cluster + 1)


def dedupe_table(
    path: Path | str,
    *,
    columns: str | Sequence[str] = (),
    linked: str | Sequence[str] = (),
    source: str | None = None,
    threshold: float = DEFAULT_THRESHOLD,
    header: bool | None = None,
    encoding: str | None = None,
) -> Deduplicated:
    """Columns are given by heading, or by number from 1. Without `columns`, all but row identifiers are compared.

    See `resolve_records` for the rest. `header` says whether the table has one; by default that is worked out.
    """
    check_threshold(threshold)
    columns, linked = ([each] if isinstance(each, str) else each for each in (columns, linked))
    wanted = [name for name in (*columns, *linked, source) if name and not name.isdecimal()]
    try:
        encoding = ReadOptions(encoding=encoding).encoding
        names, cells, skipped = _read_table(Path(path).expanduser(), wanted, header, encoding)
        chosen, links, origins = (
            list(dict.fromkeys(headings.choose_column(names, len(cells), name, option) for name in given))
            for given, option in ((columns, "--column"), (linked, "--link"), ([source] if source else [], "--source"))
        )
        chosen = chosen or [
            at for at, column in enumerate(cells) if at not in origins and _describes(names[at], column)
        ]
        if not chosen:
            raise SourceError("it holds only identifiers; name the column to compare with --column")
    except READ_ERRORS as error:
        raise SourceError(f"Cannot find duplicates in {path}: {explain(error)}.") from error
    compared = sorted({*chosen, *links})
    found = resolve_records(
        [cells[at] for at in compared],
        linked=[compared.index(at) for at in links],
        sources=[cell.strip() for cell in cells[origins[0]]] if origins else None,
        threshold=threshold,
    )
    things = {compared[at]: each for at, each in found.linked.items()}
    return Deduplicated(names, cells, compared, Resolution(found.clusters, things), skipped)


def _describes(heading: str, cells: list[str]) -> bool:
    """An identifier differs even between duplicates, and so would argue against every match."""
    filled = [cell for cell in map(str.strip, cells) if cell]
    is_counter = all(map(str.isdecimal, filled)) and len(set(filled)) == len(filled)
    return not (is_counter or _ID_HEADING.fullmatch(heading))


def _read_table(
    path: Path, wanted: list[str], has_header: bool | None, encoding: str | None
) -> tuple[list[str], list[list[str]], list[Skipped]]:
    """The headings and columns of the first filled sheet and of all with its headings, and the other sheets."""
    tables: list[tuple[list[str], list[list[str]]]] = []
    for part in unpack_file(path):
        if isinstance(part, Skipped):
            raise SourceError(part.reason)
        if tables:
            raise SourceError("it holds several tables; unpack it and give one")
        tables = [_read_sheet(sheet, wanted, has_header) for sheet in read_sheets(part, encoding) if not sheet.is_empty]
    if not (tables := [(names, columns) for names, columns in tables if columns]):
        raise SourceError("it has no rows")
    names = tables[0][0]
    alike = [columns for own, columns in tables if own == names]
    skipped = [
        Skipped(f"{path}, the sheet headed {', '.join(own)}", "its headings are not those of the first sheet")
        for own, _ in tables
        if own != names
    ]
    return names, [list(chain(*parts)) for parts in zip(*alike, strict=True)], skipped


def _read_sheet(sheet: Sheet, wanted: list[str], has_header: bool | None) -> tuple[list[str], list[list[str]]]:
    start, header = find_start(sheet, [*map(headings.fold_heading, wanted), *headings.NAME])
    if has_header is False and not sheet.has_header:
        start, header = start - bool(header), []
    elif not header and start < len(sheet.sample):
        first = sheet.sample[start]
        if has_header or (sum(map(bool, first)) > 1 and not any(map(is_figure, first))):
            start, header = start + 1, first
    rows, width = [], len(header)
    for number, (cells, _) in enumerate(islice(sheet.rows, start, None), start + 1):
        stripped = [cell.strip() for cell in cells]
        if is_damaged("".join(cells)):
            raise SourceError(f"in row {number}, {WRONG_ENCODING}")
        if any(stripped) and not (len(header) > 1 and (stripped == header or is_comment(cells))):
            rows.append(cells)
            width = max(width, len(cells))
        if len(rows) * width > MOST_CELLS:
            raise SourceError(f"it has over {MOST_CELLS:,} cells; keep fewer columns, or split it")
    names = [(header[at] if at < len(header) else "") or f"column {at + 1}" for at in range(width)]
    return names, [[cells[at] if at < len(cells) else "" for cells in rows] for at in range(width if rows else 0)]
