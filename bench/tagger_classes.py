"""Span F1 of `tag --class` on documents that were not harvested: python -m bench.tagger_classes [CORPUS...] [--gold]

Every other document of a corpus is indexed, and each open class is harvested there by its name and seeds. The rest are
tagged. With --gold the list is instead a random half of the indexed members, with one wrong name to every three.
"""

from __future__ import annotations

import argparse
import json
import random
import time
from collections import Counter
from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from bench.cases import SHARED, score
from bench.data import labelled_set, work_folder
from bench.figures import note
from bench.tables import print_table
from harvester import Candidate, ClassSpec, Harvest, Workspace
from harvester.index import Index
from harvester.model.harvest import Stop
from harvester.refining import class_tagger
from harvester.taggers.tagger import Tagger

# The tagger's numbers were tuned on these corpora alone.
DEVELOPMENT = ("encyclopedia-2", "drug-abstracts", "music", "forum", "german")
_LEAST_LISTED = 0.8  # of the spans with a label, if that label marks the class
_WRONG_SHARE, _GOLD_CONFIDENCE = 1 / 3, 0.75
Row = dict[str, Any]


class Figures(NamedTuple):
    precision: float
    recall: float
    f1: float


@cache
def halves(corpus: str) -> tuple[list[Row], list[Row]]:
    documents = score.read_jsonl(labelled_set("open") / f"{corpus}.jsonl")
    return documents[::2], documents[1::2]


@cache
def workspace_of(corpus: str) -> Workspace:
    workspace = Workspace(work_folder() / "halves" / corpus)
    if not (workspace.folder / "index").exists():
        workspace.folder.mkdir(parents=True, exist_ok=True)
        texts = [row["text"] for row in halves(corpus)[0]]
        if corpus.endswith("queries"):
            (log := workspace.folder.with_suffix(".tsv")).write_text("\n".join(["query", *texts]), "utf-8")
            workspace.index(queries=log)
        else:
            lines = (json.dumps({"text": text}) for text in texts)
            (records := workspace.folder.with_suffix(".jsonl")).write_text("\n".join(lines), "utf-8")
            workspace.index(records)
    return workspace


def marked(documents: list[Row]) -> Iterator[tuple[int, int, int, str, str]]:
    for number, row in enumerate(documents):
        yield from ((number, start, end, label, row["text"][start:end]) for start, end, label in row["spans"])


def labels_of(gold: Row) -> set[str]:
    """A class's file lists its names, and not the labels that mark them."""
    known = {score.fold(name) for name in (*(name for member in gold["members"] for name in member), *gold["neutral"])}
    spans = [(label, score.fold(text) in known) for *_, label, text in marked(halves(gold["corpus"])[0])]
    totals, listed = Counter(label for label, _ in spans), Counter(label for label, is_known in spans if is_known)
    return {label for label in totals if listed[label] >= _LEAST_LISTED * totals[label]}


def noisy_half(gold: Row) -> Harvest:
    labels, draw, spans = labels_of(gold), random.Random(gold["id"]), list(marked(halves(gold["corpus"])[0]))
    right = sorted({text for *_, label, text in spans if label in labels})
    wrong = sorted({text for *_, text in spans} - set(right))
    names = draw.sample(right, len(right) // 2)
    names += draw.sample(wrong, min(len(wrong) // 4, int(_WRONG_SHARE * len(names))))
    rows = [Candidate(name, _GOLD_CONFIDENCE, True) for name in names]
    return Harvest(gold["name"], ClassSpec(gold["name"]), rows, Stop.NOTHING_NEW)


def span_figures(tagger: Tagger, gold: Row) -> Figures:
    """Edges must be exact. A span with one of the class's doubtful names counts neither way."""
    documents, labels, neutral = halves(gold["corpus"])[1], labels_of(gold), set(map(score.fold, gold["neutral"]))
    spans = marked(documents)
    wanted = {(n, a, b) for n, a, b, label, text in spans if label in labels and score.fold(text) not in neutral}
    tagged = enumerate(tagger.tag(row["text"] for row in documents))
    found = {(n, m.start, m.end) for n, mentions in tagged for m in mentions if score.fold(m.text) not in neutral}
    right = len(wanted & found)
    return Figures(right / max(len(found), 1), right / len(wanted), 2 * right / (len(found) + len(wanted)))


def measure(gold: Row, from_gold: bool) -> list[float]:
    workspace = workspace_of(gold["corpus"])
    harvest = noisy_half(gold) if from_gold else workspace.harvest(gold["name"], gold["seed_sets"][0], save=False)
    began = time.process_time()
    tagger = class_tagger(Index(workspace.folder / "index"), harvest)
    seconds = time.process_time() - began
    figures = [span_figures(tagger.list_alone(), gold).f1, *span_figures(tagger, gold)]
    note(gold["id"], len(harvest.accepted), *(f"{figure:.3f}" for figure in figures), f"{seconds:.1f} s")
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="*", help="all unless given")
    parser.add_argument("--gold", action="store_true")
    arguments = parser.parse_args()
    groups: dict[str, list[list[float]]] = {"development": [], "held out": []}
    for gold in score.read_jsonl(SHARED / "yardstick" / "open-classes.jsonl"):
        if not arguments.corpora or gold["corpus"] in arguments.corpora:
            groups["development" if gold["corpus"] in DEVELOPMENT else "held out"].append(measure(gold, arguments.gold))
    rows = [(name, len(each), *np.mean(each, axis=0).tolist()) for name, each in groups.items() if each]
    print_table(("corpora", "classes", "span F1 of the list alone", "`tag --class`: precision", "recall", "F1"), rows)


if __name__ == "__main__":
    main()
