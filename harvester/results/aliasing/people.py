"""Who is meant by a title and a surname. Where a family shares the surname, spelling alone would join them all."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations

from harvester.arrays import Floats
from harvester.coref.lexicon import load_lexicon
from harvester.coref.names import names_conflict, parse_name
from harvester.results.aliasing.pairs import Link, Pair
from harvester.state import NameTable
from harvester.text.language import Language

_LARGEST_FAMILY = 24  # the commonest names of one surname
_LEAST_BELIEF = 0.25  # in the weaker of two names, against the stronger
_FAR_COMMONER = 5  # times
_MALE, _FEMALE = "male", "female"


class Families:
    """The names that end in a surname which someone bears with a form of address, as in "Mrs Lee"."""

    def __init__(self, table: NameTable, likely: list[int], language: Language) -> None:
        self._table, self._language, self._lexicon = table, language, load_lexicon(language.code)
        self._parsed = {row: parse_name(table.names[row], language) for row in likely if table.names[row][0].isupper()}
        families: dict[str, list[int]] = defaultdict(list)
        for row, name in self._parsed.items():
            if name.words and not name.suffixes:
                families[name.words[-1]].append(row)
        self._families = [
            sorted(rows, key=lambda row: (-table.hits[row], table.names[row]))[:_LARGEST_FAMILY]
            for rows in families.values()
            if any(map(self._address, rows))
        ]
        self._family_of = {row: rows for rows in self._families for row in rows}

    def pairs(self, confidence: Floats) -> Iterator[Pair]:
        """Both must be believed about equally: "Miss Peru" is no name for a country."""
        for rows in self._families:
            for one, other in combinations(rows, 2):
                weaker, stronger = sorted(confidence[[one, other]])
                if weaker >= _LEAST_BELIEF * stronger and self.are_one(one, other):
                    short, long = sorted((one, other), key=lambda row: len(self._table.names[row]))
                    yield Pair(short, long, Link.TITLED)

    def are_one(self, one: int, other: int) -> bool | None:
        """None where the family has no bearing."""
        family = self._family_of.get(one)
        if family is None or family is not self._family_of.get(other):
            return None
        short, long = sorted(
            (one, other), key=lambda row: (len(self._parsed[row].words), len(self._parsed[row].titles))
        )
        a, b = self._parsed[short], self._parsed[long]
        if (a.titles, a.words) == (b.titles, b.words):
            return None
        if self._conflict(short, long):
            return False
        if len(a.words) > 1:  # "Miss Ann Lee"
            return True if a.words == b.words else None
        if a.titles:
            return self._is_only_bearer(short, long, family) if self._address(short) else None
        if not self._is_called_by_surname(long, family):
            return False
        return True if self._address(long) else None

    def _is_called_by_surname(self, person: int, family: list[int]) -> bool:
        """Where a man and a woman both bear it, the bare surname is by custom the man's."""
        rivals = [row for row in family if self._conflict(person, row)]
        if self._gender(person) != _FEMALE:
            rivals = [row for row in rivals if self._gender(row) != _FEMALE]
        elif any(self._gender(row) != _FEMALE for row in rivals):
            return False
        return self._outnumbers(person, rivals)

    def _is_only_bearer(self, addressed: int, full: int, family: list[int]) -> bool:
        """A "Mrs Lee" is not "Ann Lee" if there is a "Miss Lee" or a "Sue Lee", or a "Mr Lee" who may be her father."""
        rivals = [row for row in family if self._conflict(addressed, row) or self._conflict(full, row)]
        if self._gender(addressed) == _MALE:
            return self._outnumbers(full, [row for row in rivals if self._gender(row) != _FEMALE])
        if self._address(addressed) <= self._lexicon.unmarried:
            rivals = [row for row in rivals if self._gender(row) != _MALE]
        return not rivals

    def _outnumbers(self, row: int, rivals: list[int]) -> bool:
        return bool(self._table.hits[row] >= _FAR_COMMONER * self._table.hits[rivals].sum())

    def _conflict(self, one: int, other: int) -> bool:
        genders, titles = (
            {self._gender(one), self._gender(other)},
            (self._parsed[one].titles, self._parsed[other].titles),
        )
        if genders == {_MALE, _FEMALE}:
            return True
        # "Mr Lee" may be "Colonel Lee", but "Mrs Lee" is more likely his wife.
        if (
            all(titles)
            and titles[0] != titles[1]
            and (_FEMALE in genders or (self._address(one) and self._address(other)))
        ):
            return True
        return names_conflict(self._table.names[one], self._table.names[other], self._language)

    def _address(self, row: int) -> frozenset[str]:
        return self._lexicon.addresses.intersection(self._parsed[row].titles)

    def _gender(self, row: int) -> str:
        """By title, or else by first name. Empty if neither tells."""
        name, classes = self._parsed[row], self._lexicon.classes
        by_title = (each for each in (_MALE, _FEMALE) if not classes[each].isdisjoint(name.titles))
        by_name = (
            each for each in (_MALE, _FEMALE) if len(name.words) > 1 and name.words[0] in classes[f"{each}_name"]
        )
        return next(by_title, "") or next(by_name, "")
