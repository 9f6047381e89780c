"""Fills each relation in three steps: what is stated, what `relate` grows from that, and what a model reads."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from harvester.facts.cells import Column, of_one_type
from harvester.facts.pair_patterns import IN_ONE_SECTION
from harvester.facts.pairs import Growth, SeedPairs, read_pairs
from harvester.facts.related.phrases import joining_phrases
from harvester.facts.related.reading import Found, gather_pages, learn_and_read, read_with
from harvester.facts.relations import RelationModel
from harvester.facts.results import Attribute, FactTable, Value, ValueType
from harvester.facts.sources import Sources
from harvester.facts.statements import Statement, provided_statements
from harvester.facts.subjects import Subjects
from harvester.facts.table import Members, as_table, check_request, named, repeats_the_members
from harvester.facts.wording import read_words
from harvester.index import Index
from harvester.model.errors import UsageError

_TRIED = 40  # attributes, and as many phrases
_LEAST_SHARE = 0.15  # of an attribute's values that must be in the other class
_SEVERAL_SHARE = 0.1  # of the statements that list several members, for a relation to have several values
_GROWN = 4  # relations that are grown, since each takes a second
_SURE, _LEAST_GROWN = 0.6, 0.5  # the confidence of a cell that seeds others, and of one that is grown
_REPEATED = 0.75  # of a phrase's pairs
_FEWEST_SEEDS, _MOST_SEEDS = 2, 60
_LEAST_FILLED = 0.15  # of the cells of the fullest relation


@dataclass
class _Relation:
    attribute: Attribute
    cells: dict[int, list[Value]] = field(default_factory=dict)  # also those whose value is outside the other class
    is_phrase: bool = False  # it is named by the words that join its pairs

    def fill_blanks(self, cells: dict[int, list[Value]]) -> None:
        self.cells = cells | self.cells


def find_relations(
    index: Index,
    members: Members,
    others: Members | None,
    attributes: Sequence[str] = (),
    count: int = 10,
    labels: Sequence[str] = (),
    *,
    pairs: SeedPairs | None = None,
    model: RelationModel | str | os.PathLike[str] | None = None,
) -> FactTable:
    """The columns whose values are among `others`: those named, the one that `pairs` show, or else the best `count`.

    A `model` adds the relations that it was trained on.
    """
    check_request(attributes, count, index.language)
    given = read_pairs(pairs) if pairs is not None else []
    if given and len(attributes) > 1:
        raise UsageError("The pairs show one relation. Give it one name at most.")
    if model is not None and others is None:
        raise UsageError("A relation model needs the class of the values. Name it with --to, or `to=` in Python.")
    model = model if model is None or isinstance(model, RelationModel) else RelationModel.load(os.fspath(model))
    subjects = Subjects(index, members, labels)
    if strangers := [subject for subject, _ in given if subjects.number_of(subject) < 0]:
        raise UsageError(f"{strangers[0]!r} is no accepted member of the class. Begin each pair with one.")
    if not members or not index.documents.size("tokens"):
        return as_table(subjects, [])
    filler = _Filler(Sources(subjects, attributes), None if others is None else Subjects(index, others))
    if given:
        relations = [filler.from_pairs(given, attributes[0] if attributes else None)]
    else:
        relations = filler.named(attributes) if attributes else filler.discovered(count)
        for relation in [each for each in relations if attributes or not each.is_phrase][:_GROWN]:
            filler.grow(relation)
        relations = relations if attributes else _without_repeats(relations)
    relations = filler.read(relations, model, may_add=not attributes and not given)
    return as_table(subjects, [(relation.attribute, filler.within_class(relation.cells)) for relation in relations])


def _without_repeats(relations: list[_Relation]) -> list[_Relation]:
    """A phrase whose pairs are nearly all those of an earlier column is only a way of stating that."""
    kept, known = [], set[tuple[int, str]]()
    for relation in relations:
        pairs = {(owner, value.text) for owner, cell in relation.cells.items() for value in cell}
        if not relation.is_phrase or len(pairs & known) < _REPEATED * len(pairs):
            kept.append(relation)
            known |= pairs
    return kept


class _Filler:
    def __init__(self, sources: Sources, targets: Subjects | None) -> None:
        self._sources, self._subjects, self._targets = sources, sources.subjects, targets
        self._target_names = frozenset(targets.names if targets is not None else ())
        joiners = read_words(self._subjects.language, "attributes").get("title_joiners", [])
        self._separator = re.compile("|".join([r"[,;/·]", *(f" {word} " for word in joiners if word.isalpha())]))
        phrases = joining_phrases(sources.sentences, targets) if targets else []
        self._phrases = {phrase.text: phrase for phrase in phrases}

    def named(self, names: Sequence[str]) -> list[_Relation]:
        return [self._stated(attribute) for attribute in named(self._sources, names)]

    def discovered(self, count: int) -> list[_Relation]:
        """Attributes whose values are often in the other class, and then the phrases that most often join the two."""
        fewest, found = min(2, len(self._subjects)), []
        for relation in map(self._stated, self._sources.attributes[:_TRIED]):
            related = len(self.within_class(relation.cells))
            texts = {owner: [value.text for value in cell] for owner, cell in relation.cells.items()}
            if related >= max(fewest, _LEAST_SHARE * len(texts)) and not repeats_the_members(self._subjects, texts):
                found.append((related, relation))
        sizes = Counter({name: len(set(each.values.owners.tolist())) for name, each in self._phrases.items()})
        least = max(fewest, _LEAST_FILLED * max([*sizes.values(), *(related for related, _ in found)], default=0))
        relations = [relation for related, relation in sorted(found, key=lambda each: -each[0]) if related >= least]
        taken = [each.attribute.name.lower() for each in relations]
        for name, size in sizes.most_common(_TRIED):
            if size >= least and not any(each in name for each in taken):
                relations.append(self._stated(Attribute(name, 0.0, {"phrase": size})))
        return [relation for relation in relations if relation.cells][:count]

    def from_pairs(self, given: list[tuple[str, str]], name: str | None) -> _Relation:
        name, grown = self._grown(given, name)
        several = len({subject for subject, _ in given}) < len(given)
        relation = (
            self._stated(Attribute(name, 0.0, {})) if name else _Relation(self._typed(Attribute("value", 0.0, {})))
        )
        relation.attribute = replace(relation.attribute, several=several)
        # The user's own pairs stand, whatever else is stated.
        relation.cells |= {owner: cell for owner, cell in grown.items() if cell[0].confidence == 1}
        relation.fill_blanks(grown)
        return relation

    def grow(self, relation: _Relation) -> None:
        sure = [
            (self._subjects.names[owner], quote.text[quote.start : quote.end])
            for owner, cell in sorted(relation.cells.items())
            for value in cell[: None if relation.attribute.several else 1]
            if value.confidence >= _SURE and (quote := value.evidence[0])
        ]
        if len(sure) >= _FEWEST_SEEDS and len(relation.cells) < len(self._subjects):
            relation.fill_blanks(self._grown(sure[:_MOST_SEEDS], relation.attribute.name)[1])

    def read(self, relations: list[_Relation], model: RelationModel | None, *, may_add: bool) -> list[_Relation]:
        """With the user's model, or else with one that is trained on the cells so far."""
        subjects = self._subjects
        if self._targets is None or (model is None and all(len(each.cells) == len(subjects) for each in relations)):
            return relations
        pages, by_name = gather_pages(subjects, self._targets), {each.attribute.name: each for each in relations}
        known = {
            name: {subjects.names[owner]: [value.text for value in cell] for owner, cell in relation.cells.items()}
            for name, relation in by_name.items()
        }
        found: Found = learn_and_read(known, pages) if model is None else read_with(model, pages)
        owners = {name: owner for owner, name in enumerate(subjects.names)}
        for name, cells in found.items():
            if may_add and name not in by_name:
                by_name[name] = _Relation(Attribute(name, 0.0, {"model": len(cells)}, ValueType.MEMBER, several=True))
            if name in by_name:
                by_name[name].fill_blanks({owners[subject]: list(cell) for subject, cell in cells.items()})
        return list(by_name.values())

    def within_class(self, cells: dict[int, list[Value]]) -> dict[int, list[Value]]:
        """A member of the other class does not win a cell by default, when a likelier value is outside it."""
        if self._targets is None:
            return cells
        inside = self._target_names.__contains__
        return {
            owner: [value for value in cell if inside(value.text)]
            for owner, cell in cells.items()
            if any(inside(value.text) for value in cell if value.confidence == cell[0].confidence)
        }

    def _typed(self, attribute: Attribute) -> Attribute:
        return attribute if self._targets is None else replace(attribute, type=ValueType.MEMBER)

    def _stated(self, attribute: Attribute) -> _Relation:
        phrase = self._phrases.get(attribute.name)
        value_type, statements = of_one_type(self._subjects, attribute.name, self._sources.statements(attribute.name))
        statements += provided_statements(self._subjects, [phrase] if phrase else [])
        split = [list(self._by_member(statement)) for statement in statements]
        lists = sum(len(each) > 1 for each in split)
        several = phrase is not None or lists > _SEVERAL_SHARE * sum(
            each[0].value.text in self._target_names for each in split
        )
        column = Column(self._subjects, [each for own in split for each in own], ValueType.NAME, several=several)
        return _Relation(
            self._typed(replace(attribute, type=value_type, several=several)), column.cells(), phrase is not None
        )

    def _by_member(self, statement: Statement) -> Iterator[Statement]:
        """One for each member of the other class that a value names, or else the statement as it is."""
        for name in self._members_in(statement.value.text):
            yield statement._replace(readings=[statement.value._replace(text=name)])

    def _members_in(self, text: str) -> list[str]:
        if self._targets is None:
            return [text]
        for parts in [text], self._separator.split(text):
            if numbers := [number for number in map(self._targets.number_of, parts) if number >= 0]:
                return [self._targets.names[number] for number in dict.fromkeys(numbers)]
        return [text]

    def _grown(self, given: list[tuple[str, str]], name: str | None) -> tuple[str | None, dict[int, list[Value]]]:
        relation = Growth(self._sources, np.ones(len(self._subjects)), given, name).relation()
        owners = {name: owner for owner, name in enumerate(self._subjects.names)}
        cells: dict[int, list[Value]] = {}
        for pair in relation.accepted:
            # One list of "Y, X" may agree with the seeds by chance, as when it names the best-known town of each.
            is_slight = len(pair.evidence) == 1 and pair.evidence[0].pattern.endswith(IN_ONE_SECTION)
            if pair.seed or (pair.confidence >= _LEAST_GROWN and not is_slight):
                value = Value(self._members_in(pair.value)[0], pair.confidence, pair.evidence)
                cells.setdefault(owners[pair.subject], []).append(value)
        return relation.name, cells
