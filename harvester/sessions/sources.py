"""The workspace's index, and the ways into it. The engine is imported only when it is needed."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import fields
from hashlib import blake2b
from pathlib import Path
from typing import TYPE_CHECKING

from harvester.index.manifest import read_manifest
from harvester.model.document import Document, Skipped
from harvester.model.errors import NewerFormatError, SourceError, UsageError, WorkspaceError
from harvester.model.report import Damage, IndexReport, SourceSummary
from harvester.model.request import ClassSpec
from harvester.text.folding import fold_word
from harvester.web import Web, WebOptions

if TYPE_CHECKING:
    from harvester.index import Index
    from harvester.kb.stored import StoredClass
    from harvester.mentions.finder import MentionFinder
    from harvester.readers import ReadOptions
    from harvester.workers import Workers

_SKIPS_NAMED = 10
_FROM_THE_WEB = re.compile(r"https?://|searxng:|(?:wikipedia(?::.*)?|brave)$", re.IGNORECASE)

Paths = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]
Progress = Callable[[int, int], None]


def listed(paths: Paths) -> list[str]:
    """A lone path is one path, not its letters."""
    return [os.fspath(path) for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)]


def is_url(source: str) -> bool:
    return source.lower().startswith(("http://", "https://"))


def add_up(total: IndexReport, more: IndexReport) -> None:
    language = more.language or total.language
    for field in fields(total):
        setattr(total, field.name, getattr(total, field.name) + getattr(more, field.name))
    total.language = language


class Sources:
    def __init__(self, workspace_folder: Path) -> None:
        self._folder = workspace_folder / "index"
        self.cache_folder = workspace_folder / "web"
        self._index: Index | None = None
        self._finder: MentionFinder | None = None

    def open(self) -> Index:
        """The index as it is now. It stays open until this or another process changes it."""
        from harvester.index import Index

        index = self._index
        if index is None or index.version != read_manifest(self._folder).version:
            index = self._index = Index(self._folder)
            self._finder = None  # which would keep the old files open
        return index

    def mentions(self) -> MentionFinder:
        """For the index as it is now."""
        from harvester.mentions.finder import MentionFinder

        index, finder = self.require(), self._finder
        if finder is None or finder.index is not index:
            finder = self._finder = MentionFinder(index)
        return finder

    def new_ids(self, stored: StoredClass) -> list[str]:
        """Of the members that the latest run of indexing brought."""
        return [member.id for member in self.mentions().new_rows(stored, None)]

    def summaries(self) -> list[SourceSummary]:
        return read_manifest(self._folder).sources

    def language(self) -> str:
        """The index's code, or nothing while it is neither given nor detected."""
        return read_manifest(self._folder).language

    def check_version(self) -> None:
        """Refuse an index that a newer release wrote. Any other fault is left to those who need the index."""
        try:
            read_manifest(self._folder)
        except NewerFormatError:
            raise
        except (WorkspaceError, OSError):
            return

    def check(self, *, repair: bool) -> list[Damage]:
        from harvester.index.check import check_index

        return check_index(self._folder, repair=repair)

    def require(self) -> Index:
        if (index := self.open()).is_empty:
            raise WorkspaceError(
                f"The workspace {self._folder.parent} holds no documents or queries. "
                "Add some with `harvester index SOURCE`, or name another workspace with -w."
            )
        return index

    def add_files(
        self,
        sources: Sequence[str],
        logs: Sequence[str] = (),
        options: ReadOptions | None = None,
        language: str | None = None,
        workers: Workers | None = None,
        on_progress: Progress | None = None,
    ) -> IndexReport:
        from harvester.index.update import update_index
        from harvester.readers import ReadOptions
        from harvester.workers import Workers

        if not sources and not logs:
            raise UsageError("Nothing to index. Give files or folders, or a query log (--queries).")
        if url := next(filter(is_url, (*sources, *logs)), None):
            raise UsageError(f"{url} is a web address, and indexing reads only files. Use `harvester crawl {url}`.")
        report = update_index(
            self._folder,
            [Path(source).expanduser() for source in sources],
            [Path(log).expanduser() for log in logs],
            options=options or ReadOptions(),
            language=language,
            workers=workers or Workers(),
            on_progress=on_progress,
        )
        if not report.files_forgotten and (not report.files_unchanged or self.open().is_empty):
            _require_content(report, ", ".join((*sources, *logs)))
        return report

    def add_unnamed(self, name: str, documents: Iterable[Document | Skipped], language: str | None) -> IndexReport:
        """Add documents known only by their place in a stream. A later stream adds to them."""
        return self._add_some(name, _named_by_content(documents), language)

    def forget(self, sources: Sequence[str]) -> IndexReport:
        from harvester.index.update import forget_sources

        self.require()
        report = forget_sources(self._folder, sources)
        if any(map(_FROM_THE_WEB.match, sources)):
            from harvester.web.cache import purge_cache

            purge_cache(self.cache_folder, self.open().holds_sources)
        return report

    def crawl(
        self, urls: Sequence[str], specs: Sequence[ClassSpec], options: WebOptions | None, language: str | None
    ) -> IndexReport:
        if not urls:
            raise UsageError("Nothing to crawl. Give the address of a page.")
        web = Web(self.cache_folder, options or WebOptions())
        # Fetched first, so that the index is not locked while hosts are waited for.
        report = self._add_some(" ".join(urls), list(web.crawl(urls, _relevance(specs))), language)
        if web.cache_hits:
            report.notes.append(f"{web.cache_hits:,} answers came from the cache. To see changes, use --refresh.")
        return report

    def add(self, source: str, documents: Iterable[Document | Skipped], language: str | None) -> IndexReport:
        from harvester.index.update import add_documents

        return add_documents(self._folder, source, documents, language=language)

    def _add_some(self, source: str, documents: Iterable[Document | Skipped], language: str | None) -> IndexReport:
        report = self.add(source, documents, language)
        if not any(known.path == source and known.documents for known in self.summaries()):
            _require_content(report, source)
        return report


def _require_content(report: IndexReport, what: str) -> None:
    if not report.documents and not report.queries:
        reasons = "".join(f"\n  {skipped.source}: {skipped.reason}" for skipped in report.skipped[:_SKIPS_NAMED])
        more = f"\n  and {len(report.skipped) - _SKIPS_NAMED} more" if len(report.skipped) > _SKIPS_NAMED else ""
        raise SourceError(f"Found nothing to read in {what}. Give a source that holds text.{reasons}{more}")


def _named_by_content(documents: Iterable[Document | Skipped]) -> Iterator[Document | Skipped]:
    for document in documents:
        if isinstance(document, Document):
            text = "\n".join(passage.text for passage in document.passages)
            document.source += f"@{blake2b(text.encode(errors='replace'), digest_size=4).hexdigest()}"
        yield document


def _relevance(specs: Sequence[ClassSpec]) -> Callable[[str], float] | None:
    """Counts the words that a link shares with the classes. Their first letters stand in for stems."""

    def stems(text: str) -> set[str]:
        return {word[:5].removesuffix("s") for word in re.findall(r"[^\W_]{2,}", fold_word(text))}

    wanted = stems(" ".join(name for spec in specs for name in (spec.name or "", *spec.labels, *spec.seeds)))
    return (lambda text: float(len(wanted & stems(text)))) if wanted else None
