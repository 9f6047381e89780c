"""Has a relation model read the sentences in which members of two classes meet."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace

import numpy as np

from harvester.arrays import locate, rank_in_run
from harvester.facts.providers import join_places
from harvester.facts.relations import Entity, Paragraph, RelationModel, Statement, SubjectPage
from harvester.facts.results import Value
from harvester.facts.subjects import Subjects
from harvester.index.quoting import quote_spans
from harvester.model.document import Role
from harvester.model.harvest import Evidence
from harvester.text.spelling import hash_text

Found = dict[str, dict[str, list[Value]]]  # by relation and subject
Known = Mapping[str, Mapping[str, Collection[str]]]  # likewise

_REACH = 20  # tokens between the two members
_MENTIONS, _LEAST_EACH, _MOST_EACH = 6_000, 4, 30  # that are read: in all, and for one subject
_LEAST_CONFIDENCE, _QUOTES = 0.6, 3
_FEWEST_SUBJECTS = 12  # with known values, from which a model is trained
_CHECKED = 3  # one subject in so many is kept out of training, to check the model
_FEWEST_CHECKS, _LEAST_PRECISION = 3, 0.8


def gather_pages(subjects: Subjects, targets: Subjects) -> list[SubjectPage]:
    """For each subject, the sentences that name a target on its own page or near its name."""
    corpus, pages = subjects.corpus, subjects.pages
    in_prose = corpus.get("passages.role", targets.passages) == Role.PROSE
    named = targets.mentions.where(targets.whole & in_prose)
    mentions, documents = subjects.mentions.where(subjects.whole), corpus.document_at(pages.starts)
    order = np.argsort(documents)
    page = locate(documents[order], corpus.document_at(named.starts))
    parts = [named.where(page >= 0)._replace(owners=pages.owners[order[page[page >= 0]]])]
    for side in (0, 1) if len(mentions.owners) else ():
        near = mentions.where(
            np.clip(np.searchsorted(mentions.starts, named.starts) - side, 0, len(mentions.owners) - 1)
        )
        is_near = (abs(near.starts - named.starts) <= _REACH) & (near.starts != named.starts)
        is_near &= corpus.passage_at(near.starts) == corpus.passage_at(named.starts)
        parts.append(named._replace(owners=near.owners).where(is_near & (page < 0)))
    found, away = join_places(parts), np.repeat([0, 1, 1][: len(parts)], [len(part.owners) for part in parts])
    found = found.where(
        np.lexsort(
            (np.where(away, corpus.stable_ids(found.starts), found.starts.astype(np.uint64)), away, found.owners)
        )
    )
    each = np.clip(_MENTIONS // max(len(np.unique(found.owners)), 1), _LEAST_EACH, _MOST_EACH)
    found = found.where(rank_in_run(found.owners) < each)

    names = [targets.names[owner] for owner in named.owners[np.searchsorted(named.starts, found.starts)].tolist()]
    quotes = quote_spans(corpus, found.starts, found.ends, "", [""] * len(names))
    sentences: dict[tuple[int, str], dict[str, set[Entity]]] = defaultdict(lambda: defaultdict(set))
    for owner, name, quote in zip(found.owners.tolist(), names, quotes, strict=True):
        if name != subjects.names[owner]:
            sentences[owner, quote.source][quote.text].add(Entity(quote.start, quote.end, name))
    return [
        SubjectPage(subjects.names[owner], [Paragraph(text, sorted(marked)) for text, marked in own.items()], source)
        for (owner, source), own in sentences.items()
    ]


def read_with(model: RelationModel, pages: Iterable[SubjectPage]) -> Found:
    """Each value has the confidence of its surest statement."""
    statements: dict[tuple[str, str, str], list[Statement]] = defaultdict(list)
    for each in sorted(model.extract(pages), key=lambda each: -each.confidence):
        if each.confidence >= _LEAST_CONFIDENCE:
            statements[each.relation, each.subject, each.value].append(each)
    found: Found = defaultdict(lambda: defaultdict(list))
    for (relation, subject, value), own in statements.items():
        found[relation][subject].append(Value(value, own[0].confidence, tuple(map(_evidence, own[:_QUOTES]))))
    return found


def _evidence(statement: Statement) -> Evidence:
    path = "; ".join(f"{edge.relation} of {edge.subject}: {edge.value}" for edge in statement.path)
    start = path.rfind(statement.value)
    return statement.evidence or Evidence("", path, "inferred", start, start + len(statement.value))


def learn_and_read(known: Known, pages: list[SubjectPage]) -> Found:
    """Train a model on the pairs that are known, and read the likeliest value of each other subject.

    A relation gets values only if the model proves right on known subjects that it was not trained on.
    """
    labelled = {subject for values in known.values() for subject in values}
    training = [page for page in pages if page.subject in labelled and hash_text(page.subject) % _CHECKED]
    training = [_labelled(page, known) for page in training]
    taught = {
        page.subject for page in training for each in page.paragraphs for entity in each.entities if entity.relation
    }
    if len(taught) < _FEWEST_SUBJECTS:
        return {}
    trained_on = {page.subject for page in training}
    model = RelationModel.train([page for page in training if page.subject in taught], paths=False)
    found: Found = {}
    for relation, cells in read_with(model, [page for page in pages if page.subject not in trained_on]).items():
        stated = known[relation]
        checks = Counter(values[0].text in stated[subject] for subject, values in cells.items() if subject in stated)
        if checks.total() >= _FEWEST_CHECKS and checks[True] >= _LEAST_PRECISION * checks.total():
            precision = checks[True] / (checks.total() + 1)
            found[relation] = {
                subject: [replace(best, confidence=round(best.confidence * precision, 4))]
                for subject, (best, *_) in cells.items()
            }
    return found


def _labelled(page: SubjectPage, known: Known) -> SubjectPage:
    relations = {value: name for name, cells in reversed(list(known.items())) for value in cells.get(page.subject, ())}
    paragraphs = [
        Paragraph(text, [entity._replace(relation=relations.get(entity.name, "")) for entity in entities])
        for text, entities in page.paragraphs
    ]
    return replace(page, paragraphs=paragraphs)
