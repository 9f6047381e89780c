"""CoNLL-2012 files: a token a line, with coreference as brackets in the last column."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from harvester.model.errors import SourceError

Span = tuple[int, int]  # tokens, counted through the document; the end is exclusive

BEGIN = re.compile(r"#\s*begin document(.*)")
_END = re.compile(r"#\s*end document")
_BRACKETS = re.compile(r"(?:\|?(?:\(\d{1,18}+(?!\d)\)?|\d{1,18}+\)))++")
_BRACKET = re.compile(r"(\()?(\d+)(\))?")
_NO_MENTION = ("", "-", "_", "*")
_WORD_COLUMN = 3


@dataclass(slots=True)
class ConllDocument:
    name: str
    sentences: list[list[str]] = field(default_factory=list)
    clusters: dict[Span, int] = field(default_factory=dict)
    rows: list[list[str]] = field(default_factory=list)  # each token's columns, but for the last


def read_conll(lines: Iterable[str]) -> Iterator[ConllDocument]:
    """The word is the fourth column, or in a narrower file the last but one. A span marked twice counts once."""
    name, body = None, list[tuple[int, str]]()
    for number, line in enumerate(lines, 1):
        if begin := BEGIN.match(line):
            if name is not None:
                break
            name, body = begin[1].strip(), []
        elif name is None:
            if len(line.split()) > 2 and not line.startswith("#"):
                raise SourceError(f"line {number} is outside any document; put '#begin document' before it")
        elif _END.match(line):
            yield _parse(name, body)
            name = None
        elif not line.startswith("#"):
            body.append((number, line.rstrip("\r\n")))
    if name is not None:
        raise SourceError(f"document '{name}' is cut short; end it with '#end document'")


def _parse(name: str, lines: list[tuple[int, str]]) -> ConllDocument:
    document, sentence = ConllDocument(name), list[str]()
    opened: dict[int, list[tuple[int, int, int]]] = defaultdict(list)
    mentions = []
    for number, line in [*lines, (0, "")]:
        columns = line.split()
        if not columns:
            document.sentences += [sentence] if sentence else []
            sentence = []
            continue
        is_left_empty = line.rstrip(" ").endswith("\t") and not _BRACKETS.fullmatch(columns[-1])
        marks = "" if is_left_empty and len(columns) != _width(document) else columns.pop()
        if not columns or not (marks in _NO_MENTION or _BRACKETS.fullmatch(marks)):
            raise SourceError(f"at line {number}, the last column must be '-' or brackets such as '(1' and '1)'")
        for place, (opens, cluster, closes) in enumerate(_BRACKET.findall(marks)):
            if opens:
                opened[int(cluster)].append((number, place, len(document.rows)))
            if closes:
                if not opened[int(cluster)]:
                    raise SourceError(f"at line {number}, '{cluster})' closes no mention; open one or remove it")
                mentions.append((*opened[int(cluster)].pop(), len(document.rows) + 1, int(cluster)))
        sentence.append(columns[: _WORD_COLUMN + 1][-1])
        document.rows.append(columns)
    for cluster, starts in opened.items():
        if starts:
            raise SourceError(f"at line {starts[0][0]}, '({cluster}' is never closed; close or remove it")
    for _, _, start, end, cluster in sorted(mentions):
        document.clusters.setdefault((start, end), cluster)
    return document


def _width(document: ConllDocument) -> int:
    """How many columns the row before had."""
    return len(document.rows[-1]) + 1 if document.rows else 0


def format_conll(document: ConllDocument, clusters: Mapping[Span, int]) -> Iterator[str]:
    """The document's lines, with these clusters in place of its own."""
    marks: dict[int, list[str]] = defaultdict(list)
    for (start, end), cluster in sorted(clusters.items(), key=lambda item: (item[0][0], -item[0][1])):
        if end - start == 1:
            marks[start].append(f"({cluster})")
        else:
            marks[start].append(f"({cluster}")
            marks[end - 1].insert(0, f"{cluster})")
    yield f"#begin document {document.name}"
    rows = enumerate(document.rows)
    for sentence in document.sentences:
        for _, (at, columns) in zip(sentence, rows, strict=False):
            yield "\t".join([*columns, "|".join(marks.get(at, "-"))])
        yield ""
    yield "#end document"
