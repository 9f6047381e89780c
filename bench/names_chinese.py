"""More Chinese for the name detector, from the dictionary of the jieba segmenter.

The one open Chinese set is small. Its sentences are used again with the dictionary's names in place of their own, and
with the segmenter's nouns as their noun phrases.
"""

from __future__ import annotations

import random
from collections.abc import Iterator, Sequence
from itertools import groupby

import jieba
from jieba import posseg

from bench.names_data import ORGANISATION, PERSON, PLACE, THING, Mark, Passage

_KINDS = {"nr": PERSON, "nrt": PERSON, "ns": PLACE, "nt": ORGANISATION, "nz": THING}
_REWRITES = 3  # of each sentence
_LONGEST_COMPOUND = 4  # words


def with_dictionary_names(passages: Sequence[Passage]) -> list[Passage]:
    draw = random.Random(0)
    entries = [line.decode().split() for line in jieba.get_dict_file()]
    names = {kind: [word for word, _, tag in entries if _KINDS.get(tag) == kind] for kind in set(_KINDS.values())}

    def rewritten(passage: Passage) -> Passage:
        text, marks, done = "", [], 0
        for start, end, kind in passage.names:
            text += passage.text[done:start]
            name = draw.choice(names[kind]) if kind in names and draw.random() < 0.8 else passage.text[start:end]
            marks.append(Mark(len(text), len(text) + len(name), kind))
            text, done = text + name, end
        return Passage(text + passage.text[done:], marks)

    made = [*passages, *(rewritten(passage) for _ in range(_REWRITES) for passage in passages)]
    return [passage._replace(nouns=list(_nouns(passage.text, draw))) for passage in made]


def _nouns(text: str, draw: random.Random) -> Iterator[Mark]:
    """Runs of nouns, cut at random, since any part of a compound may be a term."""
    end = 0
    for is_noun, run in groupby(posseg.cut(text, HMM=False), lambda word: word.flag[0] in "nj" or word.flag == "vn"):
        sizes = [len(word.word) for word in run]
        while sizes:
            taken = draw.randint(1, _LONGEST_COMPOUND)
            start, end, sizes = end, end + sum(sizes[:taken]), sizes[taken:]
            if is_noun and end - start > 1:
                yield Mark(start, end, THING)
