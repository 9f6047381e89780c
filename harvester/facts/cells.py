"""Decides one attribute's cells from what is stated. A cell stays blank unless one value is well supported."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from math import expm1, log1p

from harvester.coref.names import is_short_form
from harvester.facts.claims import CERTAIN
from harvester.facts.names import Names
from harvester.facts.providers import FIELD
from harvester.facts.results import Value, ValueType
from harvester.facts.statements import Statement, quote_statements
from harvester.facts.subjects import Subjects
from harvester.facts.value_types import TypeCheck
from harvester.facts.values import value_reader
from harvester.text.folding import fold_name

_LEAST_SUPPORT = 0.45  # the chance that a value is right, going by its own statements
_LEAST_CONFIDENCE = 0.25  # of a cell's best value, once its rivals have had their share
_MOST_VALUES, _MOST_OF_SEVERAL = 5, 50  # in a cell
_MOST_COMPARED = 30  # values of one cell that a further spelling is compared with
_QUOTES = 3
_PRIOR = 4  # the comparisons with fields that a provider's stated precision is worth
_SUREST = 0.85  # a provider other than a field
_REPEAT = 0.5  # what a provider's second statement of a value counts, and so on
_NEAR = 1.3  # the ratio within which two figures may be of different years or sources
_STEADY_PRIOR = 5  # the strength of imagined statements that all agree


@dataclass
class _Candidate:
    """One value of a cell, in all its spellings."""

    text: str
    statements: list[Statement] = field(default_factory=list)  # the strongest first
    strength: float = 0.0  # minus the log of the chance that all of them are wrong

    @property
    def odds(self) -> float:
        return expm1(min(self.strength, CERTAIN))


def of_one_type(
    subjects: Subjects, attribute: str, statements: Sequence[Statement]
) -> tuple[ValueType, list[Statement]]:
    """The attribute's type, and the statements that have a reading of that type."""
    firsts: list[dict[int, str]] = [{}, {}]
    for statement in statements:
        firsts[statement.in_prose].setdefault(statement.owner, statement.value.text)
    set_out, in_prose = (list(each.values()) for each in firsts)
    check, kept = TypeCheck(attribute, set_out, in_prose, Names(subjects.index), subjects.language), []
    for statement in statements:
        for reading in statement.readings:
            if text := check.admit(reading.text, in_prose=statement.in_prose):
                kept.append(statement._replace(readings=[reading._replace(text=text)]))
                break
    return check.type, kept


class Column:
    """One attribute's values for all subjects. They compete, unless a subject may have `several`."""

    def __init__(
        self, subjects: Subjects, statements: Sequence[Statement], value_type: ValueType, *, several: bool = False
    ) -> None:
        self._subjects, self._reader = subjects, value_reader(subjects.language)
        self.type, self.several = value_type, several
        self._precisions = self._judge(statements)
        by_owner: dict[int, dict[tuple[int, str], Statement]] = defaultdict(dict)
        for statement in sorted(statements, key=lambda each: -self._precisions[id(each.provider)]):
            by_owner[statement.owner].setdefault((statement.value.start, statement.value.text), statement)
        found = {owner: self._candidates(list(own.values())) for owner, own in sorted(by_owner.items())}
        # Values that differ from place to place, as scores in matches do, are no lasting property of a member.
        repeated = [own for own in found.values() if len(own) > 1 or len(own[0].statements) > 1]
        leading = sum(own[0].strength for own in repeated)
        total = leading if several else sum(each.strength for own in repeated for each in own)
        self.steady = (leading + _STEADY_PRIOR) / (total + _STEADY_PRIOR)
        self._cells = {owner: cell for owner, own in found.items() if (cell := self._decide(own))}

    def __len__(self) -> int:
        return len(self._cells)

    def values(self) -> dict[int, list[str]]:
        """Each filled cell's texts, the likeliest first."""
        return {owner: [candidate.text for candidate, _ in cell] for owner, cell in self._cells.items()}

    def cells(self) -> dict[int, list[Value]]:
        quoted = [each for cell in self._cells.values() for value, _ in cell for each in value.statements[:_QUOTES]]
        quotes = iter(quote_statements(self._subjects.corpus, quoted))

        def describe(candidate: _Candidate, confidence: float) -> Value:
            evidence = [next(quotes) for _ in candidate.statements[:_QUOTES]]
            return Value(candidate.text, round(confidence, 4), tuple(evidence))

        return {owner: [describe(*each) for each in cell] for owner, cell in self._cells.items()}

    def _judge(self, statements: Sequence[Statement]) -> dict[int, float]:
        """A column or a template is as precise as it proves where the subjects' own fields can check it."""
        stated = defaultdict(list)
        for statement in statements:
            if statement.provider.kind == FIELD:
                stated[statement.owner].append(statement.value.text)
        agreed: dict[tuple[int, int], bool] = defaultdict(bool)
        for statement in statements:
            if statement.provider.kind != FIELD and statement.owner in stated:
                agrees = any(self._is_near(statement.value.text, text) for text in stated[statement.owner])
                agreed[id(statement.provider), statement.owner] |= agrees
        checked = Counter(provider for provider, _ in agreed)
        right = Counter(provider for (provider, _), agrees in agreed.items() if agrees)
        priors = {id(statement.provider): statement.provider.precision for statement in statements}
        return {
            provider: min((right[provider] + _PRIOR * prior) / (checked[provider] + _PRIOR), max(prior, _SUREST))
            for provider, prior in priors.items()
        }

    def _candidates(self, statements: Sequence[Statement]) -> list[_Candidate]:
        """The strongest first. Copies of a passage or of a table count once."""
        found: list[_Candidate] = []
        by_text: dict[str, _Candidate] = {}
        repeats = Counter[tuple[int, int]]()
        distinct: dict[tuple[int, str], Statement] = {}
        for statement in statements:
            distinct.setdefault((statement.content, statement.value.text), statement)
        for (_, text), statement in distinct.items():
            if (candidate := by_text.get(text)) is None:
                same = (each for each in found[:_MOST_COMPARED] if self._is_same(text, each.text))
                candidate = by_text[text] = next(same, None) or _Candidate(text)
                found += [candidate] * (not candidate.statements)
            if self.type == ValueType.PERSON and len(candidate.text.split()) == 1 < len(text.split()):
                candidate.text = text
            candidate.statements.append(statement)
            origin = id(candidate), id(statement.provider)
            candidate.strength -= log1p(-self._precisions[id(statement.provider)]) * _REPEAT ** repeats[origin]
            repeats[origin] += 1
        return sorted(found, key=lambda each: (-round(each.strength, 6), each.text))

    def _decide(self, candidates: list[_Candidate]) -> list[tuple[_Candidate, float]]:
        supported = [each for each in candidates if each.strength >= -log1p(-_LEAST_SUPPORT)]
        if self.several:
            return [(each, each.odds / (1 + each.odds)) for each in supported[:_MOST_OF_SEVERAL]]
        total = 1 + sum(each.odds for each in candidates)
        cell = [(each, each.odds / total) for each in supported[:_MOST_VALUES]]
        return cell if cell and cell[0][1] >= _LEAST_CONFIDENCE else []

    def _is_same(self, one: str, other: str) -> bool:
        """Whether two texts give one value: a figure and its rounding, or a name and its short form."""
        if self.type == ValueType.NUMBER and (a := self._reader.quantity(one)) and (b := self._reader.quantity(other)):
            is_alike = a.unit == b.unit or not (a.unit and b.unit)
            is_rounded = max(a.step, b.step) > 1 and abs(a.size - b.size) <= min(max(a.step, b.step) / 2, a.size / 50)
            return one == other or (is_alike and a.is_all and b.is_all and (a.size == b.size or is_rounded))
        if self.type == ValueType.PERSON:
            language = self._subjects.language
            if is_short_form(one, other, language) or is_short_form(other, one, language):
                return True
        return fold_name(one) == fold_name(other)

    def _is_near(self, one: str, other: str) -> bool:
        """Whether two texts are of one attribute, though they may differ in date or detail."""
        if self.type == ValueType.NUMBER and (a := self._reader.quantity(one)) and (b := self._reader.quantity(other)):
            return max(a.size, b.size) <= _NEAR * min(a.size, b.size)
        words, others = (set(fold_name(text).split()) for text in (one, other))
        return words <= others or others <= words or self._is_same(one, other)
