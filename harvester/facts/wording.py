"""A language's words for attributes and questions, read from `rules/<code>/facts/`."""

from __future__ import annotations

import tomllib
from functools import cache, lru_cache
from typing import Any

from harvester.model.rules import Template, parse_template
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
    return frozenset(to_phrase(read_words(language, name).get(key, ""), language))


@cache
def two_slot_rules(language: Language, key: str) -> list[Template]:
    """The class slot of each template is the subject, and the instance slot the value."""
    return [
        parse_template({"pattern": pattern, "constraints": "head(NP1) = label(Class)", "precision": precision})
        for pattern, precision in read_words(language, "attributes").get(key, [])
    ]
