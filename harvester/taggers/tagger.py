"""A trained tagger: it labels tokens or raw text, and is kept in one file."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np

from harvester.arrays import Ints
from harvester.model.errors import SourceError
from harvester.sequence.chain import Chain
from harvester.sequence.states import Span
from harvester.sequence.storage import Stored, checking_model, pack_model, required_chain, save_model, unpack_model
from harvester.sequence.tables import REPORT_MODEL
from harvester.taggers.choices import Task
from harvester.taggers.clusters import Clusters
from harvester.taggers.features import Features
from harvester.taggers.lexicons import Lexicon
from harvester.taggers.text import Block, Text, cut_lines, cut_words, join_blocks
from harvester.text.language import language_codes, load_language

SHIPPED = {"entities": Path(__file__).with_name("entities.npz"), "report-lines": REPORT_MODEL}
# How much is decoded at once. It bounds memory, and how far away a name's other mentions may be.
_TOKENS, _CHARACTERS = 60_000, 300_000
_Item = TypeVar("_Item")


class Mention(NamedTuple):
    """A labelled stretch of a string, which is `string[start:end]`."""

    start: int
    end: int
    text: str
    label: str
    confidence: float


class _Piece(NamedTuple):
    text: str
    offset: int  # in its string
    is_last: bool


@dataclass(frozen=True)
class Tagger(ABC):
    features: Features
    credit: str = field(default="", kw_only=True)  # for the training data

    @abstractmethod
    def spans(self, text: Text) -> list[Span]:
        """In order, and without overlaps."""

    def label(self, blocks: Iterable[Block]) -> Iterator[list[Span]]:
        """The spans of each block of tokens."""
        for batch in batched(blocks, lambda block: len(block.tokens), _TOKENS):
            text, _ = join_blocks(batch)
            found: list[list[Span]] = [[] for _ in batch]
            owners, bases = text.sequences.tolist(), text.starts.tolist()
            for start, end, label, confidence in self.spans(text):
                base = bases[owners[start]]
                found[owners[start]].append(Span(start - base, end - base, label, confidence))
            yield from found

    def tag(self, strings: str | Iterable[str]) -> Iterator[list[Mention]]:
        """The mentions in each string: a document for names, one record for fields, a report for lines."""
        pieces = (piece for string in ([strings] if isinstance(strings, str) else strings) for piece in _pieces(string))
        mentions: list[Mention] = []
        for batch in batched(pieces, lambda piece: len(piece.text), _CHARACTERS):
            for piece, found in zip(batch, self._tag_pieces(batch), strict=True):
                mentions += found
                if piece.is_last:
                    yield mentions
                    mentions = []

    def _tag_pieces(self, pieces: Sequence[_Piece]) -> list[list[Mention]]:
        strings, task = [piece.text for piece in pieces], self.features.task
        if task == Task.LINES:
            located = cut_lines(strings)
        else:
            located = cut_words(strings, self.features.language, sentences=task == Task.NAMES)
        spans = self.spans(located.text)
        firsts, lasts = np.array([[span.start for span in spans], [span.end - 1 for span in spans]], np.int64)
        owners, begins, ends = located.text.documents[firsts], located.begins[firsts], located.ends[lasts]
        found: list[list[Mention]] = [[] for _ in pieces]
        for span, owner, begin, end in zip(spans, owners.tolist(), begins.tolist(), ends.tolist(), strict=True):
            text, offset, _ = pieces[owner]
            found[owner].append(Mention(offset + begin, offset + end, text[begin:end], span.label, span.confidence))
        return found

    def save(self, path: str | Path) -> None:
        save_model(self.stored(), Path(path))

    def to_bytes(self) -> bytes:
        return pack_model(self.stored())

    @staticmethod
    def load(model: str | Path) -> Tagger:
        """A model file, or the name of a shipped model."""
        path = Path(model) if Path(model).is_file() else SHIPPED.get(str(model))
        if path is None:
            raise SourceError(f"There is no model file {model}. Name one, or a shipped model: {', '.join(SHIPPED)}.")
        return Tagger.from_bytes(path.read_bytes(), str(path))

    @staticmethod
    def from_bytes(packed: bytes, source: str = "This") -> Tagger:
        chain, about, arrays = unpack_model(packed, source)
        if about.get("task") not in list(Task) or about.get("language") not in language_codes():
            raise SourceError(f"{source} is a model for a task or language that this version lacks. Train it again.")
        with checking_model(source):
            clusters = Clusters(arrays["clusters"], arrays["cluster_numbers"]) if "clusters" in arrays else None
            lexicons = {
                name: Lexicon(arrays[f"prefixes{number}"], arrays[f"whole{number}"])
                for number, name in enumerate(about["lexicons"])
            }
            features = Features(Task(about["task"]), load_language(about["language"]), clusters, lexicons)
            if "members" in about:
                from harvester.taggers.class_tagger import ClassTagger  # with the name detector and the vectors

                return ClassTagger.restored(features, Stored(chain, about, arrays))
            return ChainTagger(features, required_chain(chain), credit=about["credit"])

    def stored(self) -> Stored:
        features = self.features
        arrays: dict[str, Ints] = {}
        if features.clusters:
            arrays |= {"clusters": features.clusters.spellings, "cluster_numbers": features.clusters.numbers}
        for number, lexicon in enumerate(features.lexicons.values()):
            arrays |= {f"prefixes{number}": lexicon.prefixes, f"whole{number}": lexicon.whole}
        about = {"task": features.task, "language": features.language.code, "lexicons": list(features.lexicons)}
        return Stored(None, about | {"credit": self.credit}, arrays)


@dataclass(frozen=True)
class ChainTagger(Tagger):
    """An HMM or a CRF."""

    chain: Chain

    def spans(self, text: Text) -> list[Span]:
        return self.chain.decode(self.features.observe(text))

    def stored(self) -> Stored:
        return super().stored()._replace(chain=self.chain)


def _pieces(string: str) -> Iterator[_Piece]:
    """A long string is cut at the strongest break in the second half of each stretch."""
    start = 0
    while len(string) - start > _CHARACTERS:
        limit = start + _CHARACTERS
        breaks = (string.rfind(mark, limit - _CHARACTERS // 2, limit) for mark in ("\n\n", "\n", ". ", " "))
        end = next((at + 1 for at in breaks if at > 0), limit)
        yield _Piece(string[start:end], start, False)
        start = end
    yield _Piece(string[start:], start, True)


def batched(items: Iterable[_Item], size_of: Callable[[_Item], int], limit: int) -> Iterator[list[_Item]]:
    batch, size = [], 0
    for item in items:
        batch.append(item)
        size += size_of(item) + 1
        if size >= limit:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
