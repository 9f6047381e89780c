"""Fills a table of members and attributes."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from harvester.arrays import max_by, rank_in_run, sum_by
from harvester.facts.attributes import discover_attributes
from harvester.facts.claims import Claims
from harvester.facts.providers import FIELD, Provider, column_providers, field_provider, rule_providers
from harvester.facts.results import Attribute, FactTable, Value
from harvester.facts.subjects import Subjects
from harvester.index import Index
from harvester.model.errors import UsageError
from harvester.text.readings import LONGEST_NAME
from harvester.text.tokens import Phrase, to_phrase

MOST_ATTRIBUTES = 100
_SPARE = 15  # attributes that are filled beyond those wanted, since some turn out to have no values
_MOST_VALUES = 5  # in a cell
_LEAST_CONFIDENCE = 0.02
_STEADY_PRIOR = 5  # the strength of imagined claims that all agree
_UNFILLED = 0.35  # what an attribute keeps of its score if no value is found


class _Column:
    """One attribute's values for all subjects."""

    def __init__(self, subjects: Subjects, providers: Sequence[Provider]) -> None:
        claims = self._claims = Claims(subjects.corpus, providers)
        strengths = claims.strengths(np.array([provider.precision for provider in providers]))
        # Where most values are figures, a word is probably a misreading, and likewise for names.
        shapes = claims.shapes[claims.pairs]
        usual = sum_by(shapes, strengths, 3) + 1
        self._strengths = strengths * (usual / usual.max())[shapes]
        self._confidence = claims.confidence(self._strengths)
        self.filled = float(max_by(claims.subjects, self._confidence, len(subjects)).mean())
        # Values that differ from provider to provider, as scores in matches do, are no lasting property of a member.
        support = sum_by(claims.pairs, strengths, len(claims))
        leading = max_by(claims.subjects, support, len(subjects)).sum()
        self.steady = float((leading + _STEADY_PRIOR) / (support.sum() + _STEADY_PRIOR))

    def cells(self) -> dict[int, list[Value]]:
        claims, confidence = self._claims, self._confidence
        pairs = np.lexsort((-confidence, claims.subjects))
        pairs = pairs[(rank_in_run(claims.subjects[pairs]) < _MOST_VALUES) & (confidence[pairs] >= _LEAST_CONFIDENCE)]
        cells = defaultdict(list)
        for subject, value in zip(
            claims.subjects[pairs].tolist(), claims.describe(pairs, confidence, self._strengths), strict=True
        ):
            cells[subject].append(value)
        return cells


def find_facts(
    index: Index, members: Sequence[Sequence[str]], attributes: Sequence[str] = (), count: int = 10
) -> FactTable:
    """The given attributes of some members, or else the best `count`. A member is its name and any aliases."""
    language = index.language
    if not 0 < (len(attributes) or count) <= MOST_ATTRIBUTES:
        raise UsageError(f"A table has from 1 to {MOST_ATTRIBUTES} attributes. Ask for a number in that range.")
    if not all(0 < len(to_phrase(name, language)) <= LONGEST_NAME for name in attributes):
        raise UsageError(f"An attribute has from 1 to {LONGEST_NAME} words. Name it briefly, as in `weight`.")
    subjects = Subjects(index, members)
    if not members or not index.documents.size("tokens") + index.queries.size("tokens"):
        return FactTable(subjects.names, [], {name: {} for name in subjects.names})
    columns = column_providers(subjects, min(2, len(subjects)))
    headed: dict[Phrase, list[Provider]] = defaultdict(list)
    for column in columns:
        headed[to_phrase(column.text, language)].append(column)

    discovered = discover_attributes(subjects, columns) if len(subjects) > 1 or not attributes else []
    common = (each for each in discovered if each.seen.get(FIELD, 0) > max(1, len(subjects.pages.owners) / 3))
    field_names = frozenset(to_phrase(each.name, language)[0] for each in common)
    known = {to_phrase(each.name, language): each for each in discovered}
    wanted = [
        replace(known.get(to_phrase(name, language), Attribute(name, 0.0, {})), name=name)
        for name in dict.fromkeys(attributes)
    ]
    filled = []
    for attribute in wanted or discovered[: count + _SPARE]:
        name = attribute.name
        providers = [field_provider(subjects, name, field_names), *rule_providers(subjects, name)]
        values = _Column(subjects, providers + headed[to_phrase(name, language)])
        score = attribute.score * (_UNFILLED + values.filled) * values.steady
        filled.append((replace(attribute, score=round(score, 4)), values))
    if not wanted:
        filled = sorted(filled, key=lambda each: -each[0].score)[:count]

    cells: dict[str, dict[str, list[Value]]] = {name: {} for name in subjects.names}
    for attribute, values in filled:
        for subject, cell in values.cells().items():
            cells[subjects.names[subject]][attribute.name] = cell
    return FactTable(subjects.names, [attribute for attribute, _ in filled], cells)
