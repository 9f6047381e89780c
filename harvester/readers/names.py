"""Lists of names: seeds, negatives and known members."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from harvester.model.document import Skipped
from harvester.model.errors import SourceError
from harvester.readers import headings
from harvester.readers.containers import READ_ERRORS, Part, explain, unpack_file
from harvester.readers.decoding import WRONG_ENCODING, is_damaged
from harvester.readers.delimited import is_comment
from harvester.readers.headings import choose_column, find_column, fold_heading, list_columns
from harvester.readers.sheets import (
    Sheet,
    cell_at,
    find_start,
    is_total,
    mostly_figures,
    parse_number,
    read_wanted_sheets,
)
from harvester.readers.skos import rdf_syntax, read_concepts

_ADDRESS = re.compile(r"<?https?://\S+")
_RESOURCE = re.compile(r"(?:<?https?://[\w.]*(?:dbpedia\.org/(?:resource|page)|wikipedia\.org/wiki)/|dbr:)([^\s>]+)>?")
_SYNSET = re.compile(r"(?:Synset\(')?(\S+)\.[nvasr]\.\d\d(?:'\))?")
_TAGGED_LITERAL = re.compile(r'"?(.+?)"?@[a-z]{2}(?:-[A-Za-z]+)?')
_CODE = re.compile(r"(?:wd:)?Q\d+|\d{8}-?[nvasr]|[nvasr]\d{8}")
_BULLET = re.compile(r"([•·▪◦‣●○■\uf0b7]|(?:[-*+–—]|\(?\d{1,4}[.)]|[a-z][.)])(?=\s))\s*(?:\[[ xX]\] )?")
_GUARDED_FORMULA = re.compile(r"^'(?=[=+\-@＝＋－＠])")


class Entry(NamedTuple):
    name: str
    aliases: tuple[str, ...] = ()
    grade: float | None = None


def read_names(path: Path, column: str | None = None) -> list[str]:
    """Read the names in a list or table, in order and once each. `column` is a heading, or a number from 1."""
    return [entry.name for entry in read_entries(path, column)]


def read_entries(path: Path, column: str | None = None) -> list[Entry]:
    """Read names with their other spellings and grades. Raises `SourceError` if the file is ambiguous or has none."""
    entries: list[Entry] = []
    try:
        for part in unpack_file(path):
            if isinstance(part, Skipped):
                raise SourceError(part.reason)
            entries.extend(_read_part(part, column))
        if not entries:
            raise SourceError("it lists none; write one name a line")
    except READ_ERRORS as error:
        raise SourceError(f"Cannot read names from {path}: {explain(error)}.") from error
    return _merge(entries)


def _read_part(part: Part, column: str | None) -> Iterator[Entry]:
    if syntax := rdf_syntax(part):
        yield from (Entry(name, tuple(aliases)) for name, *aliases in read_concepts(part, syntax))
        return
    wanted = [fold_heading(column)] if column and not column.isdecimal() else list(headings.NAME)
    # A workbook's later lists are as likely to be rejects as more members.
    for sheet in read_wanted_sheets(part, None, wanted)[:1]:
        yield from _read_sheet(sheet, column, [*wanted, *_labels(sheet)])


def _read_sheet(sheet: Sheet, column: str | None, wanted: list[str]) -> Iterator[Entry]:
    start, header = find_start(sheet, wanted)
    columns = sheet.columns(start, header)
    width = len(columns)
    named = choose_column(header, width, column, "--column") if column else _find_names(header, wanted, columns)
    heading = fold_heading(cell_at(header, named))
    aliased = find_column(header, [f"{heading.removesuffix('label')}altlabel", *headings.ALIASES])
    numeric = [at for at, cells in enumerate(columns) if at != named and mostly_figures(cells)]
    graded = find_column(header, headings.GRADE) if header else (1 if numeric == [1] and width == 2 else None)
    from_wordnet = heading.startswith("lemma")
    sums = dict.fromkeys(numeric, 0.0)
    is_bulleted = bool(columns) and _is_bulleted(columns[named])
    for cells, _ in islice(sheet.rows, start, None):
        name = _without_bullet(cell_at(cells, named)) if is_bulleted else cell_at(cells, named)
        amounts = {at: parse_number(cell_at(cells, at)) for at in numeric}
        if not name or is_comment(cells) or (header and [cell.strip() for cell in cells] == header):
            continue
        if any(is_total(cell_at(cells, 0) or name, amounts[at], sums[at]) for at in numeric):
            continue
        if is_damaged(name):
            raise SourceError(WRONG_ENCODING)
        sums = {at: sums[at] + (amounts[at] or 0) for at in numeric}
        spellings = _split(name.replace("_", " ")) if from_wordnet else [name]
        spellings += _split(cell_at(cells, aliased)) if aliased is not None and aliased != named else []
        # Wikidata gives an item's id as its label where it has none.
        if spellings and not (heading.endswith("label") and _CODE.fullmatch(name)):
            name, *aliases = map(_plain_name, spellings)
            yield Entry(name, tuple(aliases), None if graded is None else _grade(cell_at(cells, graded)))


def _is_bulleted(cells: list[str]) -> bool:
    """Numbers must differ to count, since "1. FC Köln" is a name."""
    marks = [bullet[1] for cell in cells if (bullet := _BULLET.match(cell))]
    return len(marks) >= len(cells) / 2 and (len(set(marks)) > 1 or any(not mark[0].isdigit() for mark in marks))


def _without_bullet(cell: str) -> str:
    """A line that introduces the list gives ""."""
    if bullet := _BULLET.match(cell):
        return re.sub(r"^(\*\*|`)(.+)\1$", r"\2", cell[bullet.end() :])
    return "" if cell.endswith(":") else cell


def _labels(sheet: Sheet) -> list[str]:
    """Headings such as `cityLabel`, which a SPARQL query names after its variable."""
    top = sheet.sample[0]
    return [fold_heading(cell) for cell in top if re.fullmatch(r"\??\w+(?<!Alt)Label", cell)]


def _find_names(header: list[str], wanted: list[str], columns: list[list[str]]) -> int:
    if (named := find_column(header, wanted)) is not None:
        return named
    filled = [at for at, cells in enumerate(columns) if cells]
    spare = {find_column(header, headings.ALIASES), find_column(header, headings.NOT_A_COUNT)}
    worded = [at for at in filled if at not in spare and not mostly_figures(columns[at]) and not _are_ids(columns[at])]
    if len(worded) > 1:
        raise SourceError(f"several columns could hold them; give --column one of: {list_columns(header, worded)}")
    resources = [at for at in filled if _RESOURCE.fullmatch(columns[at][0])]
    if not worded and not resources and any(_ADDRESS.fullmatch(columns[at][0]) for at in filled):
        raise SourceError("it holds addresses but no names; export it with a column of labels")
    return (worded or resources or filled or [0])[0]


def _are_ids(cells: list[str]) -> bool:
    return all(_ADDRESS.fullmatch(cell) or _CODE.fullmatch(cell) or _BULLET.fullmatch(f"{cell} ") for cell in cells)


def _split(cell: str) -> list[str]:
    """Take apart a cell of spellings, at the strongest separator in it."""
    if cell.startswith("[") and cell.endswith("]"):  # a list as Python or JSON prints it
        return [single or double for single, double in re.findall(r"'([^']+)'|\"([^\"]+)\"", cell)]
    separator = next((mark for mark in ("|", "\n", ";") if mark in cell), ", ")
    return [spelling for piece in cell.split(separator) if (spelling := piece.strip())]


def _plain_name(cell: str) -> str:
    """The name that a DBpedia address, WordNet synset, RDF literal or guarded spreadsheet cell stands for."""
    if coded := _RESOURCE.fullmatch(cell) or _SYNSET.fullmatch(cell):
        cell = re.sub(r"_\([^()]*\)$", "", unquote(coded[1])).replace("_", " ")
    elif literal := _TAGGED_LITERAL.fullmatch(cell):
        cell = literal[1]
    return " ".join(_GUARDED_FORMULA.sub("", cell).split())


def _grade(cell: str) -> float | None:
    grade = parse_number(cell, grouped=False)
    return parse_number(cell) if grade is None else grade


def _merge(entries: Iterable[Entry]) -> list[Entry]:
    """Join the rows of one name, as in a table with a row for each spelling."""
    aliases: dict[str, dict[str, None]] = {}
    grades: dict[str, float] = {}
    for entry in entries:
        aliases.setdefault(entry.name, {}).update(dict.fromkeys(entry.aliases))
        if entry.grade is not None:
            grades.setdefault(entry.name, entry.grade)
    return [
        Entry(name, tuple(alias for alias in others if alias != name), grades.get(name))
        for name, others in aliases.items()
    ]
