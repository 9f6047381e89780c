"""Everything that may state the subjects' attributes, read once for all of them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

from harvester.facts.attributes import discover_attributes
from harvester.facts.layout import Field, read_fields
from harvester.facts.providers import Provider, column_providers
from harvester.facts.results import Attribute
from harvester.facts.sentences import Sentences
from harvester.facts.statements import Statement, field_statements, provided_statements
from harvester.facts.subjects import Subjects
from harvester.facts.wording import synonyms_of, words_of
from harvester.text.tokens import Phrase
from harvester.workers.threads import side_by_side


class Sources:
    def __init__(self, subjects: Subjects, asked: Sequence[str] = ()) -> None:
        self.subjects, self.sentences = subjects, Sentences(subjects)
        # The prose is gathered by numpy, which leaves the interpreter free for the tables and fields.
        with side_by_side() as threads:
            prose = threads.submit(self.sentences.gather)
            self.columns = column_providers(subjects, min(2, len(subjects)))
            self._fields = read_fields(subjects, [phrase for name in asked for phrase in self._phrases(name)])
            prose.result()
        self._headed: dict[Phrase, list[Provider]] = defaultdict(list)
        for column in self.columns:
            self._headed[words_of(column.text, subjects.language)].append(column)

    @cached_property
    def attributes(self) -> list[Attribute]:
        """Those that members share, the best first."""
        return discover_attributes(self.subjects, self.columns, self._fields, self.sentences)

    def fields(self, attribute: str) -> list[Field]:
        return [field for phrase in self._phrases(attribute) for field in self._fields.get(phrase, ())]

    def statements(self, attribute: str) -> list[Statement]:
        columns = [column for phrase in self._phrases(attribute) for column in self._headed[phrase]]
        provided = provided_statements(self.subjects, [*columns, *self.sentences.providers(attribute)])
        return field_statements(self.subjects, attribute, self.fields(attribute)) + provided

    def _phrases(self, attribute: str) -> list[Phrase]:
        return [words_of(name, self.subjects.language) for name in synonyms_of(attribute, self.subjects.language)]
