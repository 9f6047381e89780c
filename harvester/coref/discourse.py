"""Documents as arrays of tokens, laid end to end so that many short ones cost no more than one long one."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import count

import numpy as np

from harvester.arrays import Ints, Mask, offsets_of
from harvester.coref.conll import Span
from harvester.coref.lexicon import load_lexicon
from harvester.text import traits as t
from harvester.text.folding import fold_word
from harvester.text.language import Language
from harvester.text.phrases import has, mark_phrases, shifted
from harvester.text.spelling import BREAK_FORM, describe, hash_text
from harvester.text.vocabulary import tokenise

Sentences = Sequence[Sequence[str]]

# The lexicon's classes that the model reads, each as one bit.
PRONOUNS = ("i", "we", "you", "he", "she", "it", "they")
_CLASSES = (
    *PRONOUNS,
    *("title", "male", "female", "male_name", "female_name", "organisation", "place", "person"),
    *("definite", "firm", "reflexive", "copula", "speech", "opening_quote", "closing_quote"),
)
_PADDING = [BREAK_FORM] * 3  # as far as any feature looks, so that no document sees its neighbours
_TREEBANK = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "``": "“", "''": "”", "--": "—", BREAK_FORM: "?"}
_TYPED_MARKS = (("``", " “"), ("''", "” "), ("--", "— "))  # each keeps its length, and so the offsets
_REPEATS = re.compile(r"(.)\1+")


class Discourse:
    """A break token follows each sentence, and several follow each document."""

    def __init__(self, documents: Iterable[Sentences], language: Language) -> None:
        self.language = language
        self.spellings: list[str] = []
        sizes = []
        for sentences in documents:
            before = len(self.spellings)
            for sentence in sentences:
                self.spellings += [_TREEBANK.get(token, token) or "?" for token in sentence]
                self.spellings.append(BREAK_FORM)
            self.spellings += _PADDING
            sizes.append(len(self.spellings) - before)
        numbers: dict[str, int] = defaultdict(count().__next__)
        forms = np.fromiter(map(numbers.__getitem__, self.spellings), np.int64, len(self.spellings))
        described = np.array([_describe(form, language) for form in numbers], np.uint64).reshape(-1, 9)
        self.stems, bits, self.words, self.shapes, classes, *self.affixes = described.T[:, forms]
        self.classes, bits = classes.astype(np.int32), bits.astype(np.int32)
        self.traits = mark_phrases(bits | has(bits, t.FULL_STOP) * np.int32(t.GLUED))
        self.is_break = has(bits, t.BREAK)
        self.sentences = np.cumsum(shifted(self.is_break, -1))
        self.documents = np.repeat(np.arange(len(sizes)), np.array(sizes, np.int64))
        self.document_starts = offsets_of(np.array(sizes, np.int64))
        self.places = np.flatnonzero(~self.is_break)  # of the tokens that were given
        self.first_places = np.searchsorted(self.places, self.document_starts)

    def __len__(self) -> int:
        return len(self.spellings)

    def is_a(self, *classes: str) -> Mask:
        return has(self.classes, sum(1 << _CLASSES.index(name) for name in classes))

    def is_word(self, word: str) -> Mask:
        return np.asarray(self.words == np.uint64(hash_text(word)))

    def place_spans(self, spans: Sequence[Iterable[Span]]) -> tuple[Ints, Ints]:
        """The starts and ends of spans that count tokens through each document."""
        rows = [
            (first + a, first + b - 1) for first, each in zip(self.first_places, spans, strict=False) for a, b in each
        ]
        starts, lasts = self.places[np.array(rows, np.int64).reshape(-1, 2).T]
        return starts, lasts + 1

    def count_spans(self, starts: Ints, ends: Ints) -> list[Span]:
        """The reverse of `place_spans`."""
        edges = np.searchsorted(self.places, [starts, ends]) - self.first_places[self.documents[starts]]
        return list(zip(*edges.tolist(), strict=True))


@lru_cache(maxsize=200_000)
def _describe(form: str, language: Language) -> tuple[int, ...]:
    word, classes = fold_word(form), load_lexicon(language.code).classes
    listed = form if form in "“”‘’«»" else word.rstrip(".")
    bits = sum(1 << bit for bit, name in enumerate(_CLASSES) if listed in classes.get(name, ()))
    if form.isupper() and len(form) > 1:  # US and IT
        bits &= -1 << len(PRONOUNS)
    shape = "".join("A" if c.isupper() else "a" if c.isalpha() else "0" if c.isdigit() else c for c in form[:12])
    affixes = word[-1:], word[-2:], word[-3:], word[:3]
    return (
        *describe(form, language),
        hash_text(word),
        hash_text(_REPEATS.sub(r"\1\1", shape)),
        bits,
        *map(hash_text, affixes),
    )


def split_text(texts: Sequence[str], language: Language) -> list[tuple[list[list[str]], list[Span]]]:
    """Each text's sentences, and the characters that each token covers. A blank line ends a sentence."""
    for typed, mark in _TYPED_MARKS:
        texts = [text.replace(typed, mark) for text in texts]
    paragraphs = [re.split(r"\n[^\S\n]*\n", text) for text in texts]
    tokens = tokenise((paragraph for each in paragraphs for paragraph in each), language)
    bits, before = tokens.traits, shifted(tokens.traits, -1)
    stops = has(bits, t.FULL_STOP) | (has(bits, t.QUOTE | t.CLOSING) & has(bits, t.GLUED) & has(before, t.FULL_STOP))
    stops &= ~(has(bits, t.LINKING) & has(before, t.LETTER))
    opens = shifted(stops, -1) & has(bits, t.CAPITAL | t.QUOTE | t.NUMBER) & ~has(bits, t.GLUED) | has(before, t.BREAK)
    clitics = load_lexicon(language.code).classes.get("clitic", frozenset())
    parts = [_split_clitic(form, clitics) for form in tokens.spellings]
    edges = tokens.starts[offsets_of(np.array([len(each) for each in paragraphs], np.int64))].tolist()
    results = []
    for text, first, last in zip(texts, edges, edges[1:], strict=False):
        sentences: list[list[str]] = []
        offsets, at = [], 0
        for form, is_first in zip(tokens.forms[first:last].tolist(), opens[first:last].tolist(), strict=True):
            if is_first and parts[form]:
                sentences.append([])
            for part in parts[form]:
                start = text.index(part, at)
                at = start + len(part)
                sentences[-1].append(part)
                offsets.append((start, at))
        results.append((sentences, offsets))
    return results


def _split_clitic(form: str, clitics: frozenset[str]) -> tuple[str, ...]:
    if form == BREAK_FORM:
        return ()
    for length in (2, 3) if "'" in form or "’" in form else ():
        if len(form) > length and fold_word(form[-length:]) in clitics:
            return form[:-length], form[-length:]
    return (form,)
