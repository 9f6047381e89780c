"""Measures disambiguation on hidden links: python -m bench.coref_senses [--dev]

A tenth of the linking pages are for development and a tenth for testing; neither gives links to learn from. A link
counts if the other pages link its anchor to two targets or more, the anchor holds no digit, and the page has not
linked it before.
"""

from __future__ import annotations

import numpy as np

from bench.cases import open_index
from bench.coref_data import chosen_split
from bench.figures import at_least, note
from bench.tables import print_table
from harvester.arrays import best_by
from harvester.coref.dictionary import NameDictionary
from harvester.coref.sense_features import NOT_LISTED
from harvester.coref.senses import Senses


def main() -> None:
    split, index = chosen_split(__doc__), open_index("general")
    dictionary = NameDictionary(index)
    everything = np.arange(index.documents.size("documents"))
    in_wiki = np.array(["/wikipedia/" in index.documents.source(document) for document in everything])
    links = dictionary.links.where(in_wiki[dictionary.links.documents])
    tenths = (index.documents.get("documents.content", links.documents) >> np.uint64(20)) % np.uint64(10)
    senses = Senses(index, dictionary, links.where(tenths > 1))
    note(f"{len(dictionary.names):,} names of {len(dictionary.pages):,} pages")

    hidden = links.where((tenths == (split == "test")) & (senses.evidence.sense_counts(links.names) > 1))
    hidden = hidden.where(np.unique(hidden.documents * len(dictionary.names) + hidden.names, return_index=True)[1])
    hidden = hidden.where(np.array([not any(map(str.isdigit, dictionary.spellings[name])) for name in hidden.names]))
    names = [dictionary.spellings[name] for name in hidden.names]
    listed = [senses.evidence.senses(name) for name in names]
    known = np.array([page in each for page, each in zip(hidden.pages, listed, strict=True)])
    truth, usual = np.where(known, hidden.pages, NOT_LISTED), np.array([next(iter(each)) for each in listed])
    odds = senses.odds(names, hidden.passages)
    chosen, forced = senses.choose(odds, len(names)), odds.pages[best_by(odds.mentions, odds.chances)]
    everyone, table = np.ones(len(names), bool), []
    for label, answers, rows, target in (
        ("those whose target is in the dictionary", forced, known, 0.25),
        ('all, with the answer "not in the dictionary"', chosen, everyone, None),
        ("all, without that answer", forced, everyone, None),
    ):
        before, after = (usual != truth)[rows].sum(), (answers != truth)[rows].sum()
        saved = at_least(1 - after / before, target, ".0%")
        table.append((label, f"{rows.sum():,}", saved, f"{target:.0%}" if target else ""))
    print_table(("hidden links", "count", "fewer errors than the most frequent sense", "target"), table)


if __name__ == "__main__":
    main()
