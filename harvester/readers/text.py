"""Plain-text files, of any size."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from harvester.model.document import Document
from harvester.readers.containers import Part
from harvester.readers.decoding import mend, open_text, without_broken_words
from harvester.readers.limits import MEGABYTE
from harvester.readers.options import ReadOptions
from harvester.readers.plain import parse_plain
from harvester.readers.shares import Deferred

_PIECE = 2 * MEGABYTE


def read(part: Part, options: ReadOptions) -> Iterator[Deferred]:
    """Yield one document, or for a long file one for each piece, as `path#2` and so on."""
    with open_text(part.stream, options.encoding) as stream:
        number, rest = 1, ""
        while text := rest + stream.read(_PIECE):
            end = len(text) if len(text) < _PIECE else _last_break(text)
            piece, rest = mend(text[:end]).removeprefix("\ufeff"), text[end:]
            yield partial(_parse, piece, part.source if number == 1 else f"{part.source}#{number}")
            number += 1


def _parse(text: str, source: str) -> list[Document]:
    return [parse_plain(without_broken_words(text), source)]


def _last_break(text: str) -> int:
    breaks = (text.rfind(mark, len(text) // 2) for mark in ("\n\n", "\n", ". ", " "))
    return next((at + 1 for at in breaks if at > 0), len(text))
