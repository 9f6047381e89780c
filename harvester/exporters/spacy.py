"""Patterns for spaCy's EntityRuler. They are strings, so the pipeline that loads them does the tokenising."""

from __future__ import annotations

from typing import TextIO

from harvester.exporters.common import Export, quoted


def write(export: Export, out: TextIO) -> None:
    for label, listing in export.labelled():
        out.writelines(
            f'{{"label": "{label}", "pattern": {quoted(spelling)}, "id": "{row.id}"}}\n'
            for row, spellings in export.telling_spellings(listing)
            for spelling in spellings
        )
