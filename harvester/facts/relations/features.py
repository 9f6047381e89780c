"""What the words around each entity on a page say of its relation to the page's subject."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from harvester.facts.candidates import entity_tagger
from harvester.facts.relations.pages import Entity, SubjectPage
from harvester.taggers.spelling import spelling_attributes
from harvester.taggers.text import cut_words
from harvester.text import traits as t
from harvester.text.language import DEFAULT_LANGUAGE, load_language
from harvester.text.spelling import describe

_NEAR, _FAR = 4, 12  # tokens
_LONGEST_SENTENCE = 60  # tokens before an entity that are read


def describe_entities(pages: Sequence[SubjectPage]) -> list[list[str]]:
    """The features of every entity, in order of page, paragraph and position."""
    paragraphs = [(page.subject, paragraph) for page in pages for paragraph in page.paragraphs if paragraph.entities]
    strings, tagger = [paragraph.text for _, paragraph in paragraphs], entity_tagger()
    located = cut_words(strings, load_language(DEFAULT_LANGUAGE), sentences=True)
    text = located.text
    kinds = np.full(len(text.forms), "", object)
    for span in tagger.spans(text):
        kinds[span.start : span.end] = span.label
    clusters = (
        tagger.features.clusters.attributes(spelling_attributes(text.spellings)) if tagger.features.clusters else {}
    )
    fine, coarse = (clusters[name][text.forms].tolist() for name in ("cluster3", "cluster1"))
    tokens, openings = [text.spellings[form] for form in text.forms.tolist()], text.starts[text.sequences].tolist()
    edges = np.searchsorted(text.documents, np.arange(len(strings) + 1)).tolist()

    described = []
    for (subject, paragraph), (first, last) in zip(paragraphs, pairwise(edges), strict=True):
        own = slice(first, last)
        reader = _Paragraph(subject, tokens[own], kinds[own].tolist(), fine[own], coarse[own])
        ends = located.ends[own].tolist()
        spans = [(bisect_left(ends, each.start + 1), bisect_left(ends, each.end) + 1) for each in paragraph.entities]
        reader.mask(spans)
        for entity, (start, end) in zip(paragraph.entities, spans, strict=True):
            described.append(list(dict.fromkeys(reader.features(entity, start, end, openings[first + start] - first))))
    return described


def _shape(text: str) -> str:
    return re.sub(r"(\D)\1+", r"\1", re.sub(r"\d", "0", re.sub(r"[^\W\d]", lambda m: "xX"[m[0].isupper()], text)))[:12]


class _Paragraph:
    def __init__(self, subject: str, tokens: list[str], kinds: list[str], fine: list[int], coarse: list[int]) -> None:
        self._tokens, self._kinds, self._fine, self._coarse = tokens, kinds, fine, coarse
        self._subject = re.findall(r"\w{2,}", subject.partition("(")[0].partition(",")[0])
        self._words = ["SUBJECT" if token in self._subject else re.sub(r"\d", "0", token.lower()) for token in tokens]
        self._bits = [describe(token, load_language(DEFAULT_LANGUAGE))[1] for token in tokens]
        self._units = list(self._words)

    def mask(self, spans: list[tuple[int, int]]) -> None:
        """As context, another entity is one word that gives its kind."""
        for start, end in spans:
            self._units[start:end] = [""] * (end - start - 1) + [self._kind(start, end)]

    def _kind(self, start: int, end: int) -> str:
        if any(bits & t.NUMBER for bits in self._bits[start:end]):
            return f"<{_shape(' '.join(self._tokens[start:end]))}>"
        return f"<{self._kinds[end - 1] or _shape(self._tokens[start][0])}>"

    def features(self, entity: Entity, start: int, end: int, opening: int) -> Iterator[str]:
        kind, name = self._kind(start, end), re.findall(r"\w+", entity.name.lower())
        is_kin = bool(self._subject) and self._subject[-1].lower() in name
        yield from (
            "bias",
            f"kind {kind}",
            f"name {entity.name}",
            f"shape {_shape(entity.name)}",
            f"kin {is_kin} {kind}",
        )
        yield from (f"in name {word}" for word in (*name, *self._words[start:end]))
        yield from (f"in cluster {cluster}" for cluster in self._fine[start:end])
        yield from (f"last {self._words[end - 1]}", f"ending {self._words[end - 1][-3:]}")
        yield from (f"last cluster {self._coarse[end - 1]}", f"first cluster {self._coarse[start]}")

        sentence = [at for at in range(max(opening, start - _LONGEST_SENTENCE), start) if self._units[at]]
        left = [*(self._units[at] for at in reversed(sentence)), "^", "^", "^"]
        right = [*filter(None, self._units[end : end + 3 * _FAR]), "$", "$"]
        for side, words in ("left", left), ("right", right):
            for context in (words[0], " ".join(words[:2]), " ".join(words[:3])):
                yield from (f"{side} {context}", f"{side} {context} {kind}")
            yield from (f"near {side} {word}" for word in words[:_NEAR])
        yield f"between {left[0]} {right[0]} {kind}"
        yield f"opening {opening == 0} {left[:-3].count('(') > left[:-3].count(')')} {kind}"
        # The nearest common words govern an entity however many names, as of a list, stand between.
        governing = [at for at in reversed(sentence) if self._units[at].islower() and not self._bits[at] & t.CAPITAL]
        content = [at for at in governing if not self._bits[at] & t.NOT_A_WORD and self._units[at].isalpha()]
        linking = next((self._units[at] for at in governing if not self._bits[at] & (t.CONJUNCTION | t.ARTICLE)), "^")
        yield f"linked by {linking} {kind}"
        for rank, at in enumerate(content[:_FAR]):
            word = self._units[at]
            yield f"sentence {word} {kind}"
            if rank < 3:
                yield from (f"governed {word}", f"governed cluster {self._fine[at]}")
            if rank == 0:
                yield from (f"head {word}", f"head {word} {linking}", f"head cluster {self._coarse[at]} {kind}")
        yield from (f"far right {word}" for word in right[:_FAR] if word.isalpha() and len(word) > 3)
        yield from (f"starts {word} {kind}" for word in left[:-3][-1:])
