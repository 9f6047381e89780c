"""One JSON object a line, with all that is known of the row. Nothing is altered or left out."""

from __future__ import annotations

from typing import TextIO

from harvester.exporters.common import Export
from harvester.kb.codec import to_json


def write(export: Export, out: TextIO) -> None:
    for listing in export.classes:
        for row in listing.rows:
            facts = to_json(
                {
                    "name": row.name,
                    "aliases": row.aliases,
                    "confidence": row.confidence,
                    "accepted": row.accepted,
                    "mark": row.mark,
                    "seed": row.seed,
                    "hits": row.hits,
                    "volume": row.volume,
                    "class": listing.name,
                    "id": row.id,
                    "scores": row.scores,
                }
            )
            out.write(f'{facts[:-1]}, "evidence": {listing.evidence_json[row.id]}}}\n')
