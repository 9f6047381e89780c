"""Reads seeds and negatives as people type them, and says what looks wrong before a harvest is spent on them."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from harvester.kb.names import tidy_names

if TYPE_CHECKING:
    from harvester.index import Index

# A comma with no space after it is part of a name, as in "1,2-dichloroethane".
_SEPARATOR = re.compile(r",\s|,\s*$|[;\t，、]")
_QUOTED = re.compile(r'\s*["“](.+)["”]\s*')
_MOST_WARNINGS = 10


@dataclass(frozen=True, slots=True)
class TypedNames:
    names: tuple[str, ...]
    warnings: tuple[str, ...] = ()


def read_names(text: str) -> TypedNames:
    """One name a line, or several with commas or semicolons between them. A line in quotation marks is one name."""
    names: list[str] = []
    warnings = []
    for line in text.splitlines():
        if (quoted := _QUOTED.fullmatch(line)) and not re.search(r'["”]\s*[,;\t]', quoted[1]):
            names.append(quoted[1])
            continue
        parts = tidy_names(_unquoted(part) for part in _SEPARATOR.split(line))
        names += parts
        if len(parts) == 2 and "," in line:
            warnings.append(f'{line.strip()!r} was read as two names. If it is one, write it as "{line.strip()}".')
    return TypedNames(tidy_names(names), tuple(warnings[:_MOST_WARNINGS]))


def write_names(names: Iterable[str]) -> str:
    """The text that `read_names` reads as these names."""
    return "\n".join(name if read_names(name).names == (name,) else f'"{name}"' for name in names)


def unseen_names(names: Iterable[str], index: Index) -> list[str]:
    """A warning, with near spellings, for each name that the index does not hold."""
    from harvester.results.absence import suggest
    from harvester.state.spellings import resolve

    names = tidy_names(names)
    seen = resolve(names, index) if names else {}
    unseen = [name for name in names if name not in seen]
    warnings = [f"{name!r} does not occur in the documents.{suggest(index, name)}" for name in unseen[:_MOST_WARNINGS]]
    if len(unseen) > _MOST_WARNINGS:
        warnings.append(f"{len(unseen) - _MOST_WARNINGS:,} more names do not occur either.")
    return warnings


def _unquoted(part: str) -> str:
    return quoted[1] if (quoted := _QUOTED.fullmatch(part)) else part
