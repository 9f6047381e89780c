"""The nouns of WordNet, each with the classes to which it belongs."""

from __future__ import annotations

from collections import Counter
from functools import cache
from typing import NamedTuple

from bench.data import data_path

_FOLDER = "debian/usr/share/wordnet"
_UPWARD = ("@", "@i")  # pointers to a hypernym, and to the class of an instance
_MOST_SENSES, _SHORTEST_WORD = 3, 3  # of a name whose commonest sense is trusted
_LABEL_SENSES, _LABELS = 2, 2  # a word names a class in its commonest senses only, and a class has few names
_FEWEST_MEMBERS, _MOST_MEMBERS = 8, 12_000  # nobody asks for every "entity"
_FARTHER = 0.85  # the weight of a class, against that of the one below it


class Synset(NamedTuple):
    words: list[str]
    parents: list[str]


class WordNet:
    def __init__(self, synsets: dict[str, Synset], senses: dict[str, list[str]]) -> None:
        """`senses` are those of each word in lower case, the commonest first."""
        self._synsets, self._senses = synsets, senses
        self._sizes = Counter(ancestor for synset in synsets for ancestor in self._ancestors(synset))

    def labels_of(self, name: str) -> dict[str, float]:
        """The names of its classes, with weights that fall with their distance and with the name's ambiguity."""
        senses = self._senses_of(name) or (self._senses_of(name.removesuffix("s")) if name.islower() else [])
        if not 0 < len(senses) <= _MOST_SENSES or len(name) < _SHORTEST_WORD:
            return {}
        return {
            label: weight / len(senses) / place
            for ancestor, weight in self._ancestors(senses[0]).items()
            if _FEWEST_MEMBERS <= self._sizes[ancestor] <= _MOST_MEMBERS
            for place, label in enumerate(self._common_nouns(ancestor)[:_LABELS], 1)
        }

    def class_names(self) -> set[str]:
        large = (synset for synset, size in self._sizes.items() if size >= _FEWEST_MEMBERS)
        return {noun for synset in large for noun in self._common_nouns(synset)}

    def _senses_of(self, name: str) -> list[str]:
        """Those in which it has capitals if, and only if, it has them here."""

        def is_written_so(word: str) -> bool:
            return word.lower() == name.lower() and word.islower() == name.islower()

        senses = self._senses.get(name.lower(), ())
        return [sense for sense in senses if any(map(is_written_so, self._synsets[sense].words))]

    def _ancestors(self, synset: str) -> dict[str, float]:
        found: dict[str, float] = {}
        level, weight = self._synsets[synset].parents, 1.0
        while level:
            found = dict.fromkeys(level, weight) | found
            level, weight = [parent for each in level for parent in self._synsets[each].parents], weight * _FARTHER
        return found

    def _common_nouns(self, synset: str) -> list[str]:
        words = [word for word in self._synsets[synset].words if word.split()[-1].islower()]
        return [word for word in words if synset in self._senses[word.lower()][:_LABEL_SENSES]]


@cache
def load_wordnet() -> WordNet:
    synsets = {}
    for fields in _records("data.noun"):
        pointers = 4 + 2 * int(fields[3], 16)
        links = [fields[at : at + 2] for at in range(pointers + 1, pointers + 1 + 4 * int(fields[pointers]), 4)]
        words = [word.replace("_", " ") for word in fields[4:pointers:2]]
        synsets[fields[0]] = Synset(words, [target for kind, target in links if kind in _UPWARD])
    senses = {fields[0].replace("_", " "): fields[-int(fields[2]) :] for fields in _records("index.noun")}
    return WordNet(synsets, senses)


def _records(name: str) -> list[list[str]]:
    lines = data_path(f"{_FOLDER}/{name}").read_text("utf-8").splitlines()
    return [line.split() for line in lines if not line.startswith(" ")]
