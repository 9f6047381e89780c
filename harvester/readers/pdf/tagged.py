"""Reads a tagged PDF by its structure tree, which states the paragraphs, lists and tables."""

from __future__ import annotations

import ctypes
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain, pairwise
from typing import Any

import pypdfium2
from pypdfium2 import raw

from harvester.readers.pdf.inline import InlineWriter, starts_line
from harvester.readers.pdf.lines import BULLET, had_room
from harvester.readers.pdf.words import Word

_TAGS = {
    **{f"H{level}": f"h{level}" for level in range(1, 7)},
    **{"H": "h2", "Title": "h1", "P": "p", "BlockQuote": "blockquote", "Caption": "caption", "Figure": "figure"},
    **{"L": "ul", "LI": "li", "TOC": "nav", "Table": "table", "TR": "tr", "TH": "th", "TD": "td"},
    **{"THead": "thead", "TBody": "tbody", "TFoot": "tfoot"},
}
_INLINE = frozenset("Span NonStruct Link Reference Quote Code Em Strong Annot LBody Formula Ruby RB Sub".split())
_CELLS = ("td", "th")
_DEEPEST = 100
_MOST_EMPTY_CELLS = 50


@dataclass(slots=True)
class _Element:
    kind: str
    spans: str = ""
    children: dict[int, _Element | list[Word]] = field(default_factory=dict)  # by their place in the whole document
    last_place: int = 0


class StructureTree:
    """pdfium shows only one page's part of the tree at a time. This joins the parts."""

    def __init__(self) -> None:
        self._root = _Element("Document")
        self._unplaced: dict[int, list[Word]] = {}
        self.placed = 0  # how many words the tree accounts for

    def add_page(self, page: pypdfium2.PdfPage, words: list[Word]) -> None:
        marked: dict[int, list[Word]] = defaultdict(list)
        for word in words:
            if word.style.mark >= 0:
                marked[word.style.mark].append(word)
        if not marked or not (tree := raw.FPDF_StructTree_GetForPage(page.raw)):
            return
        self._unplaced = marked
        try:
            for place in self._places(self._root, raw.FPDF_StructTree_CountChildren(tree)):
                if handle := raw.FPDF_StructTree_GetChildAtIndex(tree, place):
                    self._add_element(self._root, place, handle, 0)
        finally:
            raw.FPDF_StructTree_Close(tree)

    def to_html(self, writer: InlineWriter) -> str:
        return _block(self._root, writer)

    def _places(self, element: _Element, count: int) -> Iterator[int]:
        """Go on from where the last page ended, until this page's words are placed, lest long files be quadratic."""
        for place in chain(range(element.last_place, count), range(min(element.last_place, count))):
            if not self._unplaced:
                return
            yield place

    def _add_element(self, parent: _Element, place: int, handle: Any, depth: int) -> None:
        if not isinstance(element := parent.children.get(place), _Element):
            kind = _kind(handle)
            element = parent.children[place] = _Element(kind, _spans(handle) if kind in ("TD", "TH") else "")
        parent.last_place = place
        for inner in self._places(element, raw.FPDF_StructElement_CountChildren(handle) if depth < _DEEPEST else 0):
            if child := raw.FPDF_StructElement_GetChildAtIndex(handle, inner):
                self._add_element(element, inner, child, depth + 1)
            elif words := self._unplaced.pop(raw.FPDF_StructElement_GetChildMarkedContentID(handle, inner), None):
                element.children[inner] = words
                self.placed += len(words)


def _kind(handle: Any) -> str:
    name = ctypes.create_string_buffer(64)
    raw.FPDF_StructElement_GetType(handle, name, len(name))
    return name.raw.decode("utf-16-le", "replace").rstrip("\0")


def _spans(handle: Any) -> str:
    spans, number = "", ctypes.c_float()
    for at in range(raw.FPDF_StructElement_GetAttributeCount(handle)):
        attributes = raw.FPDF_StructElement_GetAttributeAtIndex(handle, at)
        for name in ("RowSpan", "ColSpan"):
            value = raw.FPDF_StructElement_Attr_GetValue(attributes, name.encode())
            if value and raw.FPDF_StructElement_Attr_GetNumberValue(value, number) and number.value > 1:
                spans += f" {name.lower()}={number.value:.0f}"
    return spans


def _block(element: _Element, writer: InlineWriter, in_cell: bool = False) -> str:
    tag = _TAGS.get(element.kind, "div")
    in_cell |= tag in _CELLS
    html: list[str] = []
    words: list[Word] = []
    for child in chain(_contents(element), [None]):
        if isinstance(child, list):
            words += child
            continue
        if tag == "li" and not html and len(words) > 1 and BULLET.fullmatch(words[0].text):
            del words[0]
        if words:
            html.append(writer.write(words, _forced_breaks(words, in_cell)))
            words = []
        if child is not None:
            html.append(_block(child, writer, in_cell))
    if element.kind in ("Document", "Part"):
        return "".join(html)
    return f"<{tag}{element.spans}>{''.join(html)}</{tag}>" + ("" if in_cell else "\n")


def _contents(element: _Element) -> Iterator[_Element | list[Word]]:
    """An element's words and inner blocks, in order."""
    expected = 0
    for place, child in sorted(element.children.items()):
        if element.kind == "TR":  # empty cells are on no page, but keep their place
            yield from (_Element("TD") for _ in range(min(place - expected, _MOST_EMPTY_CELLS)))
            expected = place + 1
        if isinstance(child, list):
            yield child
        elif child.kind in _INLINE:
            yield from _contents(child)
        elif child.kind != "Lbl":
            yield child


def _forced_breaks(words: list[Word], in_cell: bool) -> set[int]:
    """Tags do not record line breaks, so find the lines that were ended on purpose."""
    turns = [(at, *pair) for at, pair in enumerate(pairwise(words), 1) if starts_line(*pair)]
    if not turns:
        return set()
    left, right = min(word.left for word in words), max(word.right for word in words)
    return {
        at
        for at, last, first in turns
        # Where the marked content changes too, a wrap is the less likely cause.
        if last.style.mark != first.style.mark
        and last.page == first.page
        and not last.text.endswith((",", "-"))
        and (had_room(last, first, right - (right - left) / 4) or (in_cell and not first.text[0].islower()))
    }
