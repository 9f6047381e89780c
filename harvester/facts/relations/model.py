"""Labels the entities on a subject's page with their relation to it (after Culotta, McCallum and Betz, 2006).

A CRF runs over each paragraph's entities. Its labels make a graph, whose paths are features for a second CRF.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from math import ceil
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array

from harvester.arrays import Floats, Ints, Keys, Mask, locate, offsets_of, rank_in_run
from harvester.facts.relations.features import describe_entities
from harvester.facts.relations.pages import Entity, Paragraph, SubjectPage
from harvester.facts.relations.paths import Edge, Graph, Rule, infer, mine_rules
from harvester.model.errors import SourceError
from harvester.model.harvest import Evidence
from harvester.sequence.chain import Chain, Weights
from harvester.sequence.crf import Training, fit
from harvester.sequence.lattice import Lattice, Posterior
from harvester.sequence.observations import text_values
from harvester.sequence.states import OUTSIDE, Scheme, States
from harvester.sequence.storage import Stored, load_model, save_model
from harvester.taggers.training import MOST_LABELS

_TRAINING = Training(variance=10.0, epochs=12, dropout=0.4, step=0.25, batch_tokens=100)
_FOLDS = 3  # the second pass must learn from labels as unsure as those that it will meet
_LEAST_EDGE = 0.2  # a weaker label is left out of the graph
_LEAST_STATED = 0.2
_REPEATS = 2  # the CRF counts features, so a sure path is given this often and a doubtful one less
_MOST_PATHS = 20  # to one entity
_FEATURE = "feature"


@dataclass(frozen=True, slots=True)
class Statement:
    """`value` is the `relation` of `subject`. A stated one has a quotation, and an inferred one its path."""

    subject: str
    relation: str
    value: str
    confidence: float
    evidence: Evidence | None = None
    path: tuple[Edge, ...] = ()

    @property
    def inferred(self) -> bool:
        return bool(self.path)


class _Entities:
    """Those of some pages, end to end. Each paragraph's are one sequence."""

    def __init__(self, pages: Sequence[SubjectPage]) -> None:
        self.rows: list[tuple[SubjectPage, Paragraph, Entity]] = [
            (page, paragraph, entity)
            for page in pages
            for paragraph in page.paragraphs
            for entity in paragraph.entities
        ]
        self.sizes = np.array([len(p.entities) for page in pages for p in page.paragraphs if p.entities], np.int64)
        self.features = describe_entities(pages) if self.rows else []

    def edges(self, labels: Sequence[str], marginals: Floats) -> list[Edge]:
        rows, states = np.nonzero(marginals[:, 1:] >= _LEAST_EDGE)
        return [
            Edge(self.rows[row][0].subject, labels[state], self.rows[row][2].name, float(marginals[row, state + 1]))
            for row, state in zip(rows.tolist(), states.tolist(), strict=True)
        ]

    def with_paths(self, graph: Graph, own: Sequence[Edge]) -> list[list[str]]:
        """A page's paths start from what was read on it, never from what is known of its subject."""
        by_subject: dict[str, list[Edge]] = {page.subject: [] for page, _, _ in self.rows}
        for edge in own:
            by_subject[edge.subject].append(edge)
        features, subject, routes = [], None, {}
        for (page, _, entity), worded in zip(self.rows, self.features, strict=True):
            if page.subject != subject:
                subject, routes = page.subject, graph.routes(page.subject, by_subject[page.subject])
            found = routes.get(entity.name, {})
            best = sorted(found, key=lambda kind: (len(found[kind].edges), -found[kind].confidence, kind))[:_MOST_PATHS]
            paths = [f"path {kind}" for kind in best for _ in range(ceil(found[kind].confidence * _REPEATS))]
            features.append([*worded, *paths])
        return features


@dataclass(frozen=True)
class RelationModel:
    first: Chain
    second: Chain | None
    known: Sequence[Edge]  # the labelled relations, through which paths may run
    rules: Mapping[str, Rule]

    @classmethod
    def train(cls, pages: Iterable[SubjectPage], *, paths: bool = True) -> RelationModel:
        """An entity without a label has no relation to its page's subject."""
        entities = _Entities(list(pages))
        known = sorted({Edge(page.subject, e.relation, e.name) for page, _, e in entities.rows if e.relation})
        labels = sorted({edge.relation for edge in known})
        if not 0 < len(labels) <= MOST_LABELS:
            raise SourceError(
                f"The pages label {len(labels)} relations, and from 1 to {MOST_LABELS} are needed. "
                'Mark links as in <a relation="mother">.'
            )
        states, graph = States(labels, Scheme.IO), Graph(known)
        numbers = {label: number for number, label in enumerate(["", *labels])}
        allowed = np.eye(len(states), dtype=bool)[[numbers[entity.relation] for _, _, entity in entities.rows]]
        first, second = _train(entities.features, entities.sizes, states, allowed), None
        subjects = np.unique([page.subject for page, _, _ in entities.rows], return_inverse=True)[1]
        if paths and subjects.max() + 1 >= _FOLDS:
            unsure = np.zeros(allowed.shape)
            for fold in range(_FOLDS):
                held = subjects % _FOLDS == fold
                chain = _train(entities.features, entities.sizes, states, allowed | held[:, None])
                unsure[held] = _marginals(chain, entities.features, entities.sizes)[held]
            features = entities.with_paths(graph, entities.edges(labels, unsure))
            second = _train(features, entities.sizes, states, allowed)
        return cls(first, second, known, mine_rules(graph) if paths else {})

    def extract(self, pages: Iterable[SubjectPage]) -> list[Statement]:
        """A statement for each related mention, and then those that paths imply. Labels on the pages are not read."""
        entities, labels = _Entities(list(pages)), self.first.states.labels
        if not entities.rows:
            return []
        marginals = _marginals(self.first, entities.features, entities.sizes)
        if self.second:
            read = entities.edges(labels, marginals)
            marginals = _marginals(self.second, entities.with_paths(Graph([*self.known, *read]), read), entities.sizes)
        marginals[:, OUTSIDE] = 0
        found = [
            Statement(
                page.subject,
                labels[state - 1],
                entity.name,
                round(confidence, 4),
                Evidence(page.source, paragraph.text, "relation model", entity.start, entity.end),
            )
            for (page, paragraph, entity), state, confidence in zip(
                entities.rows, marginals.argmax(axis=1).tolist(), marginals.max(axis=1).tolist(), strict=True
            )
            if confidence >= _LEAST_STATED
        ]
        graph = Graph([*self.known, *(Edge(s.subject, s.relation, s.value, s.confidence) for s in found)])
        subjects = dict.fromkeys(page.subject for page, _, _ in entities.rows)
        inferred = (each for subject in subjects for each in infer(graph, subject, self.rules))
        return found + [
            Statement(*edge[:3], round(edge.confidence, 4), path=path)
            for edge, path in inferred
            if edge.confidence >= _LEAST_EDGE
        ]

    def save(self, path: str | Path) -> None:
        """The file holds the labelled relations too."""
        arrays = {}
        if self.second:
            values, rows = self.second.weights[_FEATURE]
            arrays = {"values": values, "rows": rows[:-1].astype(np.float16), "transitions": self.second.transitions}
        save_model(Stored(self.first, {"known": self.known, "rules": self.rules}, arrays), Path(path))

    @classmethod
    def load(cls, path: str | Path) -> RelationModel:
        first, about, arrays = load_model(Path(path))
        if first is None or "known" not in about:
            raise SourceError(f"{path} is a tagger, not a relation model. Make one with RelationModel.train.")
        second = None
        if arrays:
            second = Chain(
                first.states, {_FEATURE: Weights.of(arrays["values"], arrays["rows"])}, arrays["transitions"]
            )
        rules = {kind: Rule(*rule) for kind, rule in about["rules"].items()}
        return cls(first, second, [Edge(*edge) for edge in about["known"]], rules)


def _hashed(features: Sequence[Sequence[str]]) -> tuple[Keys, Ints]:
    """Every feature, and the entity that it belongs to."""
    owners = np.repeat(np.arange(len(features)), list(map(len, features)))
    return text_values(feature for each in features for feature in each), owners


def _train(features: Sequence[Sequence[str]], sizes: Ints, states: States, allowed: Mask) -> Chain:
    hashes, owners = _hashed(features)
    values, counts = np.unique(hashes, return_counts=True)
    values, places = values[counts > 1], rank_in_run(owners)
    numbers = np.full((len(features), places.max() + 1), -1, np.int32)
    numbers[owners, places] = locate(values, hashes)
    rows, transitions = fit(numbers, len(values), offsets_of(sizes), allowed, states.permitted, _TRAINING)
    return Chain(states, {_FEATURE: Weights.of(values, rows)}, transitions)


def _marginals(chain: Chain, features: Sequence[Sequence[str]], sizes: Ints) -> Floats:
    (hashes, owners), (values, rows) = _hashed(features), chain.weights[_FEATURE]
    fired = csr_array(
        (np.ones(len(hashes), np.float32), (owners, locate(values, hashes) % len(rows))), (len(features), len(rows))
    )
    return Posterior(Lattice(offsets_of(sizes)), fired @ rows, chain.transitions).marginals()
