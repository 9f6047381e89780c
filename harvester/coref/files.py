"""Resolves the coreference in a file: CoNLL-2012, or documents in any format."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Iterator
from itertools import chain, tee
from pathlib import Path
from typing import NamedTuple, TypeVar

from harvester.coref.conll import BEGIN, ConllDocument, Span, read_conll
from harvester.coref.documents import Mention, Resolver
from harvester.coref.scoring import conll_f1, score_documents
from harvester.model.document import Role, Skipped
from harvester.model.errors import SourceError
from harvester.readers import ReadOptions
from harvester.readers.containers import READ_ERRORS, Part, explain, unpack_file, unpack_stream
from harvester.readers.decoding import WRONG_ENCODING, decode_text, is_damaged, open_text
from harvester.readers.formats import read_parts
from harvester.readers.streams import stream_from

_Document = TypeVar("_Document")


class Text(NamedTuple):
    source: str
    text: str  # its passages, with a blank line between them


class Input:
    """The documents of a file, or of standard input for `-`. They are all texts, or all CoNLL documents."""

    def __init__(self, path: Path | str, encoding: str | None = None) -> None:
        self._path = path
        self.skipped: list[Skipped] = []  # so far
        is_piped = str(path) == "-"
        parts = unpack_stream(stream_from(sys.stdin.buffer.read), "stdin") if is_piped else unpack_file(Path(path))
        documents = self._readable(_read(parts, ReadOptions(encoding=encoding)))
        if (first := next(documents, None)) is None:
            raise SourceError(f"Cannot read {path}: {self.skipped[0].reason if self.skipped else 'it holds no text'}.")
        self.is_conll = isinstance(first, ConllDocument)
        self._documents = chain([first], documents)

    def resolve_texts(
        self, resolver: Resolver, *, singletons: bool = False
    ) -> Iterator[tuple[Text, list[list[Mention]]]]:
        """Each document with its entities."""
        documents, ahead = tee(self._all_of(Text))
        return zip(documents, resolver.resolve((each.text for each in ahead), singletons=singletons), strict=True)

    def resolve_conll(
        self, resolver: Resolver, *, gold_mentions: bool = False
    ) -> Iterator[tuple[ConllDocument, dict[Span, int]]]:
        """Each document with its mentions' clusters. All are read first, so that a broken file gives nothing."""
        for document in list(self._all_of(ConllDocument)):
            [clusters] = resolver.resolve_tokens([document.sentences], [document.clusters] if gold_mentions else None)
            yield document, clusters

    def score(self, resolver: Resolver, *, gold_mentions: bool = False) -> dict[str, dict[str, float]]:
        """Each metric's precision, recall and F1 against the file's own clusters, and their CoNLL mean."""
        resolved = self.resolve_conll(resolver, gold_mentions=gold_mentions)
        scores = score_documents((document.clusters, clusters) for document, clusters in resolved)
        if not scores["b_cubed"].in_key:
            raise SourceError("The file marks no mentions, so there is nothing to score against. Leave out --score.")
        table = {name: {"precision": s.precision, "recall": s.recall, "f1": s.f1} for name, s in scores.items()}
        return table | {"conll": {"f1": conll_f1(scores)}}

    def _readable(self, items: Iterable[ConllDocument | Text | Skipped]) -> Iterator[ConllDocument | Text]:
        for item in items:
            if isinstance(item, Skipped):
                self.skipped.append(item)
            else:
                yield item

    def _all_of(self, kind: type[_Document]) -> Iterator[_Document]:
        for document in self._documents:
            if not isinstance(document, kind):
                raise SourceError(f"{self._path} mixes CoNLL files with other documents. Give one kind at a time.")
            yield document


def _read(parts: Iterable[Part | Skipped], options: ReadOptions) -> Iterator[ConllDocument | Text | Skipped]:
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
