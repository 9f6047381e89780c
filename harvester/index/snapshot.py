"""An index as it stood at one moment."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from copy import copy
from pathlib import Path

import numpy as np

from harvester.arrays import spread
from harvester.index.columns import load_arrays
from harvester.index.corpus import Corpus
from harvester.index.manifest import DamagedIndexError, Manifest, read_manifest
from harvester.index.quoting import quote_spans
from harvester.index.search import Matches
from harvester.index.variants import ANY_VARIANT, CAPITALISED, variant_of
from harvester.model.harvest import Evidence
from harvester.model.report import SourceSummary
from harvester.text import traits as t
from harvester.text.language import DEFAULT_LANGUAGE, load_language
from harvester.text.phrases import has
from harvester.text.spelling import describe
from harvester.text.tokens import name_phrase, split_name


class Index:
    """Documents and queries, each a corpus of its own. Later writes do not disturb an open index."""

    def __init__(self, folder: Path) -> None:
        manifest = read_manifest(folder)
        while True:
            try:
                self.documents, self.queries = (_open(folder, manifest, is_log) for is_log in (False, True))
                break
            except DamagedIndexError:
                # A writer may have compacted the segments away since the manifest was read.
                seen, manifest = manifest.version, read_manifest(folder)
                if manifest.version == seen:
                    raise
        self._manifest = manifest
        self.main = self.documents if self.documents.size("tokens") else self.queries
        self.version = manifest.version
        self.language = load_language(manifest.language or DEFAULT_LANGUAGE)

    @property
    def is_empty(self) -> bool:
        return not self._manifest.segments

    def log_alone(self) -> Index:
        """The same index without its documents."""
        view = copy(self)
        view.documents, view.main = Corpus([]), self.queries
        return view

    def sources(self) -> list[SourceSummary]:
        return list(self._manifest.sources)

    def hits(self, phrase: str) -> int:
        """How often these words occur in this order, in documents and queries. Case and accents are ignored."""
        described = [describe(form, self.language) for form in split_name(phrase, self.language)]
        if not described:
            return 0
        words, bits = zip(*described, strict=True)
        total = 0
        for corpus in (self.documents, self.queries):
            matches = Matches(corpus, [words])
            if len(words) == 1:
                total += int(matches.counts[0, variant_of(np.array([0, t.CAPITAL]) | bits[0] & t.PLURAL)].sum())
            else:
                found = corpus.traits(matches.sample(corpus.size("tokens")).rows[:, None] + np.arange(len(words)))
                total += int((has(found, t.PLURAL) == has(np.array(bits), t.PLURAL)).all(axis=1).sum())
        return total

    def quote(self, name: str, limit: int = 3) -> list[Evidence]:
        """Some occurrences of a name, whatever they say of it."""
        quotes: list[Evidence] = []
        if phrase := name_phrase(name, self.language):
            for corpus in (self.documents, self.queries):
                starts = Matches(corpus, [phrase]).sample(4 * limit).rows[: limit - len(quotes)]
                quotes += quote_spans(corpus, starts, starts + len(phrase), "mention", [""] * len(starts))
        return quotes

    def sentences_with(self, names: Sequence[str], per_name: int) -> Iterator[tuple[list[str], list[tuple[int, int]]]]:
        """Sentences that hold these names, as tokens, with the span of every name in them. Longer names win."""
        corpus = self.main
        proper = {name_phrase(name, self.language): name[:1].isupper() and corpus is self.documents for name in names}
        proper.pop((), None)
        variants = np.array([CAPITALISED if capital else ANY_VARIANT for capital in proper.values()], np.int64)
        found = Matches(corpus, list(proper)).sample(per_name, variants)
        lengths = sorted(set(map(len, proper)), reverse=True)
        seen: set[tuple[int, ...]] = set()
        for position, first, last in zip(found.rows, *corpus.bounds(corpus.passage_at(found.rows)), strict=True):
            positions, _ = spread(np.array([first]), np.array([last - first]))
            bits = corpus.traits(positions)
            edges = [0, *(np.flatnonzero(has(bits[:-1], t.FULL_STOP) & has(bits[1:], t.INITIAL)) + 1), len(bits)]
            at = int(np.searchsorted(edges, position - first, "right"))
            sentence = slice(edges[at - 1], edges[at])
            words, capitals = tuple(corpus.words(positions[sentence]).tolist()), has(bits[sentence], t.CAPITAL)
            if words in seen:
                continue
            seen.add(words)
            spans: list[tuple[int, int]] = []
            for start in range(len(words)):
                if not spans or start >= spans[-1][1]:
                    known = (words[start : start + n] for n in lengths if words[start : start + n] in proper)
                    if phrase := next((p for p in known if capitals[start] or not proper[p]), None):
                        spans.append((start, start + len(phrase)))
            if spans:
                yield corpus.spellings(positions[sentence]), spans


def _open(folder: Path, manifest: Manifest, is_log: bool) -> Corpus:
    entries = sorted((entry for entry in manifest.segments if entry.is_log == is_log), key=lambda entry: -entry.tokens)
    return Corpus(
        [
            {name: array for file in entry.files for name, array in load_arrays(folder, file).items()}
            for entry in entries
        ]
    )
