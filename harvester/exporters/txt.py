"""One name a line. With several classes, each name is followed by a tab and its class."""

from __future__ import annotations

from typing import TextIO

from harvester.exporters.common import Export


def write(export: Export, out: TextIO) -> None:
    for listing in export.classes:
        ending = f"\t{listing.name}\n" if len(export.classes) > 1 else "\n"
        out.writelines(row.name + ending for row in listing.rows)
