"""Tags the chunks of one task."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, groupby
from typing import NamedTuple

from harvester.taggers.choices import Task
from harvester.taggers.chunks import Conll, Texts
from harvester.taggers.formats import DOCUMENT_START, conll_sentences, tags_of_spans
from harvester.taggers.tagger import Mention, Tagger


class Tagged(NamedTuple):
    """A passage, record, report or sentence. Its mentions' offsets count from the start of `text`."""

    source: str
    number: int  # from 1, within the source
    text: str
    mentions: list[Mention]


@dataclass(frozen=True)
class Batch:
    """What one task has to tag."""

    tagger: Tagger
    chunks: list[Texts | Conll]
    min_confidence: float

    def blocks(self) -> list[Tagged]:
        found: list[Tagged] = []
        for _, alike in groupby(self.chunks, type):
            run = list(alike)
            found += self._texts([chunk for chunk in run if isinstance(chunk, Texts)])
            found += (block for chunk in run if isinstance(chunk, Conll) for block in self._sentences(chunk))
        return found

    def conll(self) -> str:
        """The lines of the CoNLL chunks, each token's with an IOB2 tag added."""
        chunks = (chunk for chunk in self.chunks if isinstance(chunk, Conll))
        return "".join(f"{line}\n" for chunk in chunks for line in self._with_tags(chunk))

    def _with_tags(self, chunk: Conll) -> list[str]:
        lines = [f"{line.rstrip()} O" if line.startswith(f"{DOCUMENT_START} ") else line for line in chunk.lines]
        sentences = list(conll_sentences(lines))
        for sentence, spans in zip(sentences, self.tagger.label(each.block for each in sentences), strict=True):
            tags = tags_of_spans([span for span in spans if span.confidence >= self.min_confidence], len(sentence.rows))
            for at, tag in zip(sentence.lines, tags, strict=True):
                line = lines[at].rstrip()
                lines[at] = line + ("\t" if "\t" in line else " ") + tag
        return lines

    def _sentences(self, chunk: Conll) -> Iterator[Tagged]:
        blocks = [sentence.block for sentence in conll_sentences(chunk.lines)]
        for number, (block, spans) in enumerate(zip(blocks, self.tagger.label(blocks), strict=True), chunk.first):
            mentions = []
            for start, end, label, confidence in spans:
                name, stop = " ".join(block.tokens[start:end]), len(" ".join(block.tokens[:end]))
                mentions.append(Mention(stop - len(name), stop, name, label, confidence))
            yield Tagged(chunk.source, number, " ".join(block.tokens), self._sure(mentions))

    def _texts(self, chunks: Sequence[Texts]) -> Iterator[Tagged]:
        if self.tagger.features.task == Task.NAMES:
            # A document is tagged whole, so that one mention of a name can inform another.
            whole = self.tagger.tag("\n\n".join(chunk.texts) for chunk in chunks)
            found: Iterator[list[Mention]] = chain.from_iterable(map(_by_passage, chunks, whole))
        else:
            found = self.tagger.tag(text for chunk in chunks for text in chunk.texts)
        for source, texts, first in chunks:
            for number, text in enumerate(texts, first):
                yield Tagged(source, number, text, self._sure(next(found)))

    def _sure(self, mentions: list[Mention]) -> list[Mention]:
        return [mention for mention in mentions if mention.confidence >= self.min_confidence]


def _by_passage(document: Texts, mentions: list[Mention]) -> Iterator[list[Mention]]:
    waiting, base = mentions[::-1], 0
    for passage in document.texts:
        own = []
        while waiting and waiting[-1].start < base + len(passage):
            start, end, *rest = waiting.pop()
            own.append(Mention._make((start - base, end - base, *rest)))
        yield own
        base += len(passage) + 2
