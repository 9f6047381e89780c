"""Retrains the sweep: python -m bench.sweep_train --detectors FOLDER [--yardstick] [--classes FILE]... [--data FOLDER]

The weights of each fold go to the work folder, for `bench.sweep`, and those fitted to all folds are shipped.
"""

from __future__ import annotations

import argparse
from collections.abc import Mapping
from pathlib import Path

import msgspec

from bench.data import parse_with_data, work_folder
from bench.sweep_cases import LABELS, Case, corpus_fold, open_index, training_cases
from bench.sweep_encoder import train_encoders
from bench.sweep_manuals import MANUALS
from bench.sweep_networks import ALL, roughly_sized, train_networks
from bench.sweep_pairs import dictionary_pairs, joined, labelled_pairs, stated_pairs
from bench.sweep_trials import Trials
from harvester.index.lexicon.detecting import detect_lexicon
from harvester.index.lexicon.table import Lexicon
from harvester.learning import save_networks
from harvester.loop.parts import choose_parts
from harvester.loop.plugins import NO_PLUGINS
from harvester.loop.rounds import run_rounds
from harvester.model.request import NO_FEEDBACK, Settings
from harvester.sweep.core import Core
from harvester.sweep.weights import ENCODER, NETWORKS, SHIPPED, Encoders
from harvester.training.gold import GoldClass, read_records

YARDSTICK = {
    "closed": "classes.jsonl",
    "log": "query-classes.jsonl",
    "open": "open-classes.jsonl",
    "term": "term-classes.jsonl",
}
_CLOSED_DATA = ("film-queries", "chinese")  # not open, so they train no model of what words mean
_CORPUS_BALANCE = 0.3  # a small corpus counts for more than its size, since it speaks of other things


def fold_folder(fold: int) -> Path:
    folder = SHIPPED if fold == ALL else work_folder() / f"sweep-fold-{fold}"
    folder.mkdir(exist_ok=True)
    return folder


def held_out_lexicon(corpus: str, detectors: Path) -> Lexicon:
    index, fold = open_index(corpus), corpus_fold(corpus)
    return (
        index.lexicon
        if fold is None or corpus in MANUALS
        else detect_lexicon(index.main, detectors / f"fold-{fold}.npz")
    )


def train_fold_encoders(lexicons: Mapping[str, Lexicon]) -> None:
    labelled = {name: labelled_pairs(name, lexicons[name]) for name in LABELS if name not in _CLOSED_DATA}
    indexes = {name: open_index(name) for name in ("general", "manual", *labelled)}
    stated, defined = {}, {}
    for name, index in indexes.items():
        stated[name] = stated_pairs(index, lexicon := lexicons.get(name, index.lexicon))
        if index.language.code == "en":
            defined[name] = dictionary_pairs(index, lexicon)
    for fold in range(ALL + 1):
        sorts = (
            joined([pairs for name, pairs in each.items() if corpus_fold(name) != fold], balance)
            for each, balance in ((stated, _CORPUS_BALANCE), (defined, _CORPUS_BALANCE), (labelled, 0))
        )
        train_encoders(*sorts).save(fold_folder(fold) / ENCODER)


def bootstrap(case: Case, settings: Settings) -> Core:
    index = open_index(case.gold.corpus)
    grown = run_rounds(index, case.spec, NO_FEEDBACK, choose_parts(index.language, settings, NO_PLUGINS))
    return Core.of(grown.bootstrap.ranked(grown.confidence))


def yardstick_classes() -> dict[str, list[GoldClass]]:
    from bench import cases

    golds = {group: cases.score.read_jsonl(cases.SHARED / "yardstick" / name) for group, name in YARDSTICK.items()}
    return {
        group: [msgspec.convert(gold | {"family": cases.family_of(gold)}, GoldClass) for gold in each]
        for group, each in golds.items()
    }


def held_out_ranker(gold: GoldClass) -> Settings:
    """The shipped ranker is too sure of the closed classes on which it was trained. Those of `bench.train` are not."""
    from bench import cases, train

    known = next((each for each in (*cases.yardstick(), *cases.training_classes()) if each["name"] == gold.name), None)
    return train.held_out(cases.fold_of(known)) if known else Settings()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--detectors", type=Path, required=True, help="as `bench.names_train --folds` wrote them")
    parser.add_argument("--classes", type=Path, action="append", default=[], help="more gold classes, as JSON Lines")
    parser.add_argument(
        "--yardstick", action="store_true", help="add its classes, and use the rankers of `bench.train`"
    )
    arguments = parse_with_data(parser)
    given = {path.stem: list(read_records(path)) for path in arguments.classes}
    cases = list(training_cases(given | yardstick_classes() if arguments.yardstick else given))
    corpora = dict.fromkeys([*LABELS, *(case.gold.corpus for case in cases)])
    lexicons = {corpus: held_out_lexicon(corpus, arguments.detectors) for corpus in corpora}
    train_fold_encoders(lexicons)
    cores = [
        (case, bootstrap(case, held_out_ranker(case.gold) if arguments.yardstick else Settings())) for case in cases
    ]
    trials = Trials(lexicons, [Encoders.load(fold_folder(fold) / ENCODER) for fold in range(ALL)])
    first = list(trials.first(cores))
    for fold, networks in enumerate(train_networks([*first, *trials.widened(roughly_sized(first))])):
        save_networks(networks, fold_folder(fold) / NETWORKS)


if __name__ == "__main__":
    main()
