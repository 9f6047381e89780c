"""Relations from three seed pairs, on the general corpus: python -m bench.facts_pairs"""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from bench.cases import Gold, open_index, score
from bench.figures import extent, marked, note
from bench.tables import print_table
from harvester.facts.pairs import grow_relation
from harvester.facts.results import Pair
from harvester.index import Index
from harvester.index.search import Matches, titled_documents
from harvester.text.tokens import name_phrase, phrase_keys

DATA = Path(__file__).with_name("facts-data")
_NEAR = 30  # tokens
_TARGET = 0.9  # precision at recall 0.7


def is_attested(index: Index, subjects: list[str], values: list[str]) -> bool:
    corpus = index.documents
    phrases = [[name_phrase(name, index.language) for name in names] for names in (subjects, values)]
    here, there = (np.sort(Matches(corpus, each).sample(10**6).rows) for each in phrases)
    # "In" and "As" are symbols only as they are written.
    there = there[[form[0].isupper() for form in corpus.spellings(there)]] if len(there) else there
    documents = corpus.document_at(there)
    if np.isin(documents, titled_documents(corpus, phrase_keys(phrases[0])).rows).any():
        return True
    if not len(here):
        return False
    sides = (np.clip(np.searchsorted(here, there) - side, 0, len(here) - 1) for side in (0, 1))
    return any(((abs(here[at] - there) <= _NEAR) & (corpus.document_at(here[at]) == documents)).any() for at in sides)


def measure(gold: Gold, seeds: list[str], attested: set[int], pairs: Sequence[Pair]) -> tuple[float, float, float]:
    """Precision and recall at the cut, and the best precision at any recall of 0.7 or more."""
    right = {
        (score.fold(subject), score.fold(value)): number
        for number, (subjects, values) in enumerate(gold["pairs"])
        for subject in subjects
        for value in values
    }
    given = {number for number, (subjects, _) in enumerate(gold["pairs"]) if subjects[0] in seeds}
    neutral, wanted = set(map(score.fold, gold["neutral"])), attested - given
    found: set[int] = set()
    wrong, at_cut, best = 0, (0.0, 0.0), 0.0
    for pair in pairs:
        number = right.get((score.fold(pair.subject), score.fold(pair.value)))
        if number in given or score.fold(pair.subject) in neutral:
            continue
        if number is None:
            wrong += 1
        else:
            found.add(number)
        precision, recall = len(found) / (len(found) + wrong), len(found & wanted) / len(wanted)
        at_cut = (precision, recall) if pair.accepted else at_cut
        best = max(best, precision * (recall >= 0.7))
    return *at_cut, best


def seed_pairs(gold: Gold, seeds: list[str]) -> list[tuple[str, str]]:
    return [(subjects[0], values[0]) for subjects, values in gold["pairs"] if subjects[0] in seeds]


def main() -> None:
    index, rows = open_index("general"), []
    for gold in score.read_jsonl(DATA / "pairs.jsonl"):
        attested = {number for number, pair in enumerate(gold["pairs"]) if is_attested(index, *pair)}
        figures = []
        for seeds in gold["seed_sets"]:
            figures.append(measure(gold, seeds, attested, grow_relation(index, seed_pairs(gold, seeds)).pairs))
            note(gold["id"], seeds, f"{len(attested)} attested", *(f"{each:.2f}" for each in figures[-1]))
        precisions, recalls, best = zip(*figures, strict=True)
        reached = marked(extent(best, ".2f"), met=min(best) >= _TARGET)
        name = gold["id"].replace("-", " and ")
        rows.append((name, reached, str(_TARGET), extent(precisions, ".2f"), extent(recalls, ".2f")))
    print_table(("`relate`", "precision at recall 0.7", "target", "precision at its own cut", "recall there"), rows)


if __name__ == "__main__":
    main()
