"""Signatures: what stands around a name, where it occurs and how it is spelled, against the same for the class."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from harvester.arrays import Floats, Ints, Keys, mix, offsets_of, take_rows
from harvester.assessors.vectors import Vectors
from harvester.extractors.templates import template_keys
from harvester.index.search import titled_documents
from harvester.inquiry.mentions import REACH, Mentions
from harvester.inquiry.pool import Intake
from harvester.inquiry.state import Inquiry
from harvester.inquiry.support import Support
from harvester.text import traits as t
from harvester.text.phrases import has, shifted
from harvester.text.tokens import span_keys

_Sightings = tuple[str, Ints, Keys]  # a kind of signature, and pairs of a name and a feature
_LEAD_WORDS = 60
_ANY_NUMBER = np.uint64(4)  # stands for the word of every number
_SHOWN = {"context": "text signature", "query template": "query signature"}


class Signatures:
    def __init__(self, inquiry: Inquiry) -> None:
        self._inquiry = inquiry
        self._vectors: dict[str, Vectors] = defaultdict(Vectors)
        self._read = 0

    def assess(self, supports: Sequence[Support]) -> dict[str, Floats]:
        inquiry = self._inquiry
        if not inquiry.members.any():
            return {}
        new: dict[str, list[tuple[Ints, Keys]]] = defaultdict(list)
        for intake in inquiry.pool.intakes[self._read :]:
            for kind, rows, features in self._sightings(intake):
                new[kind].append((rows + intake.first, features))
        self._read = len(inquiry.pool.intakes)
        for kind, parts in new.items():
            self._vectors[kind].add(*map(np.concatenate, zip(*parts, strict=True)))

        columns: dict[str, Floats] = {}
        # Names that came close and were turned down stand for the rival classes.
        rivals = inquiry.assessed * np.sqrt(inquiry.confidence) * (inquiry.members == 0)
        for kind, vectors in self._vectors.items():
            name = f"signatures.{kind}"
            overlap = vectors.overlap(inquiry.members)
            cosine = columns[f"{name}.cosine"] = overlap.cosine()
            columns[f"{name}.anchors"] = cosine if inquiry.round == 1 else vectors.overlap(inquiry.anchors).cosine()
            mean, columns[f"{name}.best"] = overlap.precision()
            columns[f"{name}.mean"] = mean / (np.average(mean, weights=inquiry.members) + mean + 1e-4)
            if rivals.any():
                columns[f"{name}.margin"] = cosine - vectors.overlap(rivals).cosine()
            if kind.endswith("words"):
                last_words = np.concatenate([intake.words[intake.edges[1:] - 1] for intake in inquiry.pool.intakes])
                columns[f"{name}.company"] = np.sqrt(vectors.weighed_share(last_words, inquiry.members))
            if kind in _SHOWN:
                columns[_SHOWN[kind]] = 1 - overlap.divergence()
        return columns

    def likeness(self, rows: Ints) -> Floats:
        """The mean cosine between every pooled name and each of these."""
        names = len(self._inquiry.pool)
        cosines = [vectors.cosines(rows, names) for vectors in self._vectors.values()]
        return np.asarray(np.mean(cosines, axis=0)) if cosines else np.zeros((names, len(rows)))

    def _sightings(self, intake: Intake) -> Iterator[_Sightings]:
        index = self._inquiry.index
        yield "spelling", *_spelling(intake)
        if index.documents.size("tokens"):
            corpus, text = index.documents, intake.text
            yield "context", *_contexts(text)
            yield "words", *_nearby_words(text)
            yield "pages", text.owners, mix(corpus.get("documents.content", text.documents))
            owners, pages = titled_documents(corpus, intake.keys)
            lead = corpus.leads(pages, _LEAD_WORDS)
            words = ~has(lead.traits, t.NOT_A_WORD)
            yield "definition", owners[lead.owners[words]], lead.words[words]
        if index.queries.size("tokens"):
            log = intake.log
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


def _spelling(intake: Intake) -> tuple[Ints, Keys]:
    """Each word of a name, its first and last words, and the letters that it begins and ends with."""
    text = "".join([" ".join(name.lower().split() or ["?"]) + "\n" for name in intake.names])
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
