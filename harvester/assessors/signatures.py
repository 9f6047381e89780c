"""Signatures: what stands around a name, where it occurs and how it is spelled, against the same for the class."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np

from harvester.arrays import Floats, Ints, Keys, mix, offsets_of, take_rows
from harvester.assessors.base import Assessor
from harvester.assessors.vectors import Vectors
from harvester.extractors.templates import template_keys
from harvester.index import Index
from harvester.index.search import titled_documents
from harvester.state import Kind, State, Support
from harvester.state.mentions import REACH, Mentions
from harvester.state.pool import Batch
from harvester.text import traits as t
from harvester.text.phrases import has, shifted
from harvester.text.tokens import span_keys

_Sightings = tuple[str, Ints, Keys]  # a view, and pairs of a name and a feature
_LEAD_WORDS = 60
_ANY_NUMBER = np.uint64(4)  # stands for the word of every number
_VIEWS = ("spelling", "context", "words", "pages", "definition", "query template", "query context", "query words")
_MEASURES = ("cosine", "anchors", "best", "mean", "margin")
_SHOWN = {"context": "text signature", "query template": "query signature"}


class Signatures(Assessor):
    name = "signatures"

    def __init__(self, index: Index) -> None:
        super().__init__(index)
        self._vectors: dict[str, Vectors] = defaultdict(Vectors)
        self._read = 0

    @classmethod
    def signals(cls, kinds: Sequence[Kind]) -> list[str]:
        pairs = [*product(_VIEWS, _MEASURES), *((view, "company") for view in _VIEWS if view.endswith("words"))]
        return [*_SHOWN.values(), *(f"signatures.{view}.{measure}" for view, measure in pairs)]

    def assess(self, state: State, supports: Sequence[Support]) -> dict[str, Floats]:
        if not state.beliefs.members.any():
            return {}
        new: dict[str, list[tuple[Ints, Keys]]] = defaultdict(list)
        for batch in state.pool.batches[self._read :]:
            for view, rows, features in self._sightings(state, batch):
                new[view].append((rows + batch.first, features))
        self._read = len(state.pool.batches)
        for view, parts in new.items():
            self._vectors[view].add(*map(np.concatenate, zip(*parts, strict=True)))

        columns: dict[str, Floats] = {}
        # Names that came close and were turned down stand for the rival classes.
        rivals = state.beliefs.assessed * np.sqrt(state.beliefs.confidence) * (state.beliefs.members == 0)
        for view, vectors in self._vectors.items():
            name = f"signatures.{view}"
            overlap = vectors.overlap(state.beliefs.members)
            cosine = columns[f"{name}.cosine"] = overlap.cosine()
            columns[f"{name}.anchors"] = cosine if state.plan.first else vectors.overlap(state.beliefs.anchors).cosine()
            mean, columns[f"{name}.best"] = overlap.precision()
            columns[f"{name}.mean"] = mean / (np.average(mean, weights=state.beliefs.members) + mean + 1e-4)
            if rivals.any():
                columns[f"{name}.margin"] = cosine - vectors.overlap(rivals).cosine()
            if view.endswith("words"):
                last_words = np.concatenate([batch.words[batch.edges[1:] - 1] for batch in state.pool.batches])
                columns[f"{name}.company"] = np.sqrt(vectors.weighed_share(last_words, state.beliefs.members))
            if view in _SHOWN:
                columns[_SHOWN[view]] = 1 - overlap.divergence()
        return columns

    def likeness(self, state: State, rows: Ints) -> Floats:
        """The mean cosine between every pooled name and each of these."""
        names = len(state.pool)
        cosines = [vectors.cosines(rows, names) for vectors in self._vectors.values()]
        return np.asarray(np.mean(cosines, axis=0)) if cosines else np.zeros((names, len(rows)))

    def _sightings(self, state: State, batch: Batch) -> Iterator[_Sightings]:
        index = state.index
        yield "spelling", *_spelling(batch)
        if index.documents.size("tokens"):
            corpus, text = index.documents, batch.text
            yield "context", *_contexts(text)
            yield "words", *_nearby_words(text)
            yield "pages", text.owners, mix(corpus.get("documents.content", text.documents))
            owners, pages = titled_documents(corpus, batch.keys)
            lead = corpus.leads(pages, _LEAD_WORDS)
            words = ~has(lead.traits, t.NOT_A_WORD)
            yield "definition", owners[lead.owners[words]], lead.words[words]
        if index.queries.size("tokens"):
            log = batch.log
            yield "query template", log.owners, template_keys(index.queries, log.starts, log.ends)
            yield "query context", *_contexts(log)
            yield "query words", *_nearby_words(log)


def _contexts(mentions: Mentions) -> tuple[Ints, Keys]:
    """Prefixes and postfixes of one and two tokens, and the pair that brackets the name."""
    left, right = (
        np.where(has(bits[:, :2], t.NUMBER), _ANY_NUMBER, words[:, :2])
        for words, bits in ((mentions.left_words, mentions.left_traits), (mentions.right_words, mentions.right_traits))
    )
    before, after = mix(left[:, 0] + np.uint64(1)), mix(right[:, 0] + np.uint64(2))
    features = [before, after, mix(before + left[:, 1]), mix(after + right[:, 1]), before + after]
    return np.tile(mentions.owners, len(features)), np.concatenate(features)


def _nearby_words(mentions: Mentions) -> tuple[Ints, Keys]:
    rows, features = [], []
    for words, bits in ((mentions.left_words, mentions.left_traits), (mentions.right_words, mentions.right_traits)):
        at = np.flatnonzero(~has(bits, t.NOT_A_WORD))
        rows.append(mentions.owners.take(at // REACH))
        features.append(words.take(at))
    return np.concatenate(rows), np.concatenate(features)


def _spelling(batch: Batch) -> tuple[Ints, Keys]:
    """Each word of a name, its first and last words, and the letters that it begins and ends with."""
    text = "".join([" ".join(name.lower().split() or ["?"]) + "\n" for name in batch.names])
    letters = np.frombuffer(text.encode("utf-32-le", "replace"), np.uint32)
    ends = np.flatnonzero((letters == ord(" ")) | (letters == ord("\n")))
    starts, is_last = np.append(0, ends[:-1] + 1), letters[ends] == ord("\n")
    rows, is_first = offsets_of(is_last)[:-1], shifted(is_last, -1)
    spans = [(rows, starts, ends), take_rows((rows, starts, ends), is_first), take_rows((rows, starts, ends), is_last)]
    spans.append(take_rows((rows, starts, np.minimum(ends, starts + 3)), is_first))
    kinds = [0, 1, 2, 3, 4, 4, 4]
    spans += [take_rows((rows, np.maximum(starts, ends - length), ends), is_last) for length in (2, 3, 4)]
    rows, starts, ends = map(np.concatenate, zip(*spans, strict=True))
    marks = np.repeat(np.array(kinds, np.uint64), [len(span[0]) for span in spans])
    return rows, mix(span_keys(mix(letters), starts, ends - starts) + marks)
