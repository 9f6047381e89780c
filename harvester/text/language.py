"""A language's word lists and inflection, read from `rules/<code>/language.toml`."""

from __future__ import annotations

import re
import tomllib
from enum import IntEnum
from functools import cache
from pathlib import Path
from typing import Any

from harvester.text import traits
from harvester.text.folding import fold_case, unaccented

_PACKAGE = Path(__file__).resolve().parent.parent
# A wheel carries the rules inside the package; a checkout has them beside it.
RULES_FOLDER = _PACKAGE / "rules" if (_PACKAGE / "rules").is_dir() else _PACKAGE.parent / "rules"
DEFAULT_LANGUAGE = "en"

_WORD_LISTS = {
    "stop_words": traits.STOP,
    "articles": traits.STOP | traits.ARTICLE,
    "conjunctions": traits.STOP | traits.CONJUNCTION,
    "prepositions": traits.STOP | traits.PREPOSITION,
    "connectors": traits.CONNECTOR,
    "possessives": traits.STOP | traits.POSSESSIVE,
    "compounding": traits.CONNECTOR | traits.WEAK,
    "tails": traits.WEAK,
    "negators": traits.STOP | traits.NEGATOR,
    "singular_verbs": traits.STOP | traits.SINGULAR_VERB,
}


class Prefix(IntEnum):
    """Kinds of word that stand at a name without being part of it."""

    NONE = 0
    UNIT = 1  # "ml"
    MEASURE = 2  # "cup", which is also a thing
    AMOUNT = 3  # "100ml"
    TITLE = 4
    TITLE_OF_FULL_NAME = 5  # "Dr Ann Lee", but not "Dr Pepper"
    PART_OF_TITLE = 6  # the "General" of "Secretary General"
    DESCRIPTION = 7  # "carmaker"
    AGENT = 8  # "caterer", which only its ending shows to be a description
    FIGURE = 9  # "two"


_PREFIX_LISTS = {
    "units": Prefix.UNIT,
    "measures": Prefix.MEASURE,
    "figures": Prefix.FIGURE,
    "titles": Prefix.TITLE,
    "titles_of_full_names": Prefix.TITLE_OF_FULL_NAME,
    "parts_of_titles": Prefix.PART_OF_TITLE,
    "descriptions": Prefix.DESCRIPTION,
}
METRIC_UNITS = frozenset({"g", "kg", "mg", "µg", "μg", "mcg", "l", "ml", "mL", "cl", "dl"})


class Language:
    def __init__(self, code: str) -> None:
        folder = RULES_FOLDER / code
        table = _other_languages().get(code) or tomllib.loads((folder / "language.toml").read_text("utf-8"))

        def words(key: str) -> frozenset[str]:
            return frozenset(fold_case(table.get(key, "")).split())

        self.code = code
        self.name: str = table.get("name", code)
        self.head_first: bool = table.get("head_first", False)
        self.capitalises_nouns: bool = table.get("capitalises_nouns", False)
        self.rule_files = sorted(path for path in folder.glob("*.toml") if path.name != "language.toml")
        self.word_traits: dict[str, int] = {}
        for key, bits in _WORD_LISTS.items():
            for word in words(key):
                self.word_traits[word] = self.word_traits.get(word, 0) | bits
        for word, bits in sorted(self.word_traits.items()):  # for text that was typed without accents
            self.word_traits.setdefault(unaccented(word), bits)
        self.units = words("units") | METRIC_UNITS
        self.prefixes = dict.fromkeys(self.units, Prefix.UNIT)
        self.prefixes |= {word: prefix for key, prefix in _PREFIX_LISTS.items() for word in words(key)}
        self.compounds = words("compounds")
        self.tails = words("tails")
        elided = "|".join(sorted(word.removesuffix("'") for word in words("elisions"))) or "(?!)"
        self.elision = re.compile(rf"(?:{elided})['’](?=\w)", re.IGNORECASE)
        self.verbs = words("verbs")
        self.possessives = words("possessives")
        self.abbreviations = words("abbreviations")
        self.legal_suffixes = frozenset(map(unaccented, words("legal_suffixes")))
        self.vague_labels = words("vague_labels")
        self.alias_markers: list[str] = table.get("alias_markers", [])
        self.stand_ins = words("stand_ins")
        self.agent_endings = tuple(table.get("agent_endings", "").split())
        self.weak_ending = re.compile(table.get("weak_endings", "(?!)"))
        self._singular_of: dict[str, str] = table.get("irregular_plurals", {})
        self._plural_of = {singular: plural for plural, singular in self._singular_of.items()}
        self._singular = [(re.compile(pattern), ending) for pattern, ending in table.get("singular", [])]
        self._plural = [(re.compile(pattern), ending) for pattern, ending in table.get("plural", [])]
        self._nouns = [(re.compile(pattern), ending) for pattern, ending in table.get("nouns_of_adjectives", [])]
        self._plural_endings = tuple(table.get("plural_endings", "").split())

    def singular(self, word: str) -> str:
        if word in self._singular_of:
            return self._singular_of[word]
        return _inflect(word, self._singular) if word.endswith(self._plural_endings) else word

    def plural(self, word: str) -> str:
        if word in self._singular_of or self.singular(word) != word:
            return word
        return self._plural_of.get(word) or _inflect(word, self._plural)

    def nouns_of(self, adjective: str) -> list[str]:
        """Guesses, most of which are no words at all."""
        return [match[1] + ending for pattern, ending in self._nouns if (match := pattern.match(adjective))]


def _inflect(word: str, rules: list[tuple[re.Pattern[str], str]]) -> str:
    for pattern, ending in rules:
        if match := pattern.match(word):
            return match[1] + ending
    return word


@cache
def _other_languages() -> dict[str, dict[str, Any]]:
    """The function words of the languages that have no folder of their own."""
    listed = tomllib.loads((RULES_FOLDER / "other-languages.toml").read_text("utf-8"))
    return {code: table for code, table in listed.items() if not (RULES_FOLDER / code / "language.toml").exists()}


def language_codes() -> list[str]:
    return sorted({*(path.parent.name for path in RULES_FOLDER.glob("*/language.toml")), *_other_languages()})


def load_language(code: str = DEFAULT_LANGUAGE) -> Language:
    """One object for each language, since caches are keyed by it."""
    return _load(code)


@cache
def _load(code: str) -> Language:
    return Language(code)
