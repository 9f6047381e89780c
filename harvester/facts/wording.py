"""A language's words for attributes and questions, read from `rules/<code>/facts/`."""

from __future__ import annotations

import tomllib
from functools import cache, lru_cache
from typing import Any

from harvester.facts.results import ValueType
from harvester.text.language import RULES_FOLDER, Language
from harvester.text.tokens import Phrase, to_phrase


@cache
def read_words(language: Language, name: str) -> dict[str, Any]:
    """Empty for a language that has no such file."""
    path = RULES_FOLDER / language.code / "facts" / f"{name}.toml"
    return tomllib.loads(path.read_text("utf-8")) if path.exists() else {}


@lru_cache(maxsize=10_000)
def words_of(text: str, language: Language) -> Phrase:
    """A rule's words. A possessive ending is one token only after a name, so one is put before it."""
    return (
        to_phrase(f"x{text}", language)[1:]
        if text.startswith(tuple(language.possessives))
        else to_phrase(text, language)
    )


@cache
def word_set(language: Language, name: str, key: str) -> frozenset[int]:
    """The words of a text, or the keys of a table."""
    words = read_words(language, name).get(key, "")
    return frozenset(to_phrase(words if isinstance(words, str) else " ".join(words), language))


@cache
def phrases_of(language: Language, key: str) -> frozenset[Phrase]:
    return frozenset(words_of(text, language) for text in read_words(language, "attributes").get(key, []))


def synonyms_of(attribute: str, language: Language) -> list[str]:
    """An attribute's names, the usual one first."""
    return _families(language).get(words_of(attribute, language), [attribute])


@cache
def _families(language: Language) -> dict[Phrase, list[str]]:
    families = read_words(language, "attributes").get("synonyms", [])
    return {words_of(name, language): family for family in families for name in family}


def expected_type(attribute: str, language: Language) -> ValueType | None:
    """What an attribute's name says of its values, going by the whole of it or else by its last word."""
    phrase = words_of(synonyms_of(attribute, language)[0], language)
    if phrase in phrases_of(language, "titles"):
        return ValueType.PERSON
    types = read_words(language, "attributes").get("types", {})
    return next((ValueType(name) for name, words in types.items() if phrase[-1] in words_of(words, language)), None)
