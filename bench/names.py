"""How many members of the open classes the lexicon holds: python -m bench.names FOLDER

FOLDER has the detectors of `python -m bench.names_train --folds FOLDER`. Each corpus is read by one that never saw it.
"""

from __future__ import annotations

import argparse
import json
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from bench.cases import SHARED, Gold, score
from bench.data import data_path, parse_with_data, work_folder
from bench.figures import at_least
from harvester.index import Index
from harvester.index.lexicon.detecting import detect_lexicon
from harvester.index.lexicon.rows import best_names
from harvester.index.lexicon.table import Lexicon
from harvester.index.update import update_index
from harvester.text import traits as t

_WORDS_TO_A_ROW = 8
_CHARACTERS_TO_A_WORD = 1.6  # where no spaces part words
_TARGETS = (0.9, 0.75, None, None)


class Recall(NamedTuple):
    of_all_rows: float
    of_best_rows: float
    of_all_spellings: float
    rows_to_a_word: float


def measure(lexicon: Lexicon, classes: Sequence[Gold]) -> list[Recall]:
    rows = list(best_names(lexicon))
    bits = lexicon.corpus.traits(np.arange(lexicon.corpus.size("tokens")))
    words = np.where(bits & t.UNSPACED, 1 / _CHARACTERS_TO_A_WORD, 1)[bits & (t.PUNCTUATION | t.BREAK) == 0].sum()
    names = [score.fold(row.name) for row in rows]
    spellings = {score.fold(spelling) for row in rows for spelling in row.spellings}
    held = set(names), set(names[: int(words / _WORDS_TO_A_ROW)]), spellings
    return [Recall(*(_share(gold, known) for known in held), len(rows) / words) for gold in classes]


def _share(gold: Gold, known: set[str]) -> float:
    return float(np.mean([any(score.fold(spelling) in known for spelling in member) for member in gold["members"]]))


def _open(corpus: str) -> Index:
    folder, source = work_folder() / corpus / "index", [data_path(corpus)]
    update_index(folder, *(([], source) if corpus.endswith("queries") else (source, [])))
    return Index(folder)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?", default=work_folder() / "detectors")
    folder = parse_with_data(parser).folder
    detectors = json.loads((folder / "folds.json").read_text())
    by_corpus: dict[str, list[Gold]] = defaultdict(list)
    for gold in score.read_jsonl(SHARED / "yardstick" / "open-classes.jsonl"):
        by_corpus[gold["corpus"]].append(gold)
    print("| Corpus | Classes | In all rows | In the best rows | In any spelling | Rows a word |")
    print("|---" * 6 + "|")
    every: list[Recall] = []
    for corpus, classes in by_corpus.items():
        every += (recalls := measure(detect_lexicon(_open(corpus).main, folder / detectors[corpus]), classes))
        print(f"| {corpus} | {len(classes)} |", " | ".join(f"{mean:.3f}" for mean in np.mean(recalls, axis=0)), "|")
    print(f"| All | {len(every)} |", " | ".join(map(at_least, np.mean(every, axis=0), _TARGETS)), "|")


if __name__ == "__main__":
    main()
