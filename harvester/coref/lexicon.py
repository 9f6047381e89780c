"""The words that coreference needs, read from `rules/<code>/coref/words.toml`. A language may have none."""

from __future__ import annotations

import re
import tomllib
from functools import cache

from harvester.text.language import RULES_FOLDER


class Lexicon:
    def __init__(self, code: str) -> None:
        self.folder = RULES_FOLDER / code / "coref"
        path = self.folder / "words.toml"
        table = tomllib.loads(path.read_text("utf-8")) if path.exists() else {}
        self.classes = {name: frozenset(words.split()) for name, words in table.get("classes", {}).items()}
        self.titles, self.male, self.female = (self.classes.get(c, frozenset()) for c in ("title", "male", "female"))
        self.addresses, self.unmarried, self.loose_suffixes = (
            self.classes.get(name, frozenset()) for name in ("address", "unmarried", "loose_suffix")
        )
        self.given_names = self.classes.get("male_name", frozenset()) | self.classes.get("female_name", frozenset())
        self.impersonal_nouns = self.classes.get("organisation", frozenset()) | self.classes.get("place", frozenset())
        self.disambiguation = re.compile(table.get("disambiguation", "(?!)"), re.IGNORECASE)
        self.expansions: dict[str, str] = table.get("expansions", {})
        self.nicknames = {short: frozenset(full.split()) for short, full in table.get("nicknames", {}).items()}
        self.numbers = {word: n for n, words in enumerate(table.get("numbers", []), 1) for word in words.split()}
        self.respellings = [(re.compile(pattern), str(to)) for pattern, to in table.get("respellings", [])]


@cache
def load_lexicon(code: str) -> Lexicon:
    return Lexicon(code)
