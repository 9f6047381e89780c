"""The stretches of text that are about one subject: its own pages, and the sections and blocks that it heads."""

from __future__ import annotations

from bisect import bisect_left
from collections import defaultdict
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from harvester.arrays import Mask
from harvester.facts.layout.lines import LONGEST_LABEL, Line, read_lines
from harvester.facts.spans import among, leading, longest_phrase, window
from harvester.facts.subjects import Places, Subjects
from harvester.facts.wording import phrases_of, words_of
from harvester.model.document import Role
from harvester.text import traits as t
from harvester.text.phrases import has
from harvester.text.tokens import Phrase

_ALL_PAGE_TOKENS, _LEAST_PAGE_TOKENS = 400_000, 800  # of many pages, less of each is read
_SECTION_TOKENS = 400
_ALL_SECTION_TOKENS = 3_000_000  # of the documents that are opened for their sections
_MARKS = t.BREAK | t.PUNCTUATION
_LONGEST_LEADER = 40  # dots between a label and its value


class Record(NamedTuple):
    owner: int
    lines: list[Line]
    is_page: bool
    document: int


def find_records(subjects: Subjects) -> list[Record]:
    """In an order that depends on the text alone."""
    corpus, pages = subjects.corpus, subjects.titled
    most = max(_ALL_PAGE_TOKENS // max(len(pages.owners), 1), _LEAST_PAGE_TOKENS)
    ends, documents = np.minimum(pages.ends, pages.starts + most), corpus.document_at(pages.starts)
    leads = corpus.get("passages.start", corpus.get("documents.lead", documents))
    records = [
        Record(owner, _closed_up(read_lines(corpus, document, end, subjects.language)[1:], lead), True, document)
        for owner, document, end, lead in zip(
            *map(np.ndarray.tolist, (pages.owners, documents, ends, leads)), strict=True
        )
    ]
    heads = subjects.mentions.where(_heads_a_record(subjects) & ~np.isin(subjects.documents, documents))
    return records + _sections(subjects, heads)


def _closed_up(lines: list[Line], lead: int) -> list[Line]:
    """Above a page's first paragraph, a line that stands alone is no heading but a widely spaced row."""
    closed = list(lines)
    for at, line in enumerate(lines):
        if line.start < lead and (line.is_heading or (at and lines[at - 1].is_heading)):
            closed[at] = line._replace(is_heading=False, opens_block=False)
    return closed


def _name_labels(subjects: Subjects) -> frozenset[Phrase]:
    return phrases_of(subjects.language, "name_labels") | subjects.class_labels


def _heads_a_record(subjects: Subjects) -> Mask:
    """For each mention, whether it is a line to itself above a field, or follows a label such as "Name"."""
    corpus, language, (_, starts, ends) = subjects.corpus, subjects.language, subjects.mentions
    roles, heads = corpus.get("passages.role", subjects.passages), np.zeros(len(starts), bool)
    opens = starts == corpus.get("passages.start", subjects.passages)
    alone = np.flatnonzero(opens & np.isin(roles, [Role.TITLE, Role.HEADING, Role.LINE, Role.PROSE]))
    words, bits = window(corpus, ends[alone], LONGEST_LABEL + 3)
    dots = among(words, words_of(".", language))
    is_marked = among(words, words_of(": =", language)) | (dots & np.roll(dots, 1, axis=1))
    is_marked &= np.cumsum(has(bits, t.BREAK), axis=1) == 1
    below = corpus.get("passages.role", np.minimum(subjects.passages[alone] + 1, corpus.size("passages") - 1))
    heads[alone] = has(bits[:, 0], t.BREAK) & (is_marked.any(axis=1) | (below == Role.CELL))

    marked = np.flatnonzero(has(window(corpus, starts - 1, 1)[1][:, 0], _MARKS) | (roles != Role.PROSE))
    words, bits = window(corpus, starts[marked] - 1, 2, -1)
    edges = starts[marked] - leading(has(bits, _MARKS))
    dotted = np.flatnonzero(has(bits[:, 1], t.FULL_STOP) & has(bits[:, 0], t.FULL_STOP | t.DASH))
    edges[dotted] -= leading(has(window(corpus, edges[dotted] - 1, _LONGEST_LEADER, -1)[1], t.PUNCTUATION))
    lengths = longest_phrase(corpus, edges, _name_labels(subjects), -1)
    heads[marked] |= (lengths > 0) & has(window(corpus, edges - lengths - 1, 1)[1][:, 0], t.BREAK)
    return heads


def _sections(subjects: Subjects, heads: Places) -> list[Record]:
    """Documents that hold many records come first, in case not all can be read."""
    corpus, by_document = subjects.corpus, defaultdict(list)
    for document, *head in zip(corpus.document_at(heads.starts).tolist(), *map(np.ndarray.tolist, heads), strict=True):
        by_document[document].append(head)
    documents = np.array(list(by_document), np.int64)
    counts = np.array([len(each) for each in by_document.values()])
    documents = documents[np.lexsort((corpus.get("documents.name", documents), -counts))]
    sizes = corpus.get("documents.tokens", documents)
    documents = documents[np.cumsum(sizes) - sizes < _ALL_SECTION_TOKENS]
    records, labels = [], _name_labels(subjects)
    for document, last in zip(documents.tolist(), corpus.extent(documents)[1].tolist(), strict=True):
        own = by_document[document]
        lines = read_lines(corpus, document, min(own[-1][2] + _SECTION_TOKENS, last), subjects.language)
        starts = [line.start for line in lines]
        for (owner, start, end), following in zip(own, [*(head[1] for head in own[1:]), last], strict=True):
            first = bisect_left(starts, end)
            if first and _is_head(lines[first - 1], start, end, labels):
                below = lines[first : bisect_left(starts, min(following, end + _SECTION_TOKENS))]
                records.append(Record(owner, _under(lines[first - 1], below, following), False, document))
    return records


def _is_head(line: Line, start: int, end: int, labels: frozenset[Phrase]) -> bool:
    """Whether a name is all that a line holds, atop a block or after one of the labels."""
    before = tuple(
        word for word, bits in zip(line.words[: start - line.start], line.bits, strict=False) if not bits & _MARKS
    )
    is_alone = start == line.start and (line.is_heading or line.opens_block)
    return line.start + len(line.words) == end and (is_alone or before in labels)


def _under(head: Line, lines: list[Line], following: int) -> list[Line]:
    """A heading's record ends at the next heading, and any other with its block."""

    def belongs(line: Line) -> bool:
        is_title = line.is_heading and not line.cut and not any(bits & t.DASH for bits in line.bits)
        return line.start + len(line.words) <= following and not (is_title if head.is_heading else line.opens_block)

    return list(takewhile(belongs, lines))
