"""A pair of a harvest's names, and what suggests that they are one thing."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from enum import Enum
from itertools import combinations
from typing import NamedTuple

LARGEST_BLOCK = 25  # names that share a key; more, and it tells nothing


class Link(Enum):
    """Each value is the reason that `why` gives for a merge."""

    # These settle the matter, unless the names are known to be apart.
    RESPELLED = "“{short}” and “{long}” differ only in spelling or punctuation"
    SUFFIXED = "“{short}” and “{long}” differ only in a legal suffix"
    DEFINED = "the text gives “{short}” as short for “{long}”"
    DECLARED = "the text says that “{long}” is also known as “{short}”"
    REDIRECTED = "“{short}” redirects to “{long}”"
    TITLED = "“{short}” and “{long}” are one person, since no one else of that surname fits"
    INITIALLED = "“{short}” and “{long}” differ only by an initial or an article, and no other member fits"
    # These are weighed against the mentions of both.
    NUMBER = "“{short}” and “{long}” differ only in number, and are used alike"
    OPENS = "“{short}” is used alone for “{long}”, which it begins"
    ENDS = "“{short}” is used alone for “{long}”, which it ends"
    SHORTENED = "“{short}” is used as a shorter form of “{long}”"
    ALIKE = "“{short}” is a rarer spelling of “{long}”"
    INITIALS = "“{short}” is used as an abbreviation of “{long}”"
    BRACKETED = "one of “{short}” and “{long}” follows the other in brackets"

    @property
    def is_sure(self) -> bool:
        return self in _SURE


_SURE = {Link.RESPELLED, Link.SUFFIXED, Link.DEFINED, Link.DECLARED, Link.REDIRECTED, Link.TITLED, Link.INITIALLED}


class Pair(NamedTuple):
    short: int  # a row of the table: the shorter name, or else the rarer
    long: int
    link: Link
    seen: int = 0  # how often the text sets the two side by side

    def why(self, names: Sequence[str]) -> str:
        return self.link.value.format(short=names[self.short], long=names[self.long])


def sharing_keys(keyed: Iterable[tuple[Hashable, int]]) -> Iterator[tuple[int, int]]:
    """Every two rows that have the same key."""
    blocks: dict[Hashable, list[int]] = defaultdict(list)
    for key, row in keyed:
        blocks[key].append(row)
    for rows in blocks.values():
        if 1 < len(rows) <= LARGEST_BLOCK:
            yield from combinations(rows, 2)
