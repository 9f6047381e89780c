"""Reads a tagged PDF by its structure tree, which states the paragraphs, lists and tables."""

from __future__ import annotations

import ctypes
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain, groupby, pairwise
from math import inf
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
_INLINE = frozenset(
    [
        "Span",
        "NonStruct",
        "Link",
        "Reference",
        "Quote",
        "Code",
        "Em",
        "Strong",
        "Annot",
        "LBody",
        "Formula",
        "Ruby",
        "RB",
        "Sub",
    ]
)
_CELLS = ("td", "th")
_DEEPEST = 100
_WIDEST_SPAN = 50


@dataclass(slots=True)
class _Element:
    kind: str
    height: int = 1  # in rows
    width: int = 1  # in columns
    empty_before: int = 0  # cells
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
            element = parent.children[place] = _Element(_kind(handle))
            if element.kind in ("TD", "TH"):
                element.height, element.width = _span(handle, b"RowSpan"), _span(handle, b"ColSpan")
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


def _span(handle: Any, name: bytes) -> int:
    number = ctypes.c_float()
    for at in range(raw.FPDF_StructElement_GetAttributeCount(handle)):
        value = raw.FPDF_StructElement_Attr_GetValue(raw.FPDF_StructElement_GetAttributeAtIndex(handle, at), name)
        if value and raw.FPDF_StructElement_Attr_GetNumberValue(value, number) and 1 < number.value < 1e6:
            return int(number.value)
    return 1


def _block(element: _Element, writer: InlineWriter, in_cell: bool = False) -> str:
    tag = _TAGS.get(element.kind, "div")
    in_cell |= tag in _CELLS
    if tag == "table":
        _restore_empty_cells([_parts(row, "TD", "TH") for row in _parts(element, "TR")])
    elif tag == "li" and not any(
        isinstance(part, _Element) and part.kind == "Lbl" for part in element.children.values()
    ):
        _drop_bullet(element)
    html: list[str] = []
    words: list[Word] = []
    seams: set[int] = set()  # where one inline element gives way to the next
    for child in chain(_contents(element), [None]):
        if isinstance(child, list):
            seams.add(len(words))
            words += child
            continue
        if words:
            html.append(writer.write(words, _forced_breaks(words, seams if in_cell else set())))
            words, seams = [], set()
        if child is not None:
            html.append(_block(child, writer, in_cell))
    if element.kind in ("Document", "Part"):
        return "".join(html)
    spans = f" rowspan={element.height} colspan={element.width}" if element.height * element.width > 1 else ""
    empty = f"<{tag}></{tag}>" * element.empty_before
    return f"{empty}<{tag}{spans}>{''.join(html)}</{tag}>" + ("" if in_cell else "\n")


def _parts(element: _Element, *kinds: str) -> list[_Element]:
    """The outermost elements of these kinds within this one."""
    inner = (child for child in _children(element) if isinstance(child, _Element))
    return [part for child in inner for part in ([child] if child.kind in kinds else _parts(child, *kinds))]


def _words(element: _Element) -> Iterator[Word]:
    for child in element.children.values():
        yield from child if isinstance(child, list) else _words(child)


def _restore_empty_cells(rows: list[list[_Element]]) -> None:
    """Empty cells are on no page, and so in no tree. The full rows show where each column ends."""
    width = max(map(len, rows), default=0)
    full = [row for row in rows if len(row) == width]
    if len(full) == len(rows):
        return
    ends = [
        max((word.right for cell in cells for word in _words(cell)), default=inf) for cells in zip(*full, strict=True)
    ]
    covered_until: dict[int, int] = {}
    for number, row in enumerate(rows):
        column = 0
        for at, cell in enumerate(row):
            left = min((word.left for word in _words(cell)), default=-inf)
            while True:
                if covered_until.get(column, 0) <= number:
                    if cell.width > 1 or column + len(row) - at >= width or left <= ends[column]:
                        break
                    cell.empty_before += 1
                column += 1
            for _ in range(min(cell.width, _WIDEST_SPAN)):
                covered_until[column] = number + cell.height
                column += 1


def _contents(element: _Element) -> Iterator[_Element | list[Word]]:
    """An element's words and inner blocks, in order."""
    for _, alike in groupby(_children(element), key=type):
        children = list(alike)
        if words := [word for child in children if isinstance(child, list) for word in child]:
            yield words
        for child in children:
            if isinstance(child, _Element) and child.kind != "Lbl":
                yield from _contents(child) if child.kind in _INLINE else [child]


def _children(element: _Element) -> list[_Element | list[Word]]:
    return [child for _, child in sorted(element.children.items())]


def _drop_bullet(item: _Element) -> None:
    """Word processors tag a bullet as the first word of its item, not as a label."""
    first: _Element | list[Word] = item
    while isinstance(first, _Element):
        first = next(iter(_children(first)), [])
    if first and BULLET.fullmatch(first[0].text):
        del first[0]


def _forced_breaks(words: list[Word], cell_seams: set[int]) -> set[int]:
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
        and not (last.target and last.target == first.target)
        and (had_room(last, first, right - (right - left) / 4) or (at in cell_seams and not first.text[0].islower()))
    }
