"""Lists of names from elsewhere, and the rows that they match."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from harvester.kb.names import name_key, tidy, tidy_names
from harvester.kb.records import Row
from harvester.model.errors import SourceError

NameList = str | os.PathLike[str] | Mapping[str, float] | Iterable[str]


class Item(NamedTuple):
    spellings: tuple[str, ...]  # the name first
    grade: float | None = None


def read_items(given: NameList, column: str | None) -> list[Item]:
    """From a file, from names, or from names with grades. A repeated name counts once."""
    if isinstance(given, str | os.PathLike):
        from harvester.readers.names import read_entries

        entries = read_entries(Path(given).expanduser(), column)
        items = [Item(tidy_names((entry.name, *entry.aliases)), entry.grade) for entry in entries]
    elif isinstance(given, Mapping):
        items = [Item((tidy(name),), float(grade)) for name, grade in given.items()]
    else:
        items = [Item((name,)) for name in tidy_names(given)]
    unique: dict[str, Item] = {}
    for item in items:
        first = unique.setdefault(key := name_key(item.spellings[0]), item)
        unique[key] = first._replace(spellings=tidy_names(first.spellings + item.spellings))
    if not unique:
        raise SourceError("The list holds no names. Give one a line, or a table with a column of names.")
    return list(unique.values())


def matching_rows(items: Sequence[Item], rows: Sequence[Row]) -> list[list[int]]:
    """For each item, the places of the rows that share a spelling with it, best first."""
    places: dict[str, list[int]] = {}
    for place, row in enumerate(rows):
        for spelling in row.spellings:
            places.setdefault(name_key(spelling), []).append(place)
    return [sorted({at for name in item.spellings for at in places.get(name_key(name), ())}) for item in items]
