"""Files of labelled text: CoNLL columns, inline tags, and a label before each line."""

from __future__ import annotations

import html
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import chain, groupby, islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from harvester.model.errors import SourceError
from harvester.readers.decoding import decode_text
from harvester.sequence.states import UNKNOWN, Span
from harvester.taggers.choices import Format
from harvester.taggers.text import Block, cut_words, split_blocks
from harvester.text.language import Language

DOCUMENT_START = "-DOCSTART-"
LINE_BREAK = "+L+"
_SAMPLE_ROWS = 200
_CONLL_TAG = re.compile(r"O|\?|[BILUES]-\S+")
_COMMENT = re.compile(r"# (?:newdoc|newpar|[\w.]+ = )")
_SNIFFED, _MOST_COLUMNS, _LEAST_TAGGED = 20_000, 12, 0.6  # characters read, and what their lines are like in CoNLL
_CONLL_SUFFIXES = (".conll", ".iob", ".iob2", ".bio")
_INLINE_TAG = re.compile(r"<(/?)([^\W\d][\w-]*|\?)>")
_LABELLED_LINE = re.compile(r"([^\W\d][\w-]*|\?)(?:\t(.*))?")


class Sentence(NamedTuple):
    """Part of a CoNLL file."""

    block: Block  # without labels
    lines: list[int]  # for each token, the index of its line
    rows: list[list[str]]  # and that line's columns


def read_text(path: Path, encoding: str | None = None) -> str:
    """Every kind of line end becomes a line feed."""
    if not path.is_file():
        raise SourceError(f"{path} is not a file.")
    body = path.read_bytes()
    try:
        text = decode_text(body, encoding) if body else ""
    except (SourceError, LookupError) as error:
        raise SourceError(f"Cannot read {path}: {error}.") from error
    return text.replace("\ufeff", "").replace("\r\n", "\n").replace("\r", "\n")


def is_conll(suffix: str, text: str) -> bool:
    """By a file's name, or because most of its first lines are a token and a tag."""
    rows = [line.split() for line in text[:_SNIFFED].splitlines() if line.strip() and not _COMMENT.match(line)]
    tagged = sum(len(row) < _MOST_COLUMNS and any(map(_CONLL_TAG.fullmatch, row[1:])) for row in rows)
    return suffix.lower() in _CONLL_SUFFIXES or text.startswith(DOCUMENT_START) or tagged > _LEAST_TAGGED * len(rows)


def read_labelled(
    path: Path, language: Language, format: Format | None = None, encoding: str | None = None
) -> list[Block]:
    text = read_text(path, encoding)
    if not text.strip():
        raise SourceError(f"{path} is empty.")
    if format is None:
        if not is_conll(path.suffix, text) and not _INLINE_TAG.search(text):
            raise SourceError(
                f"{path} has neither CoNLL tags (B-TYPE, O) nor inline tags (<type> ... </type>). "
                "If it has a label and a tab before each line, add --format lines."
            )
        format = Format.CONLL if is_conll(path.suffix, text) else Format.INLINE
    lines = text.removesuffix("\n").split("\n")
    if format == Format.CONLL:
        return _parse_conll(lines, path)
    return _parse_inline(lines, path, language) if format == Format.INLINE else [_parse_lines(lines, path)]


def begins_document(line: str) -> bool:
    return line.startswith((DOCUMENT_START, "# newdoc"))


def sentence_lines(lines: Sequence[str]) -> Iterator[tuple[int, list[int]]]:
    """Each sentence's document, and the indexes of its lines. Without marks, each is a document of its own."""
    has_documents = any(map(begins_document, lines))
    own: list[int] = []
    document = 0
    for at, line in enumerate([*lines, ""]):
        is_mark = line[:1] in "-#" and begins_document(line)
        if line.strip() and not is_mark:
            if line[0] != "#" or not _COMMENT.match(line):
                own.append(at)
            continue
        if own:
            yield document, own
            own = []
        document += is_mark or not has_documents


def conll_sentences(lines: Sequence[str]) -> Iterator[Sentence]:
    for document, own in sentence_lines(lines):
        rows = [_columns(lines[at]) for at in own]
        is_numbered = all(len(row) > 2 and row[0] == str(number) for number, row in enumerate(rows, 1))
        if is_numbered and (len(rows) > 1 or _COMMENT.match(lines[own[0] - 1])):
            rows = [row[1:] for row in rows]
        yield Sentence(Block([row[0] for row in rows], document=document), own, rows)


def _columns(line: str) -> list[str]:
    return [column.strip() for column in line.strip().split("\t")] if "\t" in line.strip() else line.split()


def _parse_conll(lines: Sequence[str], path: Path) -> list[Block]:
    """The tags are in the last column that holds any."""
    sentences = conll_sentences(lines)
    opening = list(islice(sentences, _SAMPLE_ROWS))
    sample = [row for sentence in opening for row in sentence.rows][:_SAMPLE_ROWS]
    tagged = [at for row in sample for at, value in enumerate(row) if at and _CONLL_TAG.fullmatch(value)]
    column = max((at for at in set(tagged) if 2 * tagged.count(at) > len(sample)), default=max(tagged, default=1))
    blocks, is_tag = [], cache(_CONLL_TAG.fullmatch)
    for block, own, rows in chain(opening, sentences):
        tags = [row[column] if len(row) > column else "" for row in rows]
        if not all(map(is_tag, tags)):
            at = next(at for at, tag in zip(own, tags, strict=True) if not is_tag(tag))
            raise SourceError(
                f"{path}, line {at + 1}: expected a token and, {column} column(s) after it, a tag such as O, B-TYPE or "
                f"I-TYPE, but found {lines[at].strip()[:80]!r}."
            )
        blocks.append(Block(block.tokens, spans_of_tags(tags), document=block.document))
    return blocks


def spans_of_tags(tags: Sequence[str]) -> list[Span]:
    """One reading serves IO, IOB1, IOB2, BILOU and IOBES, since they differ only in which edges they mark."""
    spans: list[Span] = []
    is_open = False
    for at, tag in enumerate(tags):
        if tag == "O":
            is_open = False
            continue
        role, label = tag[0], tag[2:] or UNKNOWN
        if is_open and role in "ILE?" and spans[-1].label == label:
            spans[-1] = spans[-1]._replace(end=at + 1)
        else:
            spans.append(Span(at, at + 1, label))
        is_open = role in "BI?"
    return spans


def tags_of_spans(spans: Sequence[Span], tokens: int) -> list[str]:
    """In IOB2."""
    tags = ["O"] * tokens
    for start, end, label, _ in spans:
        tags[start:end] = [f"B-{label}"] + [f"I-{label}"] * (end - start - 1)
    return tags


def _parse_inline(lines: Sequence[str], path: Path, language: Language) -> list[Block]:
    records = [_strip_tags(line, f"{path}, line {number}") for number, line in enumerate(lines, 1) if line.strip()]
    located = cut_words([text for text, _ in records], language, sentences=False)
    blocks = []
    for block, begins in zip(
        split_blocks(located.text), np.split(located.begins, located.text.starts[1:-1]), strict=False
    ):
        # A token belongs to the field in which it begins.
        fields = records[block.document][1]
        edges = np.searchsorted(begins, [field[:2] for field in fields]).tolist()
        spans = [
            Span(start, end, field.label) for (start, end), field in zip(edges, fields, strict=True) if end > start
        ]
        blocks.append(replace(block, spans=spans))
    return blocks


def _strip_tags(line: str, where: str) -> tuple[str, list[Span]]:
    """The plain text, and its fields as spans of characters."""
    pieces = _INLINE_TAG.split(line)
    texts = [re.sub(r"&#?\w+;", lambda code: html.unescape(code[0]), text) for text in pieces[::3]]
    texts = [text.replace(LINE_BREAK, "\n") for text in texts]
    fields: list[Span] = []
    opened, size = None, 0
    for text, closes, label in zip(texts, pieces[1::3], pieces[2::3], strict=False):
        size += len(text)
        if opened and closes and label == opened.label:
            fields.append(opened._replace(end=size))
            opened = None
        elif opened:
            raise SourceError(f"{where}: <{closes}{label}> stands inside <{opened.label}>. Close each field first.")
        elif closes:
            raise SourceError(f"{where}: </{label}> closes nothing. Add <{label}>, or write its < as &lt;.")
        else:
            opened = Span(size, size, label)
    if opened:
        raise SourceError(f"{where}: <{opened.label}> is never closed. Keep each record on one line.")
    return "".join(texts), fields


def _parse_lines(lines: Sequence[str], path: Path) -> Block:
    labels, tokens = [], []
    for number, line in enumerate(lines, 1):
        if not (match := _LABELLED_LINE.fullmatch(line if line.strip() else UNKNOWN)):
            raise SourceError(f"{path}, line {number}: expected a label, a tab and the text, but found {line[:80]!r}.")
        labels.append(match[1])
        tokens.append(match[2] or "")
    return Block(tokens, spans_of_labels(labels))


def spans_of_labels(labels: Sequence[str]) -> list[Span]:
    """A span for each run of one label."""
    spans: list[Span] = []
    for label, run in groupby(labels):
        start = spans[-1].end if spans else 0
        spans.append(Span(start, start + len(list(run)), label))
    return spans
