"""Learns what sort of value an attribute has from the values that are stated for it, and turns the others away."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence

from harvester.facts.names import KINDS, Names
from harvester.facts.results import ValueType
from harvester.facts.values import Quantity, Shape, value_reader
from harvester.facts.wording import expected_type
from harvester.text.language import Language

_MOST = 0.7  # of the values, for their sort to be the attribute's
_NEARLY_ALL = 0.9
_FEWEST = 3  # values from which anything is learned. The attribute's name counts as many
_ENOUGH = 8  # values from which their units, sizes and words are learned
_SPREAD = 10  # how far a figure in prose may lie beyond those of tables
_RATES = frozenset("%/")
_SEPARATED = re.compile(r"\d[, ]\d{3}")
_ANY_YEAR = re.compile(r"(?<![\d,.])\d{3,4}s?\b(?![,.]\d)")
_KIND_TYPES = (ValueType.PERSON, ValueType.PLACE, ValueType.ORGANISATION)


class TypeCheck:
    """`set_out` are the values in fields and columns, and `in_prose` those of sentences, one for each subject."""

    def __init__(
        self, attribute: str, set_out: Sequence[str], in_prose: Sequence[str], names: Names, language: Language
    ) -> None:
        self._reader, self._names = value_reader(language), names
        examples = set_out if len(set_out) >= _FEWEST else [*set_out, *in_prose]
        self.type, self._is_strict = self._learn(examples, expected_type(attribute, language))
        self._is_sparse = len(set_out) < _FEWEST
        quantities = [each for text in set_out if (each := self._reader.quantity(text))]
        self._quantities = quantities if len(quantities) >= _ENOUGH else []
        self._units = Counter(each.unit for each in self._quantities)
        self._sizes = sorted(each.size for each in self._quantities)
        thousands = [text for text in set_out if _SEPARATED.search(text) or re.search(r"\d{4}", text)]
        separated = sum(bool(_SEPARATED.search(text)) for text in thousands)
        self._separates_thousands = separated >= max(_ENOUGH, _NEARLY_ALL * len(thousands))
        self._words = {word for text in set_out for word in _words(text)} if len(set_out) >= _ENOUGH else set()

    def _learn(self, texts: Sequence[str], expected: ValueType | None) -> tuple[ValueType, bool]:
        """The type, and whether enough values have it for the others to be wrong."""
        shapes = Counter(map(self._reader.shape, texts))
        if expected:
            shapes[{ValueType.NUMBER: Shape.NUMBER, ValueType.DATE: Shape.DATE}.get(expected, Shape.WORDS)] += _FEWEST
        total, years = shapes.total(), shapes[Shape.YEAR]
        is_dated = shapes[Shape.DATE] + years * (expected != ValueType.NUMBER) / _FEWEST > shapes[Shape.NUMBER]
        figures = years + shapes[Shape.DATE if is_dated else Shape.NUMBER]
        if figures and figures >= _MOST * total:
            return ValueType.DATE if is_dated else ValueType.NUMBER, figures >= _FEWEST
        is_strict = shapes[Shape.WORDS] >= max(_FEWEST, _NEARLY_ALL * total)
        if expected in _KIND_TYPES:
            return expected, is_strict
        firsts = [re.split("[,;] ", text)[0] for text in texts]
        kinds = (
            Counter(self._names.kinds_of(firsts)[[_is_capitalised(text) for text in firsts]].tolist())
            if texts
            else Counter()
        )
        if not texts or kinds.total() - kinds[-1] / 2 < _MOST * len(texts):
            return ValueType.TEXT, is_strict
        named = kinds.total() - kinds.pop(-1, 0)
        usual = [KINDS[kind] for kind, count in kinds.items() if count >= _MOST * named and KINDS[kind] in _KIND_TYPES]
        return ValueType(usual[0]) if usual else ValueType.NAME, is_strict

    def admit(self, text: str, *, in_prose: bool) -> str:
        """The value cut to its type, or nothing. Prose is easier to misread than a field, so it must fit better."""
        shape = self._reader.shape(text)
        if self.type == ValueType.DATE:
            fits = shape in (Shape.DATE, Shape.YEAR) or (not in_prose and bool(_ANY_YEAR.search(text)))
            text = self._reader.date_in(text)
        elif self.type == ValueType.NUMBER:
            quantity = self._reader.quantity(text) if shape != Shape.DATE else None
            fits = quantity is not None and self._fits_figures(quantity, shape, in_prose=in_prose)
        elif in_prose:
            fits = shape == Shape.WORDS and self._fits_words(text)
        else:  # a name may begin with a figure, as "20th Century Fox" does
            fits = shape == Shape.WORDS or (shape == Shape.NUMBER and any(map(str.isalpha, text)))
        return text if fits or not self._is_strict or (self._is_sparse and not in_prose) else ""

    def _fits_figures(self, quantity: Quantity, shape: Shape, *, in_prose: bool) -> bool:
        if shape == Shape.YEAR and (in_prose or self._separates_thousands):
            return False
        if not self._quantities:
            return True
        is_rare = self._units[quantity.unit] < (1 - _NEARLY_ALL) * len(self._quantities)
        if is_rare and quantity.unit in _RATES:
            return False
        if not in_prose:
            return True
        # A word after a count says what is counted, but a measure without its unit is something else.
        if is_rare and not quantity.unit.isalpha():
            return False
        return not is_rare or self._sizes[0] / _SPREAD <= quantity.size <= self._sizes[-1] * _SPREAD

    def _fits_words(self, text: str) -> bool:
        if self.type in _KIND_TYPES:
            kind = max(
                self._names.kinds_of([text, text.partition(" ")[2] or text]).tolist(), key=lambda each: each >= 0
            )
            # The detector confuses places with organisations more often than either with people.
            return _is_capitalised(text) and kind >= 0 and (KINDS[kind] == "person") == (self.type == ValueType.PERSON)
        if self.type == ValueType.NAME and not self._words:
            return text != text.lower()
        return not self._words or _words(text)[-1] in self._words or (self.type == ValueType.NAME and text[0].isupper())


def _is_capitalised(text: str) -> bool:
    words = text.split()
    return words[0][0].isupper() and words[-1] != words[-1].lower()


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower()) or [text]
