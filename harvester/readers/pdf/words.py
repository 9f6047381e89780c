"""A page's words, with their place and style. Places are in points, with y growing down the text."""

from __future__ import annotations

import ctypes
import math
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from itertools import groupby, repeat
from typing import Any, NamedTuple

import pypdfium2
from pypdfium2 import raw

from harvester.readers.limits import MOST_PAGE_CHARACTERS, too_many

Box = tuple[float, float, float, float]  # left, top, right, bottom

_LINE_END_HYPHEN = "\x02"  # pdfium's stand-in, after which it puts no line break
_WORD = re.compile(r"[^\s\x00-\x02\ufffe]+[\x02\ufffe]?")
_SPELLED_OUT = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)}
_BOLD = re.compile(rb"bold|black|heavy|demi|medi\b|cmbx", re.I)
_ITALIC = re.compile(rb"ital|oblique|cmti", re.I)
_LINK_BAND = 10.0


class Style(NamedTuple):
    size: float
    bold: bool
    italic: bool
    mark: int  # the marked content that ties it to the structure tree, or -1
    turns: int  # quarter turns from upright


@dataclass(slots=True)
class Word:
    """Characters of one style with no space between them."""

    text: str
    left: float
    right: float
    baseline: float
    style: Style
    page: int
    gap: str  # before it: "" if none, " " for a space in the file, "\t" for bare distance
    target: str = ""  # of the link that covers it


def turn(x: float, y: float, turns: int) -> tuple[float, float]:
    """Move a point from the PDF's space to ours, for text that is turned so far."""
    return ((x, -y), (y, x), (-x, y), (-y, -x))[turns]


def turn_box(box: Box, turns: int) -> Box:
    (x0, y0), (x1, y1) = turn(box[0], box[1], turns), turn(box[2], box[3], turns)
    return min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1)


def main_turns(words: list[Word]) -> int:
    return Counter(word.style.turns for word in words).most_common(1)[0][0]


def read_words(page: pypdfium2.PdfPage, number: int) -> list[Word]:
    """The words in the order in which they are drawn."""
    if not (words := _extract(page, number)):
        return words
    # pdfium sorts each line of the page as it is shown, which scrambles text that is shown sideways.
    if page.get_rotation() != (upright := 90 * main_turns(words)):
        page.set_rotation(upright)
        words = _extract(page, number)
    _attach_links(page, words)
    return words


def _extract(page: pypdfium2.PdfPage, number: int) -> list[Word]:
    with closing(page.get_textpage()) as text_page:
        return list(_Characters(text_page.raw).words(number))


class _Characters:
    """Each call into pdfium costs a microsecond, so only a word's ends are asked about unless they differ."""

    def __init__(self, handle: Any) -> None:
        self._handle = handle
        self._fonts: dict[bytes, tuple[bool, bool]] = {}
        self._styles: dict[bytes, Style] = {}
        self._box, self._matrix = raw.FS_RECTF(), raw.FS_MATRIX()
        self._x, self._y = ctypes.c_double(), ctypes.c_double()

    def words(self, page: int) -> Iterator[Word]:
        count = raw.FPDFText_CountChars(self._handle)
        if count > MOST_PAGE_CHARACTERS:
            raise too_many(MOST_PAGE_CHARACTERS, f"characters on page {page}")
        codes = map(raw.FPDFText_GetUnicode, repeat(self._handle), range(count))
        text = "".join(chr(code) if code <= 0x10FFFF else "\ufffd" for code in codes)
        for match in _WORD.finditer(text):
            start, end = match.span()
            gap = " " if start and text[start - 1] in " \xa0" and not self._is_generated(start - 1) else "\t"
            style = self._style(start)
            if end - start == 1 or style == self._style(end - 1):
                yield self._word(text, start, end, style, page, gap)
                continue
            for style, run in groupby(range(start, end), self._style):
                places = list(run)
                yield self._word(text, places[0], places[-1] + 1, style, page, gap if places[0] == start else "")

    def _is_generated(self, at: int) -> bool:
        return bool(raw.FPDFText_IsGenerated(self._handle, at) == 1)

    def _word(self, text: str, start: int, end: int, style: Style, page: int, gap: str) -> Word:
        first, last = self._extent(start, style.turns), self._extent(end - 1, style.turns)
        raw.FPDFText_GetCharOrigin(self._handle, start, self._x, self._y)
        spelling = text[start:end].replace(_LINE_END_HYPHEN, "-")
        if not spelling.isascii():
            paired = spelling.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
            spelling = paired.replace("\ufffe", "-").translate(_SPELLED_OUT)
        baseline = turn(self._x.value, self._y.value, style.turns)[1]
        return Word(spelling, min(first[0], last[0]), max(first[1], last[1]), baseline, style, page, gap)

    def _extent(self, at: int, turns: int) -> tuple[float, float]:
        box = self._box
        raw.FPDFText_GetLooseCharBox(self._handle, at, box)
        return turn_box((box.left, box.bottom, box.right, box.top), turns)[::2] if turns else (box.left, box.right)

    def _style(self, at: int) -> Style:
        drawn = raw.FPDFText_GetTextObject(self._handle, at)
        if (style := self._styles.get(address := bytes(drawn))) is None:
            matrix = self._matrix
            raw.FPDFText_GetMatrix(self._handle, at, matrix)
            size = abs(raw.FPDFText_GetFontSize(self._handle, at)) * math.hypot(matrix.c, matrix.d)
            if not 0.5 < size < 1e4:  # fonts drawn as pictures state no useful size
                size = 10.0
            angle = math.atan2(matrix.b, matrix.a)
            turns = round(angle / (math.pi / 2)) % 4 if math.isfinite(angle) else 0
            bold, italic = self._font(raw.FPDFTextObj_GetFont(drawn))
            mark = raw.FPDFPageObj_GetMarkedContentID(drawn)
            style = self._styles[address] = Style(round(size, 1), bold, italic, mark, turns)
        return style

    def _font(self, font: Any) -> tuple[bool, bool]:
        if (address := bytes(font)) not in self._fonts:
            name = ctypes.create_string_buffer(256)
            raw.FPDFFont_GetBaseFontName(font, name, len(name))
            self._fonts[address] = bool(_BOLD.search(name.value)), bool(_ITALIC.search(name.value))
        return self._fonts[address]


def _attach_links(page: pypdfium2.PdfPage, words: list[Word]) -> None:
    bands: dict[float, list[tuple[Box, str]]] = defaultdict(list)
    for box, target in _links(page, main_turns(words)):
        for step in range(5):  # a taller link covers a picture or a whole block, not a name
            if (band := box[1] // _LINK_BAND + step) * _LINK_BAND <= box[3]:
                bands[band].append((box, target))
    for word in words if bands else ():
        x, y = (word.left + word.right) / 2, word.baseline - word.style.size / 3
        for (left, top, right, bottom), target in bands.get(y // _LINK_BAND, ())[:100]:
            if left <= x <= right and top <= y <= bottom:
                word.target = target
                break


def _links(page: pypdfium2.PdfPage, turns: int) -> Iterator[tuple[Box, str]]:
    position, link, box = ctypes.c_int(), raw.FPDF_LINK(), raw.FS_RECTF()
    while raw.FPDFLink_Enumerate(page.raw, position, ctypes.byref(link)):
        if raw.FPDFLink_GetAnnotRect(link, box):
            address = ctypes.create_string_buffer(2048)
            if action := raw.FPDFLink_GetAction(link):
                raw.FPDFAction_GetURIPath(page.pdf.raw, action, address, len(address))
            target = address.value.decode("utf-8", "replace") or "#"
            yield turn_box((box.left, box.bottom, box.right, box.top), turns), target
