"""One JSON object a line, with all that is known of the row. Nothing is altered or left out."""

from __future__ import annotations

from typing import TextIO

from harvester.exporters.common import Export, quoted

_BOOLEANS = ("false", "true")


def write(export: Export, out: TextIO) -> None:
    # Put together as text, since most of each line is stored as JSON already.
    for listing in export.classes:
        class_name = quoted(listing.name)
        out.writelines(
            f'{{"name": {quoted(row.name)}, "aliases": [{", ".join(map(quoted, row.aliases))}], '
            f'"confidence": {row.confidence}, "accepted": {_BOOLEANS[row.accepted]}, '
            f'"mark": {quoted(row.mark) if row.mark else "null"}, "seed": {_BOOLEANS[row.seed]}, '
            f'"hits": {row.hits}, "volume": {row.volume}, "class": {class_name}, "id": "{row.id}", '
            f'"page": {quoted(row.page) if row.page else "null"}, '
            f'"scores": {row.scores_json}, "evidence": {row.evidence_json}}}\n'
            for row in listing.rows
        )
