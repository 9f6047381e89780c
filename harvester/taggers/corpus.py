"""Tags files, folders and archives, on any number of workers."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, groupby, islice
from pathlib import Path
from typing import Generic, NamedTuple, TypeVar

from harvester.model.document import Skipped
from harvester.model.errors import SourceError
from harvester.readers import ReadOptions
from harvester.taggers.choices import Task
from harvester.taggers.formats import DOCUMENT_START, conll_sentences, tags_of_spans
from harvester.taggers.inputs import PARCEL_BYTES, read_inputs
from harvester.taggers.parcels import Conll, Parcel, Texts, open_parcel, size_of
from harvester.taggers.tagger import Mention, Tagger, batched
from harvester.workers import Workers

_POOL_TASKS = 4  # for fewer, starting workers costs more than it saves
_Result = TypeVar("_Result")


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
    parcels: list[Texts | Conll]
    min_confidence: float

    def blocks(self) -> list[Tagged]:
        found: list[Tagged] = []
        for _, alike in groupby(self.parcels, type):
            run = list(alike)
            found += self._texts([parcel for parcel in run if isinstance(parcel, Texts)])
            found += (block for parcel in run if isinstance(parcel, Conll) for block in self._sentences(parcel))
        return found

    def conll(self) -> str:
        """The lines of the CoNLL parcels, each token's with an IOB2 tag added."""
        parcels = (parcel for parcel in self.parcels if isinstance(parcel, Conll))
        return "".join(f"{line}\n" for parcel in parcels for line in self._with_tags(parcel))

    def _with_tags(self, parcel: Conll) -> list[str]:
        lines = [f"{line.rstrip()} O" if line.startswith(f"{DOCUMENT_START} ") else line for line in parcel.lines]
        sentences = list(conll_sentences(lines))
        for sentence, spans in zip(sentences, self.tagger.label(each.block for each in sentences), strict=True):
            tags = tags_of_spans([span for span in spans if span.confidence >= self.min_confidence], len(sentence.rows))
            for at, tag in zip(sentence.lines, tags, strict=True):
                line = lines[at].rstrip()
                lines[at] = line + ("\t" if "\t" in line else " ") + tag
        return lines

    def _sentences(self, parcel: Conll) -> Iterator[Tagged]:
        blocks = [sentence.block for sentence in conll_sentences(parcel.lines)]
        for number, (block, spans) in enumerate(zip(blocks, self.tagger.label(blocks), strict=True), parcel.first):
            mentions = []
            for start, end, label, confidence in spans:
                name, stop = " ".join(block.tokens[start:end]), len(" ".join(block.tokens[:end]))
                mentions.append(Mention(stop - len(name), stop, name, label, confidence))
            yield Tagged(parcel.source, number, " ".join(block.tokens), self._sure(mentions))

    def _texts(self, parcels: Sequence[Texts]) -> Iterator[Tagged]:
        if self.tagger.features.task == Task.NAMES:
            # A document is tagged whole, so that one mention of a name can inform another.
            whole = self.tagger.tag("\n\n".join(parcel.texts) for parcel in parcels)
            found: Iterator[list[Mention]] = chain.from_iterable(map(_by_passage, parcels, whole))
        else:
            found = self.tagger.tag(text for parcel in parcels for text in parcel.texts)
        for source, texts, first in parcels:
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


def tag_files(
    tagger: Tagger,
    paths: str | Path | Iterable[str | Path],
    *,
    min_confidence: float = 0.0,
    options: ReadOptions | None = None,
    workers: int | None = None,
    cluster: str | None = None,
    on_skip: Callable[[Skipped], None] | None = None,
) -> Iterator[Tagged]:
    """The blocks of files, folders and archives, in the same order however many workers tag them.

    What cannot be read is passed to `on_skip`, or else becomes a warning.
    """
    options = options or ReadOptions()
    named = [Path(paths)] if isinstance(paths, str | Path) else list(map(Path, paths))
    parcels = read_inputs(named, tagger.features.task, options)
    job = Job(Batch.blocks, options, min_confidence)
    for blocks in job.run(tagger, parcels, Workers(workers, cluster), on_skip or _warn):
        yield from blocks


def _warn(skipped: Skipped) -> None:
    warnings.warn(f"Skipped {skipped.source}: {skipped.reason}", stacklevel=4)


@dataclass(frozen=True)
class Job(Generic[_Result]):
    finish: Callable[[Batch], _Result]  # runs on the workers
    options: ReadOptions
    min_confidence: float

    def run(
        self, tagger: Tagger, parcels: Iterable[Parcel], workers: Workers, on_skip: Callable[[Skipped], None]
    ) -> Generator[_Result, None, None]:
        """Tasks are cut the same way whoever runs them, so the results are the same too."""
        tasks = batched(parcels, size_of, PARCEL_BYTES)
        opening = list(islice(tasks, _POOL_TASKS))
        if len(opening) < _POOL_TASKS and not workers.cluster:
            workers = Workers(1)
        is_empty = True
        with workers.pool() as pool:
            for skips, results in pool.map(self._tag, chain(opening, tasks), pool.share(tagger.to_bytes())):
                for skipped in skips:
                    on_skip(skipped)
                is_empty &= not results
                yield from results
        if is_empty:
            raise SourceError("There is no text to tag in the input.")

    def _tag(self, parcels: list[Parcel], model: bytes) -> tuple[list[Skipped], list[_Result]]:
        opened = [each for parcel in parcels for each in open_parcel(parcel, self.options)]
        read = [each for each in opened if not isinstance(each, Skipped)]
        results = [self.finish(Batch(_load(model), read, self.min_confidence))] if read else []
        return [each for each in opened if isinstance(each, Skipped)], results


_load = lru_cache(maxsize=1)(Tagger.from_bytes)
