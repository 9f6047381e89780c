"""The lines and two-cell rows of a document, as its author set them out.

The index joins lines that look wrapped, so those of plain text are found again in the stored source.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from harvester.arrays import Ints, Mask, offsets_of
from harvester.facts.spans import among
from harvester.facts.wording import words_of
from harvester.index.corpus import Corpus
from harvester.model.document import Role, Table
from harvester.text import traits as t
from harvester.text.language import Language
from harvester.text.phrases import has

LONGEST_LABEL = 5  # words
LABEL_REACH = 10  # tokens from the start of a line within which its value begins
_LONGEST_ROW = 120  # tokens
_SHORT_LINE = 8  # tokens of a line that the index took for prose, and that may be a field all the same
_FEW_SMALL_WORDS = 0.12  # of the tokens of a passage
_FULL_LINE = 56  # characters before its last token
_COLUMN_GAP, _TAB = 2, 8  # spaces
_MOST_BYTES_A_TOKEN, _MOST_SKIPPED = 40, 2_000  # of the source, and of it between two passages
_HTML = re.compile(r"\s*<")
_ODD_SPACE = re.compile("[\x1f\xa0\u1680\u2000-\u200a\u202f\u205f\u3000]")  # all but spaces, tabs and line ends
_BULLETS = "- – — • · *"


class Line(NamedTuple):
    """A line of text, or a table's row. Breaks within it part its cells, or the lines of one cell."""

    start: int
    words: list[int]
    bits: list[int]
    cut: int  # the token that follows a column gap or opens the second cell, or else 0
    is_row: bool = False
    is_nested: bool = False  # bulleted, and so part of the line above
    is_heading: bool = False
    opens_block: bool = False
    is_full: bool = False  # so long that it may have been wrapped


def read_lines(corpus: Corpus, document: int, end: int, language: Language) -> list[Line]:
    """Those that begin before the position `end`, in order. Running prose is left out."""
    text = _Text(corpus, document, end, language)
    rows = list(text.rows(corpus.about(document).get("tables", ())))
    return sorted([*rows, *text.lines()])


class _Text:
    """The tokens of a document's opening passages. Positions count from its start."""

    def __init__(self, corpus: Corpus, document: int, end: int, language: Language) -> None:
        self._corpus, self._document, self._language = corpus, document, language
        first = corpus.get("documents.first", np.array([document]))[0]
        passages = np.arange(first, corpus.passage_at(np.array([end - 1]))[0] + 1)
        starts, ends = corpus.bounds(passages)
        self._base, self._roles = int(starts[0]), corpus.get("passages.role", passages)
        self._starts, self._ends = starts - self._base, ends - self._base
        self._words, self._bits = corpus.tokens(np.arange(self._base, ends[-1] + 1))
        self._passages = np.repeat(np.arange(len(passages)), ends - starts + 1)
        self._bullets = words_of(_BULLETS, language)
        self._in_row = np.zeros(len(passages), bool)

    def rows(self, tables: list[Table]) -> Iterator[Line]:
        """Rows of one or two cells. A cell that holds only a bullet is not counted."""
        count = len(self._starts)
        for table in (Table(*each) for each in tables):
            for number, row in enumerate(table.rows):
                cells = list(dict.fromkeys((cell[0], cell[-1]) for cell in row if cell))
                if not cells or cells[-1][1] >= count:
                    continue
                self._in_row[[passage for cell in row for passage in cell]] = True
                start, end = int(self._starts[cells[0][0]]), int(self._ends[cells[-1][1]])
                is_nested = int(self._words[start]) in self._bullets
                if is_nested and len(cells) > 1 and self._ends[cells[0][1]] == start + 1:
                    cells, start = cells[1:], start + 1
                start += is_nested
                is_header = number < table.header_rows and len(cells) > 1
                # A cell that spans rows is not next to its neighbour in the text.
                if len(cells) <= 2 and not is_header and (len(cells) == 1 or cells[1][0] == cells[0][1] + 1):
                    cut = int(self._starts[cells[1][0]]) - start if len(cells) == 2 else 0
                    if start < end and cut < _LONGEST_ROW:
                        yield Line(*self._tokens(start, end), cut, is_row=True, is_nested=is_nested)

    def lines(self) -> Iterator[Line]:
        """What `rows` left."""
        bits, passages = self._bits, self._passages
        tokens = np.flatnonzero(~has(bits, t.BREAK))
        if not len(tokens):
            return
        newlines, gaps, offsets = self._spacing(tokens)
        firsts = np.flatnonzero(newlines)
        starts, ends = tokens[firsts], tokens[np.append(firsts[1:], len(tokens)) - 1] + 1
        roles, widths = self._roles[passages[starts]], np.zeros(len(bits) + LABEL_REACH, np.int64)
        widths[tokens] = gaps * (gaps >= _COLUMN_GAP) * ~has(bits[tokens - 1], t.FULL_STOP)
        reach = starts[:, None] + np.arange(LABEL_REACH)
        inner = (reach > starts[:, None]) & (reach < ends[:, None])
        cuts = (widths[reach] * inner).argmax(axis=1)
        has_colon = (self._is_word(":")[np.minimum(reach, len(bits) - 1)] & inner).any(axis=1)
        is_short = (ends - starts <= _SHORT_LINE) & ~has(bits[ends - 1], t.FULL_STOP)
        # Rows of even length pass for wrapped prose, but have few of its small words.
        small_words = np.bincount(passages, bits & (t.STOP | t.CAPITAL) == t.STOP) / np.bincount(passages)
        is_prose = (roles == Role.PROSE) & ((small_words[passages[starts]] > _FEW_SMALL_WORDS) | (gaps[firsts] < 0))
        kept = ~is_prose | is_short | ((has_colon | (cuts > 0)) & has(bits[starts], t.CAPITAL))
        kept &= ~self._in_row[passages[starts]] & (roles != Role.MENU)
        opens_block = (newlines[firsts] > 1) | ~np.roll(kept, 1)
        is_nested = (roles == Role.ITEM) & (starts == self._starts[passages[starts]]) & (gaps[firsts] >= 0)
        is_bulleted = among(self._words[starts], self._bullets) & ~has(bits[starts + 1], t.GLUED) & (ends > starts + 1)
        starts, cuts, is_nested = starts + is_bulleted, np.maximum(cuts - is_bulleted, 0), is_nested | is_bulleted
        is_heading = np.isin(roles, [Role.HEADING, Role.TITLE])
        is_full = offsets[np.append(firsts[1:], len(tokens)) - 1] - offsets[firsts] > _FULL_LINE
        columns = starts, ends, cuts, np.zeros(len(cuts), bool), is_nested, is_heading, opens_block, is_full
        for start, end, *layout in zip(*(column[kept].tolist() for column in columns), strict=True):
            yield Line(*self._tokens(start, end), *layout)

    def _tokens(self, start: int, end: int) -> tuple[int, list[int], list[int]]:
        own = slice(start, min(end, start + _LONGEST_ROW))
        return self._base + start, self._words[own].tolist(), self._bits[own].tolist()

    def _is_word(self, word: str) -> Mask:
        return np.asarray(self._words == np.uint64(words_of(word, self._language)[0]))

    def _spacing(self, tokens: Ints) -> tuple[Ints, Ints, Ints]:
        """How many line ends and spaces stand before each token, and where it is in the source.

        A passage that is not found there is one line, with -1 for the other two.
        """
        passages = self._passages[tokens]
        newlines, gaps = (tokens == self._starts[passages]).astype(np.int64), np.full(len(tokens), -1)
        source = self._corpus.markup_opening(self._document, _MOST_BYTES_A_TOKEN * len(self._words) + _MOST_SKIPPED)
        if _HTML.match(source):
            return newlines, gaps, gaps
        # Both texts are compared without white space, or the stars of Markdown's emphasis.
        source = _ODD_SPACE.sub("*", unicodedata.normalize("NFC", "\n".join(source.splitlines())))
        raw = np.frombuffer(source.encode(errors="replace"), np.uint8)
        printed = np.flatnonzero((raw > ord(" ")) & (raw != ord("*")))
        offsets = self._offsets_in(raw[printed].tobytes())
        sizes = self._corpus.get("spellings.text_size", self._corpus.forms(self._base + tokens)).astype(np.int64)
        before = offsets_of(sizes * ~self._is_word("*")[tokens])[:-1]
        within = before - before[np.searchsorted(tokens, self._starts[passages])]
        found = np.flatnonzero(offsets[passages] >= 0)
        at = printed[np.minimum(offsets[passages[found]] + within[found], len(printed) - 1)]
        follows = np.diff(found, prepend=-2) == 1
        ends_before = _since_the_last(raw == ord("\n"), at)
        newlines[found] = np.where(follows, ends_before, np.maximum(ends_before, 1))
        gaps[found] = _since_the_last(raw == ord(" "), at) + _TAB * _since_the_last(raw == ord("\t"), at)
        places = np.full(len(tokens), -1)
        places[found] = at
        return newlines, gaps, places

    def _offsets_in(self, source: bytes) -> Ints:
        """Where each passage begins, or -1."""
        offsets, cursor = [], 0
        for text in self._corpus.texts(self._starts + self._base, self._ends + self._base):
            wanted = text.encode().translate(None, b" *")
            at = source.find(wanted, cursor, cursor + _MOST_SKIPPED + len(wanted)) if wanted else -1
            cursor = cursor if at < 0 else at + len(wanted)
            offsets.append(at)
        return np.array(offsets)


def _since_the_last(is_counted: Mask, places: Ints) -> Ints:
    """How many bytes are counted from each place to the next."""
    return np.diff(np.flatnonzero(is_counted).searchsorted(places, "right"), prepend=0)
