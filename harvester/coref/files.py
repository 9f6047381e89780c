"""Reads what `harvester coref` is given: CoNLL-2012, or documents in any format."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from harvester.coref.conll import BEGIN, ConllDocument, read_conll
from harvester.model.document import Role, Skipped
from harvester.model.errors import SourceError
from harvester.readers import ReadOptions
from harvester.readers.containers import READ_ERRORS, Part, explain
from harvester.readers.decoding import WRONG_ENCODING, decode_text, is_damaged, open_text
from harvester.readers.formats import read_parts


class Text(NamedTuple):
    source: str
    text: str  # its passages, with a blank line between them


def read_input(parts: Iterable[Part | Skipped], options: ReadOptions) -> Iterator[ConllDocument | Text | Skipped]:
    for part in parts:
        if isinstance(part, Part) and _is_conll(part, options):
            try:
                with open_text(part.stream, options.encoding) as lines:
                    yield from read_conll(_checked(lines))
            except READ_ERRORS as error:
                raise SourceError(f"Cannot read {part.source} as CoNLL-2012: {explain(error)}.") from error
            continue
        for document in read_parts([part], options):
            if isinstance(document, Skipped):
                yield document
            else:
                passages = (
                    " ".join(passage.text.split()) for passage in document.passages if passage.role != Role.MENU
                )
                yield Text(document.source, "\n\n".join(passages))


def _is_conll(part: Part, options: ReadOptions) -> bool:
    if part.suffix.endswith("conll"):
        return True
    try:
        return any(map(BEGIN.match, decode_text(part.head, options.encoding).splitlines()))
    except SourceError:  # not text
        return False


def _checked(lines: Iterable[str]) -> Iterator[str]:
    for number, line in enumerate(lines, 1):
        if is_damaged(line):
            raise SourceError(f"at line {number}, {WRONG_ENCODING}")
        yield line.removeprefix("\ufeff")
