"""Measures disambiguation on hidden links: python -m bench.coref_senses [dev | test]

A tenth of the linking pages are for development and a tenth for testing; neither gives links to learn from. A link
counts if the other pages link its anchor to two targets or more, the anchor holds no digit, and the page has not
linked it before.
"""

from __future__ import annotations

import sys
import time

import numpy as np

from bench.cases import open_index
from harvester.arrays import best_by
from harvester.coref.dictionary import NameDictionary
from harvester.coref.sense_features import NOT_LISTED
from harvester.coref.senses import Senses


def main() -> None:
    split, index = sys.argv[1] if sys.argv[1:] else "test", open_index("general")
    start = time.process_time()
    dictionary = NameDictionary(index)
    everything = np.arange(index.documents.size("documents"))
    in_wiki = np.array(["/wikipedia/" in index.documents.source(document) for document in everything])
    links = dictionary.links.where(in_wiki[dictionary.links.documents])
    tenths = (index.documents.get("documents.content", links.documents) >> np.uint64(20)) % np.uint64(10)
    senses = Senses(index, dictionary, links.where(tenths > 1))
    print(f"{len(dictionary.names):,} names of {len(dictionary.pages):,} pages; {time.process_time() - start:.1f} s")

    hidden = links.where((tenths == (split == "test")) & (senses.evidence.sense_counts(links.names) > 1))
    hidden = hidden.where(np.unique(hidden.documents * len(dictionary.names) + hidden.names, return_index=True)[1])
    hidden = hidden.where(np.array([not any(map(str.isdigit, dictionary.spellings[name])) for name in hidden.names]))
    names = [dictionary.spellings[name] for name in hidden.names]
    listed = [senses.evidence.senses(name) for name in names]
    known = np.array([page in each for page, each in zip(hidden.pages, listed, strict=True)])
    truth, usual = np.where(known, hidden.pages, NOT_LISTED), np.array([next(iter(each)) for each in listed])
    odds = senses.odds(names, hidden.passages)
    chosen, forced = senses.choose(odds, len(names)), odds.pages[best_by(odds.mentions, odds.chances)]
    everyone = np.ones(len(names), bool)
    for label, answers, rows in (
        ("target in the dictionary, a page must be chosen", forced, known),
        ("all links, a page must be chosen", forced, everyone),
        ("all links, and the ranker may answer 'not in the dictionary'", chosen, everyone),
    ):
        before, after = (usual != truth)[rows].sum(), (answers != truth)[rows].sum()
        print(f"{label}: {rows.sum():,} links; errors {before:,} by frequency, {after:,} ranked")


if __name__ == "__main__":
    main()
