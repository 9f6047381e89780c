"""How the names that users type are matched with stored ones."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from harvester.model.errors import UsageError
from harvester.text.folding import fold_name


def name_key(name: str) -> str:
    """Letters without case, accents or punctuation. A name of punctuation alone stands for itself."""
    return fold_name(name) or name


def tidy(name: str) -> str:
    """One line with single spaces, which UTF-8 can hold."""
    return " ".join(name.split()).encode(errors="replace").decode()


def tidy_names(names: str | Iterable[str]) -> tuple[str, ...]:
    """A user's names without blanks and repeats. A lone string is one name, not its letters."""
    given = [names] if isinstance(names, str) else list(names)
    for name in given:
        if not isinstance(name, str):
            raise UsageError(f"Names must be strings, but one is {name!r}. Convert or drop it.")
    return tuple(dict.fromkeys(filter(None, map(tidy, given))))


def with_siblings(text: str, siblings: Sequence[str]) -> str:
    """A quotation on one line. A list item says little without the names around it."""
    return f"{text} (listed with {', '.join(siblings[:3])})" if siblings else text


def suggest(name: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest spellings, with a leading space; empty if none is near."""
    from rapidfuzz import fuzz, process

    near = process.extract(name, list(known), scorer=fuzz.ratio, processor=str.casefold, limit=3, score_cutoff=75)
    return f" Did you mean {' or '.join(repr(match[0]) for match in near)}?" if near else ""
