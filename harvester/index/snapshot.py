"""An index as it stood at one moment."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from copy import copy
from pathlib import Path

import numpy as np

from harvester.arrays import spread
from harvester.index.columns import load_arrays
from harvester.index.corpus import Corpus, source_key
from harvester.index.lexicon.building import build_lexicon
from harvester.index.lexicon.storage import lexicon_key, open_corpus, segments_of
from harvester.index.lexicon.table import Lexicon
from harvester.index.manifest import DamagedIndexError, Manifest, read_manifest
from harvester.index.quoting import quote_spans
from harvester.index.schema import Arrays
from harvester.index.search import Matches
from harvester.index.spellings import count_as_typed, look_alikes
from harvester.index.variants import ANY_VARIANT, CAPITALISED
from harvester.model.harvest import Evidence
from harvester.model.report import SourceSummary
from harvester.text import traits as t
from harvester.text.language import DEFAULT_LANGUAGE, load_language
from harvester.text.phrases import has
from harvester.text.tokens import Phrase, name_phrase, split_name


class Index:
    """Documents and queries, each a corpus of its own. Later writes do not disturb an open index."""

    def __init__(self, folder: Path) -> None:
        manifest = read_manifest(folder)
        while True:
            if manifest.is_stale:
                manifest = _rebuilt(folder)
            try:
                self._stored = dict(_open(folder, manifest, is_log) for is_log in (False, True))
                break
            except DamagedIndexError:
                # A writer may have compacted the segments away since the manifest was read.
                seen, manifest = manifest.version, read_manifest(folder)
                if manifest.version == seen:
                    raise
        self.folder, self.manifest = folder, manifest
        self.documents, self.queries = self._stored
        self._lexicons: dict[Corpus, Lexicon] = {}
        self.main = self.documents if self.documents.size("tokens") else self.queries
        self.version = manifest.version
        self.language = load_language(manifest.language or DEFAULT_LANGUAGE)

    @property
    def is_empty(self) -> bool:
        return not self.manifest.segments

    @property
    def lexicon(self) -> Lexicon:
        return self.lexicon_of(self.main)

    def lexicon_of(self, corpus: Corpus) -> Lexicon:
        """The names in the documents or in the log. While a long run is still indexing, they are gathered here."""
        if corpus not in self._lexicons:
            self._lexicons[corpus] = Lexicon(corpus, self._stored.get(corpus) or build_lexicon(corpus))
        return self._lexicons[corpus]

    def with_lexicon(self, lexicon: Lexicon) -> Index:
        """The same index with the names that another detector found, as cross-validation needs."""
        view = copy(self)
        view._lexicons = {self.main: lexicon}
        return view

    def on_workers(self) -> AbstractContextManager[None]:
        """A block in which a cluster reads the main corpus and its lexicon, if `with_cluster` has given one."""
        return nullcontext()

    def log_alone(self) -> Index:
        """The same index without its documents."""
        view = copy(self)
        view.documents, view.main = Corpus([]), self.queries
        return view

    def sources(self) -> list[SourceSummary]:
        return list(self.manifest.sources)

    def runs(self) -> list[str]:
        """When each run of indexing began, as ISO 8601 in UTC. `documents.run` counts them from 1."""
        return list(self.manifest.runs)

    def holds_sources(self, sources: Sequence[str]) -> list[bool]:
        """Whether a document or log of each name, as evidence gives it, is in the index."""
        stored = [segment["documents.name"] for corpus in (self.documents, self.queries) for segment in corpus.segments]
        wanted = np.array(list(map(source_key, sources)), np.uint64)
        return list(np.isin(wanted, np.concatenate(stored)).tolist())

    def look_alikes(self, names: Sequence[str]) -> list[list[Phrase]]:
        """For each typed name, the phrases to look for: its own, then with other spacing, punctuation and accents."""
        return look_alikes((self.documents, self.queries), names, self.language)

    def hits(self, phrase: str) -> int:
        """How often these words occur in this order, in documents and queries. Case and accents are ignored."""
        return self.hits_of([phrase])[0]

    def hits_of(self, phrases: Sequence[str]) -> list[int]:
        """The `hits` of many phrases, in little more than the time of one."""
        forms = [split_name(phrase, self.language) for phrase in phrases]
        in_text, in_log = (count_as_typed(corpus, forms, self.language) for corpus in (self.documents, self.queries))
        return list((in_text + in_log).tolist())

    def quote(self, name: str, limit: int = 3) -> list[Evidence]:
        """Some occurrences of a name, whatever they say of it."""
        quotes: list[Evidence] = []
        phrases = self.look_alikes([name])[0]
        for corpus in (self.documents, self.queries):
            matches = Matches(corpus, phrases)
            owners, starts = matches.sample(4 * limit)
            if len(starts):  # of the closest spelling that occurs
                starts, length = starts[owners == owners.min()][: limit - len(quotes)], matches.lengths[owners.min()]
                quotes += quote_spans(corpus, starts, starts + length, "mention", [""] * len(starts))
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


def _rebuilt(folder: Path) -> Manifest:
    from harvester.index.opening import writing  # with the readers, which a harvest need not wait for

    with writing(folder) as writer:
        return writer.manifest


def _open(folder: Path, manifest: Manifest, is_log: bool) -> tuple[Corpus, Arrays | None]:
    """A corpus and its lexicon."""
    segments = segments_of(manifest.segments, is_log)
    lexicon = manifest.lexicons.get(lexicon_key(segments))
    return open_corpus(folder, segments), load_arrays(folder, lexicon) if lexicon else None
