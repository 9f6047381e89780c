"""Names each source relative to what was indexed. The sender's folders mean nothing to a reader, and may be private."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cache

from harvester.kb.codec import to_json
from harvester.kb.records import Line, Listing
from harvester.model.report import SourceSummary

SourceNamer = Callable[[str], str]

_ABSOLUTE = re.compile(r"[/\\]|[A-Za-z]:[/\\]")  # on any system, since a workspace can be moved
_BOUNDARY = re.compile(r"[/\\#]")  # before a folder's entry, an archive's member or a file's record
# Within a JSON string every quotation mark is escaped, so this matches keys alone.
_SOURCE = re.compile(r'(\{"source": )("[^"\\]*(?:\\.[^"\\]*)*")')


def source_namer(indexed: Iterable[SourceSummary]) -> SourceNamer:
    """A file is named from the folder that was indexed or, if there are several, from that folder's own name on."""
    roots = {source.path: source for source in indexed if _ABSOLUTE.match(source.path)}
    folders = [root for root, source in roots.items() if _is_folder(source)]

    def name(source: str) -> str:
        if not _ABSOLUTE.match(source):  # a web address, or a stream
            return source
        for boundary in _BOUNDARY.finditer(source):
            if (root := source[: boundary.start()]) in roots:
                return source[boundary.end() :] if folders == [root] else _last_step(root) + source[len(root) :]
        return _last_step(source)

    return name


def with_relative_sources(listing: Listing, name: SourceNamer) -> Listing:
    @cache
    def renamed(stored: str) -> str:
        return to_json(name(json.loads(stored)))

    def relative(row: Line) -> Line:
        quotes = _SOURCE.sub(lambda found: found[1] + renamed(found[2]), row.evidence_json)
        return row._replace(page=row.page and name(row.page), evidence_json=quotes)

    return replace(listing, rows=list(map(relative, listing.rows)))


def _is_folder(source: SourceSummary) -> bool:
    """Told without the disk, since the sources need not be there any more."""
    return not source.is_log and (source.files > 1 or "." not in _last_step(source.path))


def _last_step(path: str) -> str:
    return path.replace("\\", "/").rpartition("/")[2]
