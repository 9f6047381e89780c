"""The rules and bullets that a page draws as shapes."""

from __future__ import annotations

import ctypes
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import pypdfium2
from pypdfium2 import PdfMatrix, raw

from harvester.readers.pdf.words import Box, turn_box

_THICKEST_RULE = 3.0
_LARGEST_DOT = 7.0
_MOST_OBJECTS = 20_000  # more make a map or a chart
_MOST_SEGMENTS = 2000
_DEEPEST_FORM = 4


class Rule(NamedTuple):
    at: float  # its y if it is level, its x if upright
    start: float
    end: float


@dataclass(slots=True)
class Drawings:
    level: list[Rule] = field(default_factory=list)
    upright: list[Rule] = field(default_factory=list)
    dots: list[Box] = field(default_factory=list)


def read_drawings(page: pypdfium2.PdfPage, turns: int) -> Drawings:
    drawings = Drawings()
    objects = [raw.FPDFPage_GetObject(page.raw, at) for at in range(raw.FPDFPage_CountObjects(page.raw))]
    for count, shape in enumerate(_shapes(objects, PdfMatrix(), 0)):
        if count > _MOST_OBJECTS:
            return Drawings()
        left, top, right, bottom = box = turn_box(shape, turns)
        width, height = right - left, bottom - top
        if 1.5 < width < _LARGEST_DOT and abs(width - height) < 0.2 * width:
            drawings.dots.append(box)
        elif height <= _THICKEST_RULE < width:
            drawings.level.append(Rule((top + bottom) / 2, left, right))
        elif width <= _THICKEST_RULE < height:
            drawings.upright.append(Rule((left + right) / 2, top, bottom))
    return drawings


def _shapes(objects: list[Any], outer: PdfMatrix, depth: int) -> Iterator[Box]:
    """Yield the bounds of each small or thin path, and of each stroke of the larger ones."""
    sides = [ctypes.c_float() for _ in range(4)]
    for drawn in objects:
        kind = raw.FPDFPageObj_GetType(drawn)
        if kind == raw.FPDF_PAGEOBJ_FORM and depth < _DEEPEST_FORM:
            inner = [raw.FPDFFormObj_GetObject(drawn, at) for at in range(raw.FPDFFormObj_CountObjects(drawn))]
            yield from _shapes(inner, _matrix(drawn).multiply(outer), depth + 1)
        elif kind == raw.FPDF_PAGEOBJ_PATH and raw.FPDFPageObj_GetBounds(drawn, *sides):
            bounds = tuple(side.value for side in sides)
            left, bottom, right, top = outer.on_rect(*bounds) if depth else bounds
            if min(right - left, top - bottom) <= _THICKEST_RULE or max(right - left, top - bottom) < _LARGEST_DOT:
                yield left, bottom, right, top
            else:
                yield from _strokes(drawn, _matrix(drawn).multiply(outer))


def _matrix(drawn: Any) -> PdfMatrix:
    matrix = raw.FS_MATRIX()
    raw.FPDFPageObj_GetMatrix(drawn, matrix)
    return PdfMatrix.from_raw(matrix)


def _strokes(path: Any, matrix: PdfMatrix) -> Iterator[Box]:
    fill, is_stroked = ctypes.c_int(), ctypes.c_int()
    raw.FPDFPath_GetDrawMode(path, fill, is_stroked)
    count = raw.FPDFPath_CountSegments(path)
    if count > _MOST_SEGMENTS or (count <= 5 and not is_stroked.value):  # a filled box is only a background
        return
    x, y = ctypes.c_float(), ctypes.c_float()
    previous = (0.0, 0.0)
    for at in range(count):
        segment = raw.FPDFPath_GetPathSegment(path, at)
        raw.FPDFPathSegment_GetPoint(segment, x, y)
        point = matrix.on_point(x.value, y.value)
        if raw.FPDFPathSegment_GetType(segment) == raw.FPDF_SEGMENT_LINETO:
            yield previous[0], previous[1], point[0], point[1]
        previous = point
