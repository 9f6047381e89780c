"""Synonyms for Solr, Elasticsearch and OpenSearch: each line holds the spellings of one member."""

from __future__ import annotations

import re
from typing import TextIO

from harvester.exporters.common import Export

_SPECIAL = re.compile(r"[\\,]|=(?=>)|^#")
_WORD = re.compile(r"[^\W_]")


def write(export: Export, out: TextIO) -> None:
    wordless: list[str] = []
    for listing in export.classes:
        out.write(f"# {listing.name}\n")
        for _, spellings in export.telling_spellings(listing):
            terms = []
            for spelling in spellings:
                if _WORD.search(spelling):
                    terms.append(_SPECIAL.sub(lambda special: f"\\{special[0]}", spelling))
                else:
                    wordless.append(spelling)
            if terms:
                out.write(", ".join(terms) + "\n")
    export.note_left_out(wordless, "a search engine refuses a synonym with no letter or digit")
