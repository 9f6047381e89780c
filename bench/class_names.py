"""How often the name that is inferred from seeds is apt: python -m bench.class_names [--fit]

Cross-validated: open classes by corpus, the others by the last word of their name. --fit also rewrites the shipped
weights. classes/apt-names.toml says which names are apt.
"""

from __future__ import annotations

import argparse
import json
import tomllib
from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import NamedTuple
from zlib import crc32

import numpy as np

from bench.sweep_cases import CLASSES, closed_classes, labelled_classes, open_index
from bench.sweep_train import yardstick_classes
from bench.tables import print_table
from harvester.arrays import Floats
from harvester.learning import fit_choices
from harvester.loop.class_name import WEIGHTS_FILE, chances_of, likeliest
from harvester.loop.name_signals import name_signals
from harvester.loop.naming import find_labels
from harvester.loop.parts import choose_parts
from harvester.loop.plugins import NO_PLUGINS
from harvester.loop.rounds import run_rounds
from harvester.model.request import NO_FEEDBACK, ClassSpec, Settings
from harvester.results.related import LEAST_SHOWN_NAME
from harvester.state.labels import Label
from harvester.text.language import RULES_FOLDER
from harvester.training.gold import GoldClass

_APT: dict[str, list[str]] = tomllib.loads((CLASSES / "apt-names.toml").read_text("utf-8"))
_LABELLED = ("ai", "anatomy", "encyclopedia", "encyclopedia-2", "forum", "music", "politics", "science", "genes")
_LEFT_OUT = ("chinese", "german", "queries", "film-queries")  # the apt names are English, and a log gives none
_FOLDS = 5


class Choice(NamedTuple):
    gold: GoldClass
    is_open: bool
    labels: list[Label]
    signals: dict[str, Floats]
    stated: Label | None  # the best label by rules and captions alone

    @property
    def fold(self) -> int:
        group = self.gold.corpus.removesuffix("-2") if self.is_open else self.gold.name.split()[-1]
        return crc32(group.encode()) % _FOLDS

    def is_apt(self, label: Label | None) -> bool:
        text = label.plural.lower() if label else "?"
        return f" {self.gold.name.lower()}".endswith(f" {text}") or text in map(str.lower, _APT.get(self.gold.name, ()))


def choices() -> Iterator[Choice]:
    """For each class, what the last round that infers a name has to choose from."""
    given = yardstick_classes()
    golds = [(gold, group == "open") for group, each in given.items() for gold in each]
    golds += [(gold, False) for gold in closed_classes()[::2]]
    taken = {(gold.corpus, gold.name) for gold, _ in golds}
    golds += [(gold, True) for name in _LABELLED for gold in labelled_classes(name) if (name, gold.name) not in taken]
    for gold, is_open in golds:
        if gold.corpus not in _LEFT_OUT:
            index, spec = open_index(gold.corpus), ClassSpec(seeds=tuple(gold.seed_sets[0]))
            grown = run_rounds(index, spec, NO_FEEDBACK, choose_parts(index.language, Settings(rounds=2), NO_PLUGINS))
            ranked = grown.bootstrap.ranked(grown.confidence)
            namings = find_labels(ranked.state, ranked.supports)
            yield Choice(gold, is_open, *name_signals(ranked.state, namings), namings[0].label if namings else None)


def fit(examples: Sequence[Choice]) -> dict[str, float]:
    examples = [each for each in examples if each.labels]
    matrix = np.concatenate([np.column_stack(list(each.signals.values())) for each in examples])
    scales = np.where(matrix.std(axis=0) > 0, matrix.std(axis=0), 0.1)
    owners = np.arange(len(examples)).repeat([len(each.labels) for each in examples])
    right = np.array([each.is_apt(label) for each in examples for label in each.labels])
    weights = fit_choices(matrix / scales, owners, right, penalty=1.0, may_abstain=True) / scales
    return dict(zip(examples[0].signals, weights.round(3).tolist(), strict=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--fit", action="store_true")
    arguments, examples = parser.parse_args(), list(choices())
    if arguments.fit:
        (RULES_FOLDER / "en" / WEIGHTS_FILE).write_text(json.dumps(fit(examples), indent=2) + "\n", "utf-8")
    held_out = [fit([each for each in examples if each.fold != fold]) for fold in range(_FOLDS)]
    rows = []
    for title, is_open in ("closed and term", False), ("open", True):
        group = [each for each in examples if each.is_open == is_open]
        chosen = [
            (each, *likeliest(each.labels, chances_of(each.signals, held_out[each.fold])))
            for each in group
            if each.labels
        ]
        shown = [each.is_apt(label) for each, label, chance in chosen if chance >= LEAST_SHOWN_NAME]
        by_rules = fmean(each.is_apt(each.stated) for each in group)
        apt = sum(each.is_apt(label) for each, label, _ in chosen) / len(group)
        rows.append((title, len(group), by_rules, apt, len(shown) / len(group), fmean(shown)))
    print_table(("classes", "count", "apt, by rules alone", "apt", "shown", "apt, of those shown"), rows)


if __name__ == "__main__":
    main()
