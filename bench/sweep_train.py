"""Retrains the sweep: python -m bench.sweep_train --detectors FOLDER [--yardstick] [--classes FILE]... [--data FOLDER]

Each step's networks are fitted to what the step before left, as networks that never saw those classes judged it. The
weights of each fold go to the work folder, for `bench.sweep`, and those fitted to all folds are shipped.
"""

from __future__ import annotations

import argparse
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np
from scipy.sparse import csr_array

from bench.data import parse_with_data, work_folder
from bench.names_train import FOLDS
from bench.spilling import Spill
from bench.sweep_cases import LABELS, PLANTED, Case, corpus_fold, open_index, training_cases
from bench.sweep_encoder import train_encoders
from bench.sweep_manuals import MANUALS
from bench.sweep_pairs import dictionary_pairs, joined, labelled_pairs, stated_pairs
from harvester.arrays import mask_of, top
from harvester.index.lexicon.detecting import detect_lexicon
from harvester.index.lexicon.table import Lexicon
from harvester.learning import Network, Recipe, save_networks, train_network
from harvester.loop.parts import choose_parts
from harvester.loop.plugins import NO_PLUGINS
from harvester.loop.rounds import run_rounds
from harvester.model.request import NO_FEEDBACK, Settings
from harvester.sweep.candidates import Candidates
from harvester.sweep.class_model import Signals
from harvester.sweep.core import Core
from harvester.sweep.edges import Edges
from harvester.sweep.extent import Ranking
from harvester.sweep.growth import LATER_STEPS, SIZING_STEPS, Growth, Step
from harvester.sweep.profiles import Profiles
from harvester.sweep.shortlist import first_candidates, is_small, likeliest_names
from harvester.sweep.views import DenseView, SparseView
from harvester.sweep.weights import ENCODER, NETWORKS, SHIPPED, Encoders
from harvester.text.folding import fold_name
from harvester.training.gold import UNJUDGED, WRONG, GoldClass, read_records

YARDSTICK = {
    "closed": "classes.jsonl",
    "log": "query-classes.jsonl",
    "open": "open-classes.jsonl",
    "term": "term-classes.jsonl",
}
ALL = len(FOLDS)  # the fold that leaves nothing out
ORDER = Recipe(hidden=(48,), members=2, most_steps=1500, rate=5e-3, dropout=0.05, decay=1.5, offset_rate=0.15)
EXTENT = Recipe(
    hidden=(48, 24), members=8, epochs=40, most_steps=1200, batch=256, rate=5e-3, dropout=0.05, decay=2, group_noise=0.5
)
ODDS = Recipe(hidden=(24,), members=2, most_steps=2000, rate=5e-3, dropout=0.0, decay=0.3)
_CLOSED_DATA = ("film-queries", "chinese")  # not open, so they train no model of what words mean
_CORPUS_BALANCE = 0.3  # a small corpus counts for more than its size, since it speaks of other things
_MEMBERS, _NEAR, _FAR = 200, 300, 200  # rows kept from one harvest
_SIZE_FLOOR, _SIZE_EXPONENT = 20, 0.85  # scores are means over classes, so a large class must not outweigh a small one
_DEPTH = 1000
_MOST_BYTES = 2**36
_WIDENED_CORE, _WIDENED_SIZE, _WIDE = 85, 500, ", wide"
# Beta squared, of the F score by which a cut is judged. A large class is otherwise cut too short.
_CLASS_SIZES, _RECALL_WEIGHTS = (100, 400), (0.6, 1.5)
_ROUND_A_CUT = 1.3  # times its depth, and as many times less
_BEST_LABELLED, _GIVEN_WEIGHT = ("closed", "open", "term", PLANTED), 2.0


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


@dataclass
class Trial:
    """One harvest on its way through the steps."""

    case: Case
    growth: Growth
    judged: frozenset[int] | None = None  # the keys of the names whose truth is known, if not all
    accepted: int = 0
    _members: tuple[Profiles | None, np.ndarray] = field(default=(None, np.empty(0)))

    @property
    def weight(self) -> float:
        return _GIVEN_WEIGHT if self.case.group in _BEST_LABELLED or self.case.group.endswith(_WIDE) else 1.0

    def members(self) -> np.ndarray:
        """For each candidate: the number of the member that it is, or WRONG, or UNJUDGED."""
        model = self.growth.model
        if self._members[0] is not model.profiles:
            members = self.case.gold.judge_folded(_folded_texts(model.profiles))
            if self.judged is not None:
                members[[key not in self.judged for key in model.profiles.names.keys.tolist()]] = UNJUDGED
            given = members[model.accepted]
            members[np.isin(members, given[given >= 0])] = members[model.accepted] = UNJUDGED
            self._members = model.profiles, members.astype(np.int16)
        return self._members[1]

    def labels(self, rows: np.ndarray, *, once: bool = False) -> np.ndarray:
        """1 for a member, 0 for a wrong name and -1 for any other. If `once`, so is a member's second spelling."""
        members = self.members()[rows]
        labels = np.select([members >= 0, members == WRONG], [1, 0], -1)
        if once:
            labels[(members >= 0) & ~mask_of(np.unique(members, return_index=True)[1], len(rows))] = -1
        return labels

    def scores(self) -> tuple[float, ...]:
        """Average precision, F1, precision and accepted rows, before aliases are merged."""
        judgement, size = self.growth.judgement, max(len(self.case.gold.members) - len(self.case.spec.seeds), 1)
        order = np.argsort(-judgement.log_odds, kind="stable")
        labels = self.labels(judgement.rows[order], once=True)
        accepted = labels[: self.accepted]
        ranked, accepted = labels[labels >= 0][: max(_DEPTH, 3 * size)], accepted[accepted >= 0]
        precision_sum = (np.cumsum(ranked) / np.arange(1, len(ranked) + 1)) @ ranked
        right = int(accepted.sum())
        return precision_sum / size, 2 * right / (len(accepted) + size), right / max(len(accepted), 1), len(accepted)


@lru_cache(maxsize=1)
def _folded_texts(profiles: Profiles) -> list[str]:
    names = profiles.names
    return list(map(fold_name, profiles.corpus.texts(names.starts[names.firsts], names.ends[names.firsts])))


class Trials:
    """Starts them. The profiles of all together would not fit in memory."""

    def __init__(self, lexicons: Mapping[str, Lexicon]) -> None:
        self._lexicons, self._spill = lexicons, Spill(_MOST_BYTES)
        self._encoders = [Encoders.load(fold_folder(fold) / ENCODER) for fold in range(ALL)]

    def first(self, cores: Sequence[tuple[Case, Core]]) -> Iterator[Trial]:
        by_corpus: dict[str, list[tuple[Case, Core]]] = defaultdict(list)
        for case, core in cores:
            by_corpus[case.gold.corpus].append((case, core))
        for corpus, each in by_corpus.items():
            lexicon, shared = self._lexicons[corpus], None
            if is_small(lexicon):
                shared = self._described(each[0][0], likeliest_names(lexicon, *(core for _, core in each)))
            for case, core in each:
                judged = frozenset(self._lexicons[case.labelled_in].keys.tolist()) if case.labelled_in else None
                yield Trial(
                    case, Growth(core, shared or self._described(case, first_candidates(lexicon, core))), judged
                )

    def widened(self, trials: Sequence[Trial]) -> Iterator[Trial]:
        """Those that a harvest would start again on a longer shortlist, as a rough first step judges them."""
        sized = [
            replace(trial, growth=Growth(trial.growth.model.core, trial.growth.model.profiles)) for trial in trials
        ]
        train_step(SIZING_STEPS[0], sized, folds=ALL)
        for trial in sized:
            core, size = trial.growth.model.core, trial.growth.plausible_size
            # A long shortlist must not itself say that the class is large, so the larger closed classes get one too.
            size = max(size, _WIDENED_SIZE * (core.confidence.sum() >= _WIDENED_CORE))
            if names := trial.growth.wider_candidates(self._lexicons[trial.case.gold.corpus], size):
                growth = Growth(core, self._described(trial.case, names), is_wide=True)
                yield Trial(trial.case._replace(group=trial.case.group + _WIDE), growth, trial.judged)

    def _described(self, case: Case, names: Candidates) -> Profiles:
        profiles = Profiles(self._lexicons[case.gold.corpus].corpus, names, self._encoders[case.fold])
        self._spill.move(profiles, (Candidates, DenseView, SparseView, Edges, csr_array))
        return profiles


class Table(NamedTuple):
    """Some rows of each trial's signals."""

    names: list[str]
    matrix: np.ndarray
    labels: np.ndarray
    weights: np.ndarray
    trials: np.ndarray


def tabulate(
    trials: Sequence[Trial], rows: Sequence[np.ndarray], signals: Callable[[int], Mapping], sizes: Sequence[float]
) -> Table:
    """Members, the wrong names that ranked high and the others are each sampled, and weighted to stand for the rest."""
    parts, draw, names = [], np.random.default_rng(0), list(signals(0))
    for number, (trial, judged) in enumerate(zip(trials, rows, strict=True)):
        labels, size, columns = trial.labels(judged), len(trial.case.gold.members), signals(number)
        believed = trial.growth.judgement.probabilities(len(trial.members()))[judged]
        near = np.isin(np.arange(len(labels)), top(believed, max(100, 2 * size)))
        for stratum, count in ((labels == 1, _MEMBERS), ((labels == 0) & near, _NEAR), ((labels == 0) & ~near, _FAR)):
            if len(drawn := draw.permutation(np.flatnonzero(stratum))[:count]):
                weight = stratum.sum() / len(drawn) * trial.weight / sizes[number]
                matrix = np.array([columns[name][drawn] for name in names], np.float16).T
                parts.append((matrix, labels[drawn], np.full(len(drawn), weight), np.full(len(drawn), number)))
    return Table(names, *map(np.concatenate, zip(*parts, strict=True)))


def fit_folds(table: Table, trials: Sequence[Trial], recipe: Recipe, folds: int = ALL + 1) -> list[Network]:
    own = np.array([trial.case.fold for trial in trials]).take(table.trials)
    return [
        train_network(
            *(table.names, table.matrix, table.labels),
            weights=table.weights,
            groups=table.trials,
            rows=np.flatnonzero(own != fold),
            recipe=recipe,
        )
        for fold in range(folds)
    ]


def tabulate_cuts(trials: Sequence[Trial], rankings: Sequence[Ranking]) -> Table:
    """Each cut's F score as a share of the best one's, and as side tasks its precision, recall and last rows."""
    parts = []
    for number, (trial, ranking) in enumerate(zip(trials, rankings, strict=True)):
        labels, signals = trial.labels(ranking.signals.rows[ranking.order], once=True), ranking.cut_signals()
        depths = np.outer((1 / _ROUND_A_CUT, 1, _ROUND_A_CUT), ranking.cuts)
        (right_above, right, right_below), (judged_above, judged, judged_below) = (
            np.interp(depths, np.arange(len(labels) + 1), np.append(0, np.cumsum(each)))
            for each in (labels == 1, labels >= 0)
        )
        size = max(len(trial.case.gold.members), 1)
        recall_weight = np.interp(np.log(size), np.log(_CLASS_SIZES), _RECALL_WEIGHTS)
        scores = (1 + recall_weight) * right / (judged + recall_weight * size)
        at_cut = (right_below - right_above) / np.maximum(judged_below - judged_above, 1e-3)
        tasks = np.column_stack([scores / (scores.max() + 0.02), right / np.maximum(judged, 1), right / size, at_cut])
        weights = np.full(len(scores), (scores.max() + 0.1) * trial.weight)
        parts.append((np.array(list(signals.values()), np.float32).T, tasks, weights, np.full(len(scores), number)))
    return Table(list(signals), *map(np.concatenate, zip(*parts, strict=True)))


def train_step(step: Step, trials: Sequence[Trial], folds: int = ALL + 1) -> dict[str, list[Network]]:
    signals = [_halved(trial.growth.signals(step)) for trial in trials]
    sizes = [(len(trial.case.gold.members) + _SIZE_FLOOR) ** _SIZE_EXPONENT for trial in trials]
    table = tabulate(trials, [each.rows for each in signals], lambda number: signals[number].of_names, sizes)
    orders = fit_folds(table, trials, ORDER, folds)
    rankings = [
        Ranking(trial.growth.model, own, orders[trial.case.fold].logits(own.of_names))
        for trial, own in zip(trials, signals, strict=True)
    ]
    extents = fit_folds(tabulate_cuts(trials, rankings), trials, EXTENT, folds) if step in SIZING_STEPS else []
    for trial, ranking in zip(trials, rankings, strict=True):
        trial.growth.take(step, ranking, extents[trial.case.fold] if extents else None)
        trial.accepted = int(trial.growth.size)
    return {f"{step.name}-order": orders} | ({f"{step.name}-extent": extents} if extents else {})


def train_odds(trials: Sequence[Trial]) -> list[Network]:
    cuts = [int(trial.growth.size) for trial in trials]
    # Weighing by the true size would teach that all classes are small. By the cut alone, one too short would rule.
    sizes = [max(cut, len(trial.case.gold.members) / 2) + _SIZE_FLOOR for trial, cut in zip(trials, cuts, strict=True)]
    rows = [trial.growth.ranking.signals.rows for trial in trials]
    odds = fit_folds(
        tabulate(trials, rows, lambda n: trials[n].growth.ranking.odds_signals(cuts[n]), sizes), trials, ODDS
    )
    for trial in trials:
        trial.growth.judgement = trial.growth.calibrated(odds[trial.case.fold])
        trial.accepted *= bool(trial.growth.judgement.log_odds.max() >= 0)
    return odds


def _halved(signals: Signals) -> Signals:
    halved = {
        name: each.astype(np.float16) if each.flags.writeable else each for name, each in signals.of_names.items()
    }
    return signals._replace(of_names=halved)


def report(title: str, trials: Sequence[Trial]) -> None:
    groups: dict[str, dict[str, list[tuple[float, ...]]]] = defaultdict(lambda: defaultdict(list))
    for trial in trials:
        groups[trial.case.group][trial.case.mode].append(trial.scores())
    print(f"{title}: MAP, F1, precision, accepted; {sum(not trial.growth.is_spent for trial in trials)} classes go on")
    for group, modes in groups.items():
        cells = (
            "{} {:.3f} {:.3f} {:.2f} {:4.0f}".format(mode, *np.mean(modes[mode], axis=0)) for mode in sorted(modes)
        )
        print(f"  {group:14}", *cells, sep=" | ", flush=True)


def train_networks(trials: Sequence[Trial]) -> None:
    networks: dict[str, list[Network]] = {}
    for step in (*SIZING_STEPS, *LATER_STEPS):
        networks |= train_step(step, [trial for trial in trials if not trial.growth.is_spent])
        report(step.name, trials)
    for trial in trials:
        trial.growth.finish()
    networks["odds"] = train_odds(trials)
    report("calibrated", trials)
    for fold in range(ALL + 1):
        save_networks({name: each[fold] for name, each in networks.items()}, fold_folder(fold) / NETWORKS)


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
    trials = Trials(lexicons)
    first = list(trials.first(cores))
    train_networks([*first, *trials.widened(first)])


if __name__ == "__main__":
    main()
