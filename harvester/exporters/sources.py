"""Names each source relative to what was indexed. The sender's folders mean nothing to a reader, and may be private."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cache
from pathlib import PurePath, PureWindowsPath

from harvester.kb.codec import to_json
from harvester.kb.records import Line, Listing
from harvester.model.report import SourceSummary

SourceNamer = Callable[[str], str]

# Within a JSON string every quotation mark is escaped, so this matches keys alone.
_SOURCE = re.compile(r'(?<=\{"source": )"(?:[^"\\]|\\.)*"')


def source_namer(indexed: Iterable[SourceSummary]) -> SourceNamer:
    """A file is named from the folder that was indexed or, if there are several, from that folder's own name on."""
    paths = {path: source for source in indexed if (path := _as_path(source.path))}
    roots = sorted(paths, key=lambda root: len(root.parts))
    folders = [root for root, source in paths.items() if not source.is_log and (source.files > 1 or not root.suffix)]

    @cache
    def name(source: str) -> str:
        if (path := _as_path(source)) is None:
            return source
        for root in roots:
            if root in path.parents:
                return path.relative_to(root if folders == [root] else root.parent).as_posix()
            if source.startswith(f"{root}#"):  # a record within a file, whose title may hold a slash
                return root.name + source.removeprefix(str(root))
        return path.name

    return name


def with_relative_sources(listing: Listing, name: SourceNamer) -> Listing:
    @cache
    def renamed(stored: str) -> str:
        return to_json(name(json.loads(stored)))

    def relative(row: Line) -> Line:
        quotes = _SOURCE.sub(lambda source: renamed(source[0]), row.evidence_json)
        return row._replace(page=row.page and name(row.page), evidence_json=quotes)

    return replace(listing, rows=list(map(relative, listing.rows)))


def _as_path(source: str) -> PurePath | None:
    """None for a web address or a stream. The workspace may have come from another system."""
    return next((path for path in (PurePath(source), PureWindowsPath(source)) if path.is_absolute()), None)
