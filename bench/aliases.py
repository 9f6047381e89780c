"""How well names are merged: python -m bench.aliases [--fit]

Each class is harvested once, from its name and seeds, and its rows are made with networks that saw neither its family
nor, for open and term classes, its corpus. --fit also rewrites the shipped networks.

A closed class lists each member's spellings. An open one does not say which spellings are one thing, so its pairs are
learned from classes/alias-pairs.tsv, and classes/alias-sample.tsv judges a random sample of the exported aliases.
"""

from __future__ import annotations

import argparse
import csv
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from statistics import fmean
from typing import Any, NamedTuple
from unittest.mock import patch
from zlib import crc32

import numpy as np

from bench.cases import SHARED, family_of, score
from bench.sweep_cases import CLASSES, open_index
from bench.sweep_train import YARDSTICK
from bench.tables import print_table
from harvester.arrays import Floats, sorted_set
from harvester.learning import Network, Recipe, save_networks, train_network
from harvester.loop import run_harvest
from harvester.model.harvest import Harvest, Round, Stop
from harvester.model.request import NO_FEEDBACK, ClassSpec
from harvester.results.aliasing.judging import NETWORKS
from harvester.results.aliasing.proposing import Proposal
from harvester.results.aliasing.signals import pair_signals
from harvester.results.aliasing.things import find_things
from harvester.results.aliasing.usage import Usage
from harvester.results.harvest import build_harvest, shortlist
from harvester.state.ranked import RankedNames

from run import listed  # isort: skip - bench.cases puts the yardstick on the path

Gold = dict[str, Any]
_FOLDS = 4
_RECIPE = Recipe(hidden=(32,), members=3, batch=128, epochs=20, dropout=0.1)
_LABELLED_WEIGHT = 3.0  # of a pair from an open class, of which there are few
_NEUTRAL, _UNKNOWN = -2, -1  # in place of the number of a member
_SCORES = ("map", "f1", "precision", "repeats")


class Examples(NamedTuple):
    signals: dict[str, Floats]
    labels: Floats
    weights: dict[str, Floats]  # for each network; zero where a pair teaches it nothing


def classes() -> dict[str, list[Gold]]:
    """Those on the query log are left out, since they repeat closed ones."""
    files = {group: name for group, name in YARDSTICK.items() if group != "log"}
    groups = {group: score.read_jsonl(SHARED / "yardstick" / name) for group, name in files.items()}
    return groups | {"other closed": score.read_jsonl(CLASSES / "training.jsonl")[1::3]}


def fold_of(gold: Gold) -> int:
    is_by_family = gold["corpus"] in ("general", "medical", "news")
    return crc32((family_of(gold) if is_by_family else gold["corpus"].removesuffix("-2")).encode()) % _FOLDS


def ranked_names(gold: Gold) -> RankedNames:
    """A harvest, stopped before its rows are made."""
    with patch("harvester.loop.harvesting.build_harvest", wraps=build_harvest) as building:
        run_harvest(open_index(gold["corpus"]), ClassSpec(gold["name"], seeds=tuple(gold["seed_sets"][0])))
    ranked: RankedNames = building.call_args.args[0]
    return ranked


def _members(gold: Gold) -> dict[str, int]:
    members = {score.fold(name): number for number, names in enumerate(gold["members"]) for name in names}
    return dict.fromkeys(map(score.fold, gold["neutral"]), _NEUTRAL) | members


def _labelled(file: str, gold: Gold) -> dict[frozenset[str], bool]:
    with (CLASSES / file).open(encoding="utf-8", newline="") as lines:
        rows = csv.reader(lines, delimiter="\t", quoting=csv.QUOTE_NONE)
        return {frozenset(names): same == "1" for owner, *names, same in rows if owner == gold["id"]}


def examples_of(gold: Gold, ranked: RankedNames) -> Examples:
    proposal = Proposal(ranked, shortlist(ranked), merges=True)
    ranked, members = proposal.ranked, _members(gold)
    pairs = [(ranked.table.names[pair.short], ranked.table.names[pair.long]) for pair in proposal.pairs]
    ones, others = np.array([[members.get(score.fold(name), _UNKNOWN) for name in pair] for pair in pairs]).T
    are_members = np.minimum(ones, others) >= 0
    if gold["kind"] == "open":
        said = _labelled("alias-pairs.tsv", gold)
        labels = np.array([said.get(frozenset(pair), False) for pair in pairs])
        weights = _LABELLED_WEIGHT * np.array([frozenset(pair) in said for pair in pairs])
    else:
        labels = are_members & (ones == others)
        weights = 1.0 * (np.maximum(ones, others) >= 0) * (np.minimum(ones, others) != _NEUTRAL)
    weights *= [not pair.link.is_sure for pair in proposal.pairs]
    signals = pair_signals(ranked, Usage(ranked, sorted_set(proposal.shorts, proposal.longs)), proposal.pairs)
    return Examples(signals, labels, {"alias": weights, "same": weights * (are_members | labels)})


def fit(examples: Sequence[Examples]) -> dict[str, Network]:
    names = list(examples[0].signals)
    matrix = np.concatenate([np.column_stack(list(each.signals.values())).astype(np.float32) for each in examples])
    labels = np.concatenate([each.labels for each in examples]).astype(float)
    weights = {name: np.concatenate([each.weights[name] for each in examples]) for name in examples[0].weights}
    return {
        name: train_network(names, matrix, labels, weights=own, rows=np.flatnonzero(own), recipe=_RECIPE)
        for name, own in weights.items()
    }


def harvest_with(networks: Mapping[str, Network], gold: Gold, ranked: RankedNames) -> Harvest:
    with patch("harvester.results.harvest.find_things", partial(find_things, networks=networks)):
        return build_harvest(
            ranked, ClassSpec(gold["name"]), NO_FEEDBACK, [Round(1, 0, 0, 0)], Stop.BUDGET, merges=True
        )


def tally(gold: Gold, harvest: Harvest) -> Counter[str]:
    """Of the accepted rows: those that join two members, and how many aliases of true members the gold bears out."""
    members, sample, counts = _members(gold), _labelled("alias-sample.tsv", gold), Counter[str]()
    for row in harvest.accepted:
        own, *others = (members.get(score.fold(name), _UNKNOWN) for name in (row.name, *row.aliases))
        counts["rows"] += 1
        counts["false merges"] += gold["kind"] != "open" and len({each for each in (own, *others) if each >= 0}) > 1
        for alias, other in zip(row.aliases, others, strict=True):
            if own >= 0 and other != _NEUTRAL and alias not in harvest.ambiguous:
                counts["aliases"] += 1
                counts["in the gold"] += other == own or (gold["kind"] == "open" and other >= 0)
            if (pair := frozenset((alias, row.name))) in sample:
                counts.update({"sampled": 1, "right": sample[pair]})
    return counts


def measure(groups: Mapping[str, list[Gold]], harvests: Mapping[str, Harvest]) -> Iterator[tuple[object, ...]]:
    for group, golds in groups.items():
        scores = [
            score.score({"mode": "both", "seed_set": 0} | listed(harvests[gold["id"]], gold), gold) for gold in golds
        ]
        counts = sum((tally(gold, harvests[gold["id"]]) for gold in golds), Counter[str]())
        yield (
            group,
            *(fmean(each.get(name, 0.0) for each in scores) for name in _SCORES),
            "no data" if group == "open" else counts["false merges"] / counts["rows"],
            counts["aliases"],
            counts["in the gold"] / counts["aliases"],
            f"{counts['right']} of {counts['sampled']}",
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--fit", action="store_true")
    arguments, groups = parser.parse_args(), classes()
    golds = [gold for each in groups.values() for gold in each]
    ranked = {gold["id"]: ranked_names(gold) for gold in golds}
    examples = [(fold_of(gold), examples_of(gold, ranked[gold["id"]])) for gold in golds]
    if arguments.fit:
        save_networks(fit([each for _, each in examples]), NETWORKS)
    held_out = [fit([each for own, each in examples if own != fold]) for fold in range(_FOLDS)]
    harvests = {gold["id"]: harvest_with(held_out[fold_of(gold)], gold, ranked[gold["id"]]) for gold in golds}
    header = ("classes", *_SCORES, "false merges", "aliases", "in the gold", "right, of a sample")
    print_table(header, measure(groups, harvests))


if __name__ == "__main__":
    main()
