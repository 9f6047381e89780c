"""The nouns of WordNet, each with the classes to which it belongs."""

from __future__ import annotations

from collections import Counter
from functools import cache
from typing import NamedTuple

from bench.data import data_path

_FOLDER = "debian/usr/share/wordnet"
_HYPERNYM, _INSTANCE_OF = "@", "@i"
_FREQUENT_SENSES = 2  # of a word, for which it serves as a class's name
_FARTHER = 0.85  # the weight of a class, against that of the one below it


class Synset(NamedTuple):
    words: list[str]
    parents: list[str]


class WordNet(NamedTuple):
    synsets: dict[str, Synset]
    senses: dict[str, list[str]]  # of each word in lower case, the commonest first

    def senses_of(self, name: str) -> list[str]:
        """Those that are written with a capital if, and only if, the name is."""
        return [
            sense
            for sense in self.senses.get(name.lower(), ())
            if any(
                word.lower() == name.lower() and word.islower() == name.islower() for word in self.synsets[sense].words
            )
        ]

    def classes_of(self, sense: str) -> dict[str, float]:
        """Its ancestors, with weights that fall with their distance."""
        found: dict[str, float] = {}
        level, weight = self.synsets[sense].parents, 1.0
        while level:
            found = dict.fromkeys(level, weight) | found
            level, weight = [parent for each in level for parent in self.synsets[each].parents], weight * _FARTHER
        return found

    def labels_of(self, synset: str) -> list[str]:
        """The common nouns that often mean it."""
        words = [word for word in self.synsets[synset].words if word.split()[-1].islower()]
        return [word for word in words if synset in self.senses[word.lower()][:_FREQUENT_SENSES]]

    def sizes(self) -> Counter[str]:
        return Counter(each for sense in self.synsets for each in self.classes_of(sense))


@cache
def load_wordnet() -> WordNet:
    synsets = {}
    for fields in _records("data.noun"):
        pointers = 4 + 2 * int(fields[3], 16)
        links = [fields[at : at + 2] for at in range(pointers + 1, pointers + 1 + 4 * int(fields[pointers]), 4)]
        words = [word.replace("_", " ") for word in fields[4:pointers:2]]
        synsets[fields[0]] = Synset(words, [target for kind, target in links if kind in (_HYPERNYM, _INSTANCE_OF)])
    senses = {fields[0].replace("_", " "): fields[-int(fields[2]) :] for fields in _records("index.noun")}
    return WordNet(synsets, senses)


def _records(name: str) -> list[list[str]]:
    lines = data_path(f"{_FOLDER}/{name}").read_text("utf-8").splitlines()
    return [line.split() for line in lines if not line.startswith(" ")]
