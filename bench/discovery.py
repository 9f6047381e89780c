"""What `discover` finds with no name and no seeds: python -m bench.discovery [OPTION]... [CORPUS]...

A labelled class is found if one of the 40 discovered classes has 12 of its first 20 members in it. With --unseen, each
corpus has the type encoder that bench.sweep_train fitted without it, and with --detectors FOLDER the name detector that
bench.names_train --folds did. --list prints the classes themselves, so that their names can be judged.
"""

from __future__ import annotations

import argparse
import time
from collections.abc import Sequence
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

from bench.cases import SHARED, score
from bench.figures import at_least, marked
from bench.sweep_cases import corpus_fold, open_index
from bench.sweep_train import fold_folder, held_out_lexicon
from bench.tables import print_table
from harvester.discovery.classes import DEFAULT_LIMIT, DiscoveredClass, first_classes
from harvester.discovery.discovering import discover_classes
from harvester.sweep.weights import ENCODER, Encoders

Gold = dict[str, Any]
# The constants of harvester/discovery were chosen on these, and on corpora that the yardstick does not have.
TUNED_ON = ("encyclopedia", "encyclopedia-2", "german", "ingredient-lists", "job-ads", "manual", "general")
_DEPTH, _RIGHT, _TARGET = 20, 12, 0.7


class Match(NamedTuple):
    gold: Gold
    right: int
    rank: int
    found: DiscoveredClass


def best_match(gold: Gold, classes: Sequence[DiscoveredClass]) -> Match:
    """Of the classes that are right often enough the largest, or else the one that is right most often."""
    member_of = {score.fold(spelling): at for at, member in enumerate(gold["members"]) for spelling in member}
    matches = [
        Match(gold, len({member_of.get(score.fold(name)) for name in each.members[:_DEPTH]} - {None}), rank, each)
        for rank, each in enumerate(classes, 1)
    ]
    return max(matches, key=lambda match: (min(match.right, _RIGHT), match.found.size))


def discover(corpus: str, detectors: Path | None, *, unseen: bool) -> tuple[list[DiscoveredClass], float]:
    """The classes, and the CPU time that they took."""
    index, encoder, fold = open_index(corpus), None, corpus_fold(corpus)
    if detectors and fold is not None:
        index = index.with_lexicon(held_out_lexicon(corpus, detectors))
    if unseen and fold is not None:
        encoder = Encoders.load(fold_folder(fold) / ENCODER)
    start = time.process_time()
    return first_classes(discover_classes(index, encoder), DEFAULT_LIMIT), time.process_time() - start


def summary(title: str, matches: Sequence[Match]) -> tuple[object, ...]:
    found = [each for each in matches if each.right >= _RIGHT]
    ratios = [each.found.size / len(each.gold["members"]) for each in found]
    misjudged = f"{median(max(ratio, 1 / ratio) for ratio in ratios):.1f}" if ratios else ""
    return title, len(matches), len(found), at_least(len(found) / len(matches), _TARGET, ".0%"), misjudged


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpora", nargs="*", help="those of open-classes.jsonl, the manual and general unless given")
    parser.add_argument("--unseen", action="store_true")
    parser.add_argument("--detectors", type=Path, metavar="FOLDER")
    parser.add_argument("--list", action="store_true")
    parser.add_argument("--by-class", action="store_true", help="print each labelled class's match, and the times")
    arguments = parser.parse_args()
    golds = score.read_jsonl(SHARED / "yardstick" / "open-classes.jsonl")
    golds += [
        each for each in score.read_jsonl(SHARED / "yardstick" / "term-classes.jsonl") if each["corpus"] == "manual"
    ]
    matches, times = [], []
    for corpus in arguments.corpora or [*dict.fromkeys(gold["corpus"] for gold in golds), "general"]:
        classes, seconds = discover(corpus, arguments.detectors, unseen=arguments.unseen)
        matches += [best_match(gold, classes) for gold in golds if gold["corpus"] == corpus]
        times.append((corpus, len(classes), sum(each.labelled for each in classes), f"{seconds:.1f}"))
        if arguments.list:
            rows = [(each.name, each.size, each.parent or "", "; ".join(each.members[:6])) for each in classes]
            print_table((corpus, "size", "parent", "members"), rows)

    if arguments.by_class:
        print_table(
            ("labelled class", "members", "right of 20", "discovered as", "rank", "size"),
            [
                (gold["id"], len(gold["members"]), marked(right, met=right >= _RIGHT), found.name, rank, found.size)
                for gold, right, rank, found in matches
            ],
        )
        print_table(("corpus", "classes", "with a label", "CPU seconds"), times)
    opened = [each for each in matches if each.gold["kind"] == "open"]
    halves = {
        "tuned on": [each for each in opened if each.gold["corpus"] in TUNED_ON],
        "held out": [each for each in opened if each.gold["corpus"] not in TUNED_ON],
        "all": opened,
    }
    header = ("corpora", "open classes", "found", "share", "size out by")
    print_table(header, [summary(title, half) for title, half in halves.items() if half])


if __name__ == "__main__":
    main()
