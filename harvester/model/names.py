"""A row of a workspace's lexicon."""

from __future__ import annotations

from typing import NamedTuple


class Name(NamedTuple):
    """A name or term that stands in the text, of whatever class."""

    name: str  # its commonest spelling
    hits: int  # every occurrence of its words, read as a name or not
    confidence: float  # that it is a whole name, from 0 to 1
    kind: str  # person, place, organisation or thing
    spellings: tuple[str, ...]  # those in a sample of its mentions, the commonest first
    documents: int
