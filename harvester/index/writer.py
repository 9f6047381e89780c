"""The one writer of an index: drops documents, compacts segments and publishes the result."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
from filelock import FileLock, Timeout

from harvester.arrays import Mask, take_rows
from harvester.index.columns import flush_files, load_arrays, save_arrays
from harvester.index.lexicon.storage import Earlier, lexicon_key, save_lexicon, segments_of
from harvester.index.manifest import (
    FileEntry,
    Manifest,
    Origin,
    Origins,
    SegmentEntry,
    publish,
    remove_files,
)
from harvester.index.reading import Run
from harvester.index.schema import Arrays
from harvester.index.sealing import bulk, pack, seal
from harvester.index.trimming import trim
from harvester.model.errors import WorkspaceError
from harvester.model.report import SourceSummary
from harvester.text.detection import detect_language
from harvester.text.language import load_language
from harvester.text.spelling import hash_text
from harvester.workers import Pool

SEGMENT_TOKENS = 36_000_000  # bounds the memory that building one takes
MOST_TOKENS = 1 << 36  # a harvest packs a position and its owner into one number
_GROWTH = 8  # a segment is rewritten only for newcomers at least this fraction of its size...
_SMALL = 64  # ...or if it is below this fraction of a full one, and so costs less to rewrite than to search apart
_LOCK_SECONDS = 30
_HERE = Pool()

Doomed = Callable[[Arrays], Mask]  # picks the documents of a segment that are to go
_Dropped = dict[SegmentEntry, Mask]  # what it picked in each; empty if none is to go


class Writer:
    def __init__(
        self, folder: Path, manifest: Manifest, origins: Origins, segment_tokens: int = SEGMENT_TOKENS
    ) -> None:
        self.folder, self.manifest, self.origins, self.segment_tokens = folder, manifest, origins, segment_tokens
        self._flushed: set[FileEntry] = set()

    def tables(self) -> Iterator[Arrays]:
        return (load_arrays(self.folder, entry.tables) for entry in self.manifest.segments)

    def count_stored(self) -> dict[str, tuple[int, int]]:
        """The documents or queries, and the tokens, that the segments hold of each origin."""
        documents: Counter[int] = Counter()
        tokens: Counter[int] = Counter()
        for entry, tables in zip(self.manifest.segments, self.tables(), strict=True):
            columns = (tables[f"documents.{column}"].tolist() for column in ("origin", "passages", "tokens"))
            for origin, passages, size in zip(*columns, strict=True):
                documents[origin] += passages if entry.is_log else 1
                tokens[origin] += size - passages
        return {name: (documents[hash_text(name)], tokens[hash_text(name)]) for name in self.origins}

    def begin_run(self, replaced: Collection[str]) -> Run:
        """Number a run of indexing, which will drop the documents of the `replaced` origins or read them again."""
        now = datetime.now(UTC).isoformat(timespec="seconds")
        if not (self.lacks_lexicon and self.manifest.runs):  # or else it finishes one that was interrupted
            self.manifest = replace(self.manifest, runs=[*self.manifest.runs, now])
        origins = np.array([hash_text(name) for name in replaced if name in self.origins], np.uint64)
        if not len(origins) or not self.manifest.segments:
            return Run(len(self.manifest.runs))
        found = [
            take_rows((old["documents.content"], old["documents.run"]), np.isin(old["documents.origin"], origins))
            for old in self.tables()
        ]
        contents, runs = map(np.concatenate, zip(*found, strict=True))
        order = np.lexsort((runs, contents))
        earlier = save_arrays(self.folder, "batch", {"contents": contents[order], "runs": runs[order]})
        return Run(len(self.manifest.runs), earlier)

    def settle_language(self, samples: Iterable[str]) -> list[str]:
        """Detect the language of a new index, unless it was given. Returns what to tell the user."""
        if self.manifest.language:
            return []
        language = load_language(detect_language(samples))
        self.manifest = replace(self.manifest, language=language.code)
        note = f"Language: {language.name} ({language.code}), detected. For another, index anew with --language."
        if not language.rule_files:
            note += " It has no rules, so harvests go by seeds, lists, headings and contexts."
        return [note]

    def replace_origins(
        self,
        read: Origins,
        fresh: Sequence[SegmentEntry],
        gone: Collection[str] = (),
        pool: Pool = _HERE,
        *,
        is_last: bool = True,
    ) -> None:
        """Drop the documents of what is gone or was read again, and add the fresh ones."""
        outdated = np.array([hash_text(name) for name in (*gone, *read) if self.origins.pop(name, None)], np.uint64)
        self.origins |= read
        self.commit(
            fresh,
            (lambda tables: np.isin(tables["documents.origin"], outdated)) if len(outdated) else None,
            pool,
            is_last=is_last,
        )

    def commit(
        self,
        fresh: Sequence[SegmentEntry] = (),
        doomed: Doomed | None = None,
        pool: Pool = _HERE,
        *,
        is_last: bool = True,
    ) -> None:
        """Drop documents and add batches or segments in one step, with whatever the caller changed in `origins`.

        The lexicons wait for the last step of a run.
        """
        before = self.manifest
        dropped = {entry: doomed(load_arrays(self.folder, entry.tables)) for entry in before.segments} if doomed else {}
        parts = [*self._without(dropped), *fresh]
        if sum(entry.tokens for entry in parts) > MOST_TOKENS:
            raise WorkspaceError(f"An index holds at most {MOST_TOKENS:,} tokens. Put the rest in another workspace.")
        segments = sorted((entry for entry in parts if entry.postings), key=lambda entry: -entry.tokens)
        for batches in pack([entry for entry in parts if not entry.postings], self.segment_tokens):
            self._take_in_smaller(batches, segments)
            segments.append(pool.submit(seal, self.folder, batches).result())
        with ThreadPoolExecutor(1) as beside:
            files = [file for entry in segments for file in entry.files if file not in self._flushed]
            flushing = beside.submit(flush_files, self.folder, files)
            lexicons = self._lexicons(segments, dropped, pool, may_build=is_last)
            flush_files(self.folder, lexicons.values())
            flushing.result()
        self._flushed.update(files)
        self.manifest = replace(before, segments=segments, sources=_summarise(self.origins), lexicons=lexicons)
        publish(self.folder, self.manifest, self.origins)
        replaced = [file.name for entry in {*before.segments, *parts} - {*segments} for file in entry.files]
        replaced += [file.name for key, file in before.lexicons.items() if key not in lexicons]
        remove_files(self.folder, [*replaced, before.origins_file, before.spare_file])

    def _lexicons(
        self, segments: list[SegmentEntry], dropped: _Dropped, pool: Pool, *, may_build: bool
    ) -> dict[str, FileEntry]:
        lexicons = {}
        for own in filter(None, (segments_of(segments, is_log) for is_log in (False, True))):
            if (key := lexicon_key(own)) in self.manifest.lexicons:
                lexicons[key] = self.manifest.lexicons[key]
            elif may_build:
                lexicons[key] = pool.submit(save_lexicon, self.folder, own, self._earlier(own, dropped)).result()
        return lexicons

    def _earlier(self, segments: list[SegmentEntry], dropped: _Dropped) -> Earlier | None:
        """The lexicon that the one of these segments replaces."""
        old = segments_of(self.manifest.segments, segments[0].is_log)
        if not (lexicon := self.manifest.lexicons.get(lexicon_key(old))):
            return None
        masks = [dropped[entry] for entry in old if dropped]
        return Earlier(lexicon, old, np.concatenate(masks) if masks else None)

    @property
    def lacks_lexicon(self) -> bool:
        return len(self.manifest.lexicons) < len({entry.is_log for entry in self.manifest.segments})

    def _without(self, dropped: _Dropped) -> Iterator[SegmentEntry]:
        """What is left of the segments."""
        for entry in self.manifest.segments:
            if entry not in dropped or not dropped[entry].any():
                yield entry
            elif not dropped[entry].all():
                yield trim(self.folder, entry, dropped[entry])

    def _take_in_smaller(self, batches: list[SegmentEntry], segments: list[SegmentEntry]) -> None:
        """Move old segments of a like size in with the batches, so that the number of segments stays logarithmic."""
        for entry in sorted(segments, key=lambda entry: entry.tokens):
            size = bulk(batches)
            is_alike = bulk([entry]) <= max(_GROWTH * size, self.segment_tokens // _SMALL)
            if entry.is_log == batches[0].is_log and is_alike and size + bulk([entry]) <= self.segment_tokens:
                segments.remove(entry)
                batches.append(entry)


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Wait a while for other writers."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / "lock", timeout=_LOCK_SECONDS):
            yield
    except Timeout as error:
        raise WorkspaceError(f"Another process is indexing into {folder}. Try again when it has finished.") from error
    except OSError as error:
        raise WorkspaceError(
            f"Cannot write the index in {folder}: {error.strerror or error}. What was stored before is unharmed."
        ) from error


def _summarise(origins: Origins) -> list[SourceSummary]:
    by_source: dict[tuple[str, bool], list[Origin]] = defaultdict(list)
    for origin in origins.values():
        by_source[origin.source, origin.is_log].append(origin)
    return [
        SourceSummary(path, is_log, len(files), sum(f.documents for f in files), sum(f.tokens for f in files))
        for (path, is_log), files in sorted(by_source.items())
    ]
