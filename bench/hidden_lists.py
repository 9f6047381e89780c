"""Training classes that cost nothing: the corpus's own lists and columns, with their pages out of the index."""

from __future__ import annotations

import json
import random
import shutil

import numpy as np

from bench.cases import WORK, Gold, open_index
from harvester.arrays import spread, sum_by
from harvester.index.search import term_counts
from harvester.index.writer import writing
from harvester.model.document import Layout
from harvester.text import traits
from harvester.text.readings import EXACT

CORPUS = "general-hidden"
_CLASSES = 90


def hidden_classes() -> list[Gold]:
    path = WORK / CORPUS / "classes.json"
    if not (WORK / CORPUS / "index").exists():
        classes, pages = _choose()
        shutil.copytree(WORK / "general" / "index", WORK / CORPUS / "index")
        with writing(WORK / CORPUS / "index") as writer:
            writer.commit([], lambda tables: np.isin(tables["documents.name"], np.array(pages, np.uint64)))
        path.write_text(json.dumps([kept for gold in classes if (kept := _still_attested(gold))]), "utf-8")
    return list(json.loads(path.read_text("utf-8")))


def _still_attested(gold: Gold) -> Gold | None:
    held = [member for member in gold["members"] if open_index(CORPUS).hits(member[0])]
    if len(held) < 10:
        return None
    return gold | {"members": held, "seed_sets": [[member[0] for member in random.Random(0).sample(held, 3)]]}


def _choose() -> tuple[list[Gold], list[int]]:
    """Lists under a short plural heading, whose names are clean and well known elsewhere."""
    index = open_index("general")
    corpus = index.documents
    groups = np.arange(corpus.size("groups"))
    contents, sizes = corpus.get("groups.content", groups), corpus.get("groups.size", groups)
    starts, ends = corpus.bounds(corpus.get("groups.label", groups))
    wanted = np.isin(corpus.get("groups.layout", groups), (Layout.LIST, Layout.COLUMN)) & (sizes >= 12) & (sizes <= 120)
    wanted &= (ends - starts <= 4) & (corpus.traits(ends - 1) & traits.PLURAL > 0)
    groups = groups[wanted][np.unique(contents[wanted], return_index=True)[1]]
    items, owners = spread(corpus.get("groups.first", groups), corpus.get("groups.items", groups))
    exact = corpus.get("items.fit", items) == EXACT
    begins = corpus.get("items.start", items)
    keys = corpus.span_keys(begins, begins + corpus.get("items.length", items))
    known = exact & (term_counts(corpus, keys).coordinated > 0)
    draw, classes, pages, taken = random.Random(0), [], [], set()
    usable = np.flatnonzero(sum_by(owners, known, len(groups)) >= 0.6 * sizes[groups]).tolist()
    for number in draw.sample(usable, len(usable)):
        group = groups[number : number + 1]
        label = corpus.texts(starts[group], ends[group])[0]
        members, others = (
            sorted(set(corpus.texts(at := corpus.get("items.start", rows), at + corpus.get("items.length", rows))))
            for rows in (items[(owners == number) & known], items[(owners == number) & ~known])
        )
        vague = index.language.singular(label.split()[-1].lower()) in index.language.vague_labels
        if vague or len(members) < 10 or len(taken.intersection(members)) > 2 or len(classes) == _CLASSES:
            continue
        taken.update(members)
        copies = corpus.get("groups.passage", np.flatnonzero(contents == contents[group]))
        pages += corpus.get("documents.name", corpus.get("passages.document", copies)).tolist()
        classes.append(
            {
                "id": f"hidden-{len(classes)}",
                "name": label,
                "corpus": CORPUS,
                "members": [[name] for name in members],
                "neutral": others,
            }
        )
    return classes, pages
