"""Says where a line's label ends.

A colon, a row of dots, a column gap or a cell marks the end. Where only a space does, as in "Currency Orrin mark", the
label is what the class's other records mark as one, or else the words on which they agree.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Sequence
from typing import NamedTuple

from harvester.facts.layout.lines import LABEL_REACH, LONGEST_LABEL, Line
from harvester.facts.layout.records import Record
from harvester.facts.subjects import Subjects
from harvester.facts.wording import phrases_of, word_set, words_of
from harvester.text import traits as t
from harvester.text.tokens import Phrase

_NEARLY_ALL = 0.9  # of the records in which some words begin a line
_SOME = 0.1  # of those, or of all records
_FEWEST_ALIKE = 4  # records, for a capitalised word to be part of their label and not a value that they share
_SEVERAL = 1.5  # lines in a record that begin alike, as "Atomic mass" and "Atomic radius" do


class Label(NamedTuple):
    length: int  # in tokens, without any aside or mark
    end: int  # the token at which the value may begin
    is_marked: bool
    is_known: bool = True  # it is marked somewhere, or was asked for


class Labeller:
    def __init__(self, records: Sequence[Record], asked: Collection[Phrase], subjects: Subjects) -> None:
        language, self._names = subjects.language, subjects.phrases
        self._beginnings_of_names = {name[:2] for name in self._names if len(name) > 1}
        self._colon, self._equals, self._dot, self._comma = words_of(": = . ,", language)
        self._footnotes = words_of("^ † ‡ * [", language)
        self._hedges, self._months = (word_set(language, "attributes", key) for key in ("hedges", "months"))
        self._links = word_set(language, "attributes", "label_links")
        self._marks = {line.start: self._marked(line) for record in records for line in record.lines}
        marked, self._records, self._lines = Counter[Phrase](), Counter[Phrase](), Counter[Phrase]()
        for record in records:
            labels = [(line, self._marks[line.start]) for line in record.lines]
            marked.update({tuple(line.words[: label.length]) for line, label in labels if label})
            if record.is_page:
                heads = [tuple(line.words[: label.length if label else self._worded(line)]) for line, label in labels]
                beginnings = [head[:length] for head in heads for length in range(1, len(head) + 1)]
                self._lines.update(beginnings)
                self._records.update(set(beginnings))
        self._known = {label for label, count in marked.items() if count >= max(2, _SOME * self._records[label])}
        self._known.update(asked, (title for title in phrases_of(language, "titles") if self._records[title] > 1))
        self._fewest = max(2, min(_SOME * sum(record.is_page for record in records), 5))

    def label_of(self, line: Line, *, is_page: bool) -> Label | None:
        """Away from a subject's own page, only a marked label counts."""
        if (label := self._marks[line.start]) or not is_page or line.is_heading or tuple(line.words) in self._names:
            return label
        head = tuple(line.words[: self._worded(line)])
        known = next((length for length in range(len(head), 0, -1) if head[:length] in self._known), 0)
        if not head or (not known and (line.bits[0] & t.STOP or not line.bits[0] & t.CAPITAL)):
            return None
        is_sentence = line.bits[-1] & t.FULL_STOP and sum(bool(bits & t.STOP) for bits in line.bits) > 1
        if not known and (is_sentence or head[:2] in self._beginnings_of_names):
            return None
        length = known or 1
        while length < len(head) and self._goes_on(line, head, length, is_known=bool(known)):
            length += 1
        if head[:length] not in self._known and (
            self._records[head[:length]] < self._fewest or head[0] in self._months
        ):
            return None
        is_cut_short = length < len(line.bits) and line.bits[length] & t.GLUED and line.bits[length] & t.FULL_STOP
        following = line.words[length : length + 1]  # "President of the Senate" and "Mayor and council" are others
        is_cut_short = is_cut_short or any(word in self._links for word in following)
        return None if is_cut_short else Label(length, length, is_marked=False, is_known=head[:length] in self._known)

    def _worded(self, line: Line) -> int:
        """How many tokens could be a label. Several labels may share a line, as in "Symbol, Number Fe, 26"."""
        for at, (word, bits) in enumerate(zip(line.words[: LONGEST_LABEL + 1], line.bits, strict=False)):
            if bits & (t.PUNCTUATION | t.BREAK | t.NUMBER * (not at)) and not (at and word == self._comma):
                return at
        return min(len(line.words), LONGEST_LABEL + 1)

    def _goes_on(self, line: Line, head: Phrase, length: int, *, is_known: bool) -> bool:
        sharing, longer = self._records[head[:length]], self._records[head[: length + 1]]
        is_usual = longer >= max(2, _NEARLY_ALL * sharing)
        is_one_of_several = self._lines[head[:length]] >= _SEVERAL * sharing and longer >= max(2, _SOME * sharing)
        if line.bits[length] & (t.CAPITAL | t.SEPARATOR | t.NUMBER):
            if line.bits[length] & t.NUMBER and length + 1 == len(head):
                return False
            return not is_known and longer >= _FEWEST_ALIKE and (is_usual or is_one_of_several)
        if head[length] in self._hedges:
            return False
        # Small words before a figure or a name are the rest of the label, as in "Surface area 40 ha".
        after = next((bits for bits in line.bits[length:] if bits & (t.CAPITAL | t.NUMBER | t.PUNCTUATION)), 0)
        if not line.bits[length] & t.STOP and (after & t.NUMBER or (after & t.CAPITAL and longer > 1)):
            return True
        return (is_usual or is_one_of_several) and not (is_known and length + 1 == len(line.words))

    def _marked(self, line: Line) -> Label | None:
        words, bits = line.words, line.bits
        end = line.cut if line.is_row and line.cut else self._separator(line)
        if not end:
            return None
        stops = t.BREAK | t.OPENING | t.DASH
        length = next((at for at in range(end) if bits[at] & stops or words[at] in self._footnotes), end)
        while length and bits[length - 1] & t.PUNCTUATION:
            length -= 1
        is_gap = end == line.cut and not line.is_row  # which may also stand between a figure and its unit
        is_worded = any(not each & t.NOT_A_WORD for each in bits[:length])
        if (
            not is_worded
            or (words[0] in self._months and not line.is_nested)
            or length > LONGEST_LABEL + 1
            or (is_gap and bits[length - 1] & t.NUMBER)
        ):
            return None
        return Label(length, end, is_marked=True)

    def _separator(self, line: Line) -> int:
        words, bits = [*line.words, 0], [*line.bits, t.BREAK]
        for at in range(1, min(len(line.words), LABEL_REACH)):
            if at == line.cut:
                break
            is_spaced = not bits[at + 1] & t.GLUED or not bits[at - 1] & t.NUMBER  # unlike the colon of "5:30"
            is_address = bits[at + 1] & t.GLUED and bits[at + 1] & t.CONNECTOR
            is_mark = words[at] in (self._colon, self._equals) and is_spaced and not is_address
            if (is_mark or words[at] == words[at + 1] == self._dot) and not bits[at] & t.BRACKETED:
                return at
        return line.cut
