"""Taggers applied to users' files."""

from __future__ import annotations

import io
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import tee
from pathlib import Path
from typing import NamedTuple

from harvester.model.document import Skipped
from harvester.model.errors import SourceError, UsageError
from harvester.readers import ReadOptions, read_stream
from harvester.sequence.states import UNKNOWN, Span
from harvester.taggers.choices import Format, Kind, Task
from harvester.taggers.clusters import Clusters
from harvester.taggers.features import Features
from harvester.taggers.formats import conll_sentences, decode, is_conll, read_labelled, read_text, tags_of_spans
from harvester.taggers.lexicons import Lexicon
from harvester.taggers.scoring import Scores, score_spans
from harvester.taggers.tagger import Mention, Tagger
from harvester.taggers.text import Block, cut_words, split_blocks
from harvester.text.language import Language, language_codes, load_language

_BLANK_LINE = re.compile(r"\n\s*\n")


class Tagged(NamedTuple):
    """A passage, record, report or sentence. Its mentions' offsets count from the start of `text`."""

    source: str
    number: int  # from 1, within the source
    text: str
    mentions: list[Mention]


def train_on_files(
    paths: Sequence[Path],
    kind: Kind = Kind.CRF,
    *,
    task: Task | None = None,
    format: Format | None = None,
    lexicons: Mapping[str, Iterable[str]] | None = None,
    clusters: Clusters | None = None,
    induce: bool = False,
    unlabelled: Sequence[Path] = (),
    language: str = "en",
    encoding: str | None = None,
) -> Tagger:
    from harvester.taggers.training import guess_task, train_tagger

    if language not in language_codes():
        raise UsageError(
            f"There are no rules for the language {language!r}. Choose from: {', '.join(language_codes())}."
        )
    if unlabelled and kind != Kind.HMM:
        raise UsageError("Only an HMM learns from unlabelled text. For a CRF, index that text and add --clusters.")
    if lexicons and kind == Kind.HMM:
        raise UsageError("Only a CRF can use lexicons. Choose --kind crf, or leave out --lexicon and --class.")
    rules = load_language(language)
    blocks = _read_all(paths, rules, Format.LINES if task == Task.LINES else format, encoding)
    task = task or (Task.LINES if format == Format.LINES else guess_task(blocks))
    for path in unlabelled:
        text = read_text(path, encoding)
        if task == Task.LINES:
            more = [Block(text.split("\n"))]
        else:
            strings = [text] if task == Task.NAMES else split_records(text)
            more = split_blocks(cut_words(strings, rules, sentences=task == Task.NAMES).text)
        blocks += [replace(block, spans=[Span(0, len(block.tokens), UNKNOWN)]) for block in more]
    lists = {name: Lexicon.of(names, rules) for name, names in (lexicons or {}).items()}
    return train_tagger(blocks, Features(task, rules, clusters, lists), kind, induce=induce)


def score_on_files(
    tagger: Tagger, paths: Sequence[Path], *, format: Format | None = None, encoding: str | None = None
) -> Scores:
    features = tagger.features
    blocks = _read_all(paths, features.language, Format.LINES if features.task == Task.LINES else format, encoding)
    return score_spans(blocks, tagger.label(blocks))


def _read_all(paths: Sequence[Path], language: Language, format: Format | None, encoding: str | None) -> list[Block]:
    blocks: list[Block] = []
    for path in paths:
        first = blocks[-1].document + 1 if blocks else 0
        blocks += [replace(b, document=first + b.document) for b in read_labelled(path, language, format, encoding)]
    return blocks


def split_records(text: str) -> list[str]:
    """Paragraphs if there are several, or else lines."""
    paragraphs = _BLANK_LINE.split(text.strip())
    return [record.strip() for record in (paragraphs if len(paragraphs) > 1 else text.split("\n")) if record.strip()]


@dataclass(frozen=True)
class Input:
    """A file to be tagged."""

    source: str
    body: bytes
    options: ReadOptions

    @classmethod
    def read(cls, path: Path, encoding: str | None = None) -> Input:
        """The path - is standard input."""
        if str(path) == "-":
            return cls("stdin", sys.stdin.buffer.read(), ReadOptions(encoding=encoding))
        if not path.is_file():
            raise SourceError(f"{path} is not a file. Name one file to tag, or - for standard input.")
        return cls(str(path), path.read_bytes(), ReadOptions(encoding=encoding))

    @property
    def is_conll(self) -> bool:
        try:
            return is_conll(Path(self.source), self._text())
        except SourceError:
            return False  # not text, but perhaps a document in a binary format

    def with_tags(self, tagger: Tagger, least: float = 0.0) -> list[str]:
        """The lines of a CoNLL file, each token's with an IOB2 tag added."""
        lines = self._text().removesuffix("\n").split("\n")
        sentences = list(conll_sentences(lines))
        for (_, rows), spans in zip(sentences, tagger.label(block for block, _ in sentences), strict=True):
            tags = tags_of_spans([span for span in spans if span.confidence >= least], len(rows))
            for (number, _), tag in zip(rows, tags, strict=True):
                line = lines[number - 1].rstrip()
                lines[number - 1] = line + ("\t" if "\t" in line else " ") + tag
        return [f"{line.rstrip()} O" if line.startswith("-DOCSTART- ") else line for line in lines]

    def tagged(self, tagger: Tagger, least: float, on_skip: Callable[[Skipped], None]) -> Iterator[Tagged]:
        if self.is_conll:
            blocks = self._sentences(tagger)
        elif tagger.features.task == Task.NAMES:
            blocks = self._passages(tagger, on_skip)
        else:
            texts = [self._text()] if tagger.features.task == Task.LINES else split_records(self._text())
            blocks = map(Tagged, [self.source] * len(texts), range(1, len(texts) + 1), texts, tagger.tag(texts))
        return (block._replace(mentions=[m for m in block.mentions if m.confidence >= least]) for block in blocks)

    def _text(self) -> str:
        return decode(self.body, self.source, self.options.encoding)

    def _sentences(self, tagger: Tagger) -> Iterator[Tagged]:
        blocks = [block for block, _ in conll_sentences(self._text().split("\n"))]
        for number, (block, spans) in enumerate(zip(blocks, tagger.label(blocks), strict=True), 1):
            mentions = []
            for start, end, label, confidence in spans:
                name, stop = " ".join(block.tokens[start:end]), len(" ".join(block.tokens[:end]))
                mentions.append(Mention(stop - len(name), stop, name, label, confidence))
            yield Tagged(self.source, number, " ".join(block.tokens), mentions)

    def _passages(self, tagger: Tagger, on_skip: Callable[[Skipped], None]) -> Iterator[Tagged]:
        """A document is tagged whole, so that one mention of a name can inform another."""
        documents, again = tee(self._documents(on_skip))
        for (source, passages), mentions in zip(
            documents, tagger.tag("\n\n".join(each) for _, each in again), strict=True
        ):
            waiting, base = mentions[::-1], 0
            for number, passage in enumerate(passages, 1):
                own = []
                while waiting and waiting[-1].start < base + len(passage):
                    mention = waiting.pop()
                    own.append(mention._replace(start=mention.start - base, end=mention.end - base))
                yield Tagged(source, number, passage, own)
                base += len(passage) + 2

    def _documents(self, on_skip: Callable[[Skipped], None]) -> Iterator[tuple[str, list[str]]]:
        is_read = False
        for item in read_stream(io.BytesIO(self.body), self.source, self.options):
            if isinstance(item, Skipped):
                on_skip(item)
            else:
                is_read = True
                yield item.source, [" ".join(passage.text.split()) for passage in item.passages]
        if not is_read:
            raise SourceError(f"There is no text to tag in {self.source}.")
