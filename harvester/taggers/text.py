"""Text as taggers read it: labelled blocks from files, or raw strings cut into tokens."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from itertools import chain, count, pairwise

import numpy as np

from harvester.arrays import Ints, offsets_of, run_starts, spread
from harvester.sequence.states import Span
from harvester.text import traits as t
from harvester.text.language import Language
from harvester.text.phrases import has
from harvester.text.spelling import BREAK_FORM
from harvester.text.vocabulary import borrowed_vocabulary

_BLANK_LINE = re.compile(r"\n\s*\n")


class Gap(IntEnum):
    """What stands before a token."""

    NONE = 0
    SPACE = 1
    LINE = 2
    PARAGRAPH = 3


@dataclass(frozen=True, slots=True)
class Block:
    """One sequence: a sentence, a reference, an address, or a report whose tokens are its lines."""

    tokens: Sequence[str]
    spans: Sequence[Span] = ()
    gaps: Sequence[int] = field(default=(), repr=False)  # spaces throughout, if not given
    document: int = 0  # blocks of one document lend each other evidence about a name


@dataclass(frozen=True, slots=True)
class Text:
    """Sequences laid end to end."""

    spellings: list[str]
    forms: Ints  # for each token, an index into `spellings`
    gaps: Ints
    documents: Ints  # for each token
    starts: Ints  # of each sequence, and one more for the end

    @property
    def sequences(self) -> Ints:
        """The sequence that each token is in."""
        return spread(self.starts[:-1], np.diff(self.starts))[1]


@dataclass(frozen=True, slots=True)
class Located:
    """Raw strings as tokens, and where each token stands in its string."""

    text: Text
    begins: Ints
    ends: Ints


def join_blocks(blocks: Sequence[Block]) -> tuple[Text, list[Span]]:
    form_ids: dict[str, int] = defaultdict(count().__next__)
    forms = np.fromiter(map(form_ids.__getitem__, chain.from_iterable(block.tokens for block in blocks)), np.int64)
    gaps = np.fromiter(chain.from_iterable(block.gaps or [Gap.SPACE] * len(block.tokens) for block in blocks), np.int64)
    lengths = np.array([len(block.tokens) for block in blocks], np.int64)
    documents, starts = np.repeat([block.document for block in blocks], lengths), offsets_of(lengths)
    spans = [
        Span(span.start + base, span.end + base, span.label)
        for block, base in zip(blocks, starts.tolist(), strict=False)
        for span in block.spans
    ]
    return Text(list(form_ids), forms, gaps, documents, starts), spans


def split_blocks(text: Text) -> list[Block]:
    tokens, gaps = [text.spellings[form] for form in text.forms.tolist()], text.gaps.tolist()
    return [Block(tokens[a:b], (), gaps[a:b], int(text.documents[a])) for a, b in pairwise(text.starts.tolist())]


def has_paragraphs(text: str) -> bool:
    return _BLANK_LINE.search(text.strip()) is not None


def split_records(text: str, by_paragraph: bool) -> list[str]:
    records = _BLANK_LINE.split(text) if by_paragraph else text.split("\n")
    return [record.strip() for record in records if record.strip()]


def cut_words(strings: Sequence[str], language: Language, *, sentences: bool) -> Located:
    """Each string is a document, and is one sequence unless it is to be cut into `sentences`."""
    with borrowed_vocabulary(language) as vocabulary:
        tokens = vocabulary.tokenise(strings)
    kept = np.flatnonzero(~has(tokens.traits, t.BREAK))
    forms, bits = tokens.forms[kept], tokens.traits[kept]
    documents = np.repeat(np.arange(len(strings)), np.diff(tokens.starts) - 1)

    # Tokens, joined, are the text without its white space, so counting characters finds them again.
    joined = "".join(strings).replace(BREAK_FORM, " ")
    characters = np.frombuffer(joined.encode("utf-32-le", "surrogatepass"), "<U1")
    visible = np.flatnonzero(~np.strings.isspace(characters))
    edges = offsets_of(np.fromiter(map(len, tokens.spellings), np.int64)[forms])
    begins, ends = visible[edges[:-1]], visible[edges[1:] - 1] + 1
    new_lines = np.diff(np.searchsorted(np.flatnonzero(characters.view("<u4") == ord("\n")), begins), prepend=0)
    gaps = np.where(has(bits, t.GLUED), Gap.NONE, np.minimum(Gap.SPACE + new_lines, Gap.PARAGRAPH))

    opens = run_starts(documents)
    if sentences:
        before, earlier = np.roll(bits, 1), np.roll(bits, 2)
        stopped = has(before, t.FULL_STOP) | (has(earlier, t.FULL_STOP) & has(before, t.QUOTE | t.CLOSING))
        begun = has(bits, t.INITIAL) & has(bits, t.CAPITAL | t.QUOTE | t.OPENING) & (gaps != Gap.NONE)
        opens |= (gaps == Gap.PARAGRAPH) | (stopped & begun & (np.roll(gaps, 1) == Gap.NONE))
    text = Text(tokens.spellings, forms, gaps, documents, np.append(np.flatnonzero(opens), len(forms)))
    bases = offsets_of(np.fromiter(map(len, strings), np.int64))[documents]
    return Located(text, begins - bases, ends - bases)


def cut_lines(strings: Sequence[str]) -> Located:
    """Each string is a sequence, whose tokens are its lines."""
    lines = [string.split("\n") for string in strings]
    text, _ = join_blocks([Block(each, document=number) for number, each in enumerate(lines)])
    lengths = np.fromiter(map(len, text.spellings), np.int64)[text.forms]
    edges = offsets_of(lengths + 1)
    begins = edges[:-1] - edges[text.starts[text.documents]]
    return Located(text, begins, begins + lengths)
