"""Puts the noun of a class's name into English, for the typer. `python -m bench.class_nouns` makes the table."""

from __future__ import annotations

from functools import cache
from pathlib import Path

TABLE = Path(__file__).with_name("class-nouns.txt")  # on each line an English noun, and then the words that mean it
_LONGEST_ENDING, _SHORTEST_STEM = 2, 3  # letters


def english_noun(word: str) -> str | None:
    """In the singular. The table has few plurals, so a word is also sought without its ending."""
    stems = (word.lower()[: len(word) - ending] for ending in range(_LONGEST_ENDING + 1))
    return next((_meanings()[stem] for stem in stems if len(stem) >= _SHORTEST_STEM and stem in _meanings()), None)


@cache
def _meanings() -> dict[str, str]:
    lines = map(str.split, TABLE.read_text("utf-8").splitlines())
    return {word: noun for noun, *words in lines for word in words}
