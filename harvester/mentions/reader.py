"""A document as the index stores it, with the members marked and a quotation's place."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from harvester.arrays import Ints, offsets_of, spread
from harvester.index.corpus import Corpus
from harvester.mentions.finding import Member, Spans
from harvester.model.document import Role
from harvester.model.harvest import Evidence
from harvester.model.mentions import MarkedDocument, MarkedPassage, MemberSpan, Mention, Place
from harvester.text import traits as t

_BLOCK = 2000  # passages that are spelled out together, in the search for a quotation


class Reader:
    """`documents` are those of one source. The spans' rows are those of `members`."""

    def __init__(self, corpus: Corpus, documents: Ints, members: Sequence[Member], spans: Spans) -> None:
        self._corpus, self._documents, self._members, self._spans = corpus, documents, members, spans
        self._passages, _ = spread(*(corpus.get(f"documents.{column}", documents) for column in ("first", "passages")))
        self._starts, self._ends = corpus.bounds(self._passages)

    def read(self, at: Evidence | int | None, offset: int | None, limit: int | None) -> MarkedDocument:
        corpus, total, first = self._corpus, len(self._passages), int(self._documents[0])
        place = None if at is None else self._place_of(at)
        if offset is None:
            offset = max(min(place.passage - limit // 2, total - limit), 0) if place and limit else 0
        shown = slice(offset, None if limit is None else offset + limit)
        starts, ends = self._starts[shown], self._ends[shown]
        roles, pages = (corpus.get(f"passages.{column}", self._passages[shown]).tolist() for column in ("role", "page"))
        passages = [
            MarkedPassage(text, Role(role).name.lower(), page, spans)
            for text, role, page, spans in zip(
                corpus.texts(starts, ends), roles, pages, self._marks(starts, ends), strict=True
            )
        ]
        url = corpus.about(first).get("url", "")
        return MarkedDocument(corpus.source(first), url, corpus.fields(first), offset, total, passages, place)

    def _marks(self, starts: Ints, ends: Ints) -> list[list[MemberSpan]]:
        firsts, lasts = self._spans.starts.searchsorted(starts), self._spans.starts.searchsorted(ends)
        at, owners = spread(firsts, lasts - firsts)
        spans, marks = self._spans.where(at), [list[MemberSpan]() for _ in starts]
        opens, closes = _character_ranges(self._corpus, starts, ends, owners, spans.starts, spans.ends)
        for owner, row, start, end in zip(owners.tolist(), spans.rows.tolist(), opens, closes, strict=True):
            marks[owner].append(MemberSpan(start, end, self._members[row].id, self._members[row].name))
        return marks

    def _place_of(self, at: Evidence | int) -> Place | None:
        if not isinstance(at, Evidence):
            return self._place_of_token(at)
        if isinstance(at, Mention) and (place := self._place_of_token(at.place)):
            text = self._texts(slice(place.passage, place.passage + 1))[0]
            if text.startswith(name := at.text[at.start : at.end], place.start):  # or the document has changed
                return Place(place.passage, place.start, place.start + len(name))
        # What a wrapper quotes is markup, of which only the name is in the text.
        return self._search(at.text, at.start, at.end, at.page) or self._search(
            name := at.text[at.start : at.end], 0, len(name), at.page
        )

    def _place_of_token(self, token: int) -> Place | None:
        """That of the member which begins there, or else of the token alone."""
        offsets = offsets_of(self._ends - self._starts + 1)
        if not 0 <= token < offsets[-1]:
            return None
        passage = int(offsets.searchsorted(token, "right")) - 1
        own = slice(passage, passage + 1)
        start = self._starts[own] + token - offsets[passage]
        if start[0] == self._ends[passage]:
            return None
        end = np.append(self._spans.ends[self._spans.starts == start[0]], start + 1)[:1]
        opens, closes = _character_ranges(
            self._corpus, self._starts[own], self._ends[own], np.zeros(1, np.int64), start, end
        )
        return Place(passage, opens[0], closes[0])

    def _search(self, quotation: str, start: int, end: int, page: int) -> Place | None:
        """A passage that is the quotation wins over one that holds it, and one on its page over both."""
        best: tuple[tuple[bool, bool], Place] | None = None
        pages = self._corpus.get("passages.page", self._passages)
        for first in range(0, len(self._passages) if quotation else 0, _BLOCK):
            for passage, text in enumerate(self._texts(slice(first, first + _BLOCK)), first):
                if (found := text.find(quotation)) >= 0:
                    fit = bool(pages[passage] == page), text == quotation
                    if not best or fit > best[0]:
                        best = fit, Place(passage, found + start, found + end)
            if best and best[0][0]:
                break
        return best and best[1]

    def _texts(self, passages: slice) -> list[str]:
        return self._corpus.texts(self._starts[passages], self._ends[passages])


def _character_ranges(
    corpus: Corpus, firsts: Ints, lasts: Ints, owners: Ints, starts: Ints, ends: Ints
) -> tuple[list[int], list[int]]:
    """Where spans of tokens start and end in the texts of the passages that own them."""
    positions, _ = spread(firsts, lasts - firsts)
    _, examples, forms = np.unique(corpus.forms(positions), return_index=True, return_inverse=True)
    sizes = np.array(list(map(len, corpus.spellings(positions.take(examples)))), np.int64).take(forms)
    closes = np.cumsum(sizes + (corpus.marks(positions) & t.GLUED == 0))
    opens, leading = closes - sizes, offsets_of(lasts - firsts).take(owners)
    shifts, origins = leading - firsts.take(owners), opens.take(leading)
    return (opens.take(starts + shifts) - origins).tolist(), (closes.take(ends - 1 + shifts) - origins).tolist()
