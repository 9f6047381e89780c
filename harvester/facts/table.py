"""Fills a table of members and attributes."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from harvester.facts.cells import Column, of_one_type
from harvester.facts.providers import COLUMN
from harvester.facts.results import Attribute, FactTable, Value
from harvester.facts.sources import Sources
from harvester.facts.subjects import Subjects
from harvester.facts.wording import synonyms_of, words_of
from harvester.index import Index
from harvester.model.errors import UsageError
from harvester.text.language import Language
from harvester.text.readings import LONGEST_NAME
from harvester.text.tokens import to_phrase
from harvester.workers.garbage import collector_paused

Members = Sequence[Sequence[str]]  # each is its name and any aliases
Filled = tuple[Attribute, dict[int, list[Value]]]  # an attribute, and each subject's values

MOST_ATTRIBUTES = 100
_SPARE = 12  # attributes that are filled beyond those wanted, since some turn out to have no values
_NEARLY_ALL = 0.9
_FEW = 5  # members, which may have the same value by chance
_LEAST_STEADY = 0.6  # for a heading alone to name an attribute
_UNFILLED = 0.35  # what an attribute keeps of its score if no value is found


@collector_paused()
def find_facts(
    index: Index, members: Members, attributes: Sequence[str] = (), count: int = 10, labels: Sequence[str] = ()
) -> FactTable:
    """The given attributes of some members, or else the best `count`. `labels` are names for their class."""
    check_request(attributes, count, index.language)
    subjects = Subjects(index, members, labels)
    if not members or not index.documents.size("tokens") + index.queries.size("tokens"):
        return as_table(subjects, [])
    sources, columns = Sources(subjects, attributes), []
    for attribute in named(sources, attributes) or sources.attributes[: count + _SPARE]:
        value_type, statements = of_one_type(subjects, attribute.name, sources.statements(attribute.name))
        column = Column(subjects, statements, value_type)
        if attributes or _says_something(subjects, attribute, column):
            columns.append((attribute, column))
    fullest = max((len(column) for _, column in columns), default=0) or 1
    scored = [(replace(attribute, score=_score(attribute, column, fullest)), column) for attribute, column in columns]
    if not attributes:
        scored = sorted(scored, key=lambda each: -each[0].score)[:count]
    return as_table(subjects, [(replace(attribute, type=column.type), column.cells()) for attribute, column in scored])


def _score(attribute: Attribute, column: Column, fullest: int) -> float:
    """A column is worth more if it is full, and if its sources agree."""
    return round(attribute.score * (_UNFILLED + len(column) / fullest) * column.steady, 4)


def _says_something(subjects: Subjects, attribute: Attribute, column: Column) -> bool:
    """Unlike a notice that is on every page, or a heading whose values differ from table to table."""
    values = column.values()
    commonest = max(Counter(texts[0] for texts in values.values()).values(), default=0)
    is_constant = commonest > _FEW and commonest >= _NEARLY_ALL * len(values)
    is_lasting = column.steady >= _LEAST_STEADY or set(attribute.seen) != {COLUMN}
    return is_lasting and not is_constant and not repeats_the_members(subjects, values)


def check_request(attributes: Sequence[str], count: int, language: Language) -> None:
    if not 0 < (len(attributes) or count) <= MOST_ATTRIBUTES:
        raise UsageError(f"A table has from 1 to {MOST_ATTRIBUTES} attributes. Ask for a number in that range.")
    if not all(0 < len(to_phrase(name, language)) <= LONGEST_NAME for name in attributes):
        raise UsageError(f"An attribute has from 1 to {LONGEST_NAME} words. Name it briefly, as in `weight`.")


def named(sources: Sources, names: Sequence[str]) -> list[Attribute]:
    """The attributes that the user asked for, with what discovery knows of them."""
    language = sources.subjects.language
    discovered = sources.attributes if names and len(sources.subjects) > 1 else []
    known = {words_of(name, language): each for each in discovered for name in synonyms_of(each.name, language)}
    return [
        replace(known.get(words_of(name, language), Attribute(name, 0.0, {})), name=name)
        for name in dict.fromkeys(names)
    ]


def as_table(subjects: Subjects, columns: Sequence[Filled]) -> FactTable:
    cells: dict[str, dict[str, list[Value]]] = {name: {} for name in subjects.names}
    for attribute, values in columns:
        for subject, cell in values.items():
            cells[subjects.names[subject]][attribute.name] = cell
    return FactTable(subjects.names, [attribute for attribute, _ in columns], cells)


def repeats_the_members(subjects: Subjects, cells: dict[int, list[str]]) -> bool:
    """As what follows "Flag of" or "Name:" does."""
    own = sum(subjects.number_of(texts[0].rstrip(".")) == owner for owner, texts in cells.items())
    return 2 * own > len(cells)
