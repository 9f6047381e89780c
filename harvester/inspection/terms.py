"""Reads seeds and negatives as people type them, and says what looks wrong before a harvest is spent on them."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from harvester.kb.names import tidy_names

if TYPE_CHECKING:
    from harvester.index import Index

_NAME = re.compile(
    r"""[ ]* (?: "(?P<quoted>(?:[^"]|"")+)" | “(?P<curled>[^”]+)” ) [ ]* (?:[,;\t，、]|$)
      | (?P<plain>.*?) (?:,\s|,$|[;\t，、]|$)  # a comma with no space after it stays: 1,2-dichloroethane""",
    re.VERBOSE,
)
_MOST_WARNINGS = 10


@dataclass(frozen=True, slots=True)
class TypedNames:
    names: tuple[str, ...]
    warnings: tuple[str, ...] = ()


def read_names(text: str) -> TypedNames:
    """One name a line, or several with commas or semicolons between them. Quotation marks keep a name whole."""
    names: list[str] = []
    warnings = []
    for line in text.splitlines():
        found = list(_NAME.finditer(line))
        parts = tidy_names(
            each["plain"] or each["curled"] or (each["quoted"] or "").replace('""', '"') for each in found
        )
        names += parts
        if len(parts) == 2 and found[0]["plain"] and found[0][0].rstrip().endswith(","):
            warnings.append(f'{line.strip()!r} was read as two names. If it is one, write it as "{line.strip()}".')
    return TypedNames(tidy_names(names), tuple(warnings[:_MOST_WARNINGS]))


def write_names(names: Iterable[str]) -> str:
    """The text that `read_names` reads as these names."""
    return "\n".join(name if read_names(name).names == (name,) else _quoted(name) for name in names)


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


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
