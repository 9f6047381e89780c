"""Floors on the quality of lists, on a corpus that is too large for direct evidence alone to rank."""

import shutil
from collections import Counter
from dataclasses import replace
from statistics import fmean

import numpy as np
import pytest

from harvester import ClassSpec, UsageError, Workspace
from harvester.assessors.panel import Panel
from harvester.extractors import EXTRACTORS
from harvester.extractors.siblings import COORDINATION, SiblingGroups
from harvester.index import Index
from harvester.loop.parts import choose_parts
from harvester.loop.rounds import run_rounds
from harvester.model.request import NO_FEEDBACK, Settings
from harvester.training.gold import WRONG, GoldClass


def request(label, members, mode):
    return ClassSpec(None if mode == "seeds" else label, seeds=() if mode == "name" else tuple(members[:3]))


def gold_of(members):
    return GoldClass("", "", [[name] for name in members])


def f1(accepted, members, seeds):
    judged = gold_of(members).judge(accepted, seeds)
    right, wrong = len(set(judged[judged >= 0])), np.count_nonzero(judged == WRONG)
    return 2 * right / (right + wrong + len(members) - len(seeds))


def grow(workspace, spec):
    index = Index(workspace.folder / "index")
    return run_rounds(index, spec, NO_FEEDBACK, choose_parts(index.language, Settings()))


@pytest.mark.parametrize(
    ("corpus", "mode", "least_map", "least_f1"),
    [
        ("text", "seeds", 0.87, 0.77),
        ("text", "both", 0.87, 0.81),
        ("text", "name", 0.89, 0.83),
        ("log", "seeds", 0.66, 0.74),
    ],
)
def test_the_rounds_find_most_members_and_little_else(world, large, corpus, mode, least_map, least_f1):
    precisions, f1s = [], []
    for label, members in world.members.items():
        spec = request(label, members, mode)
        grown = grow(large[corpus], spec)
        ranked = grown.bootstrap.ranked(grown.confidence)
        names = np.array(ranked.table.names)
        precisions.append(gold_of(members).average_precision(names[np.argsort(-ranked.log_odds)], spec.seeds))
        f1s.append(f1(names[ranked.confidence > 0.5], members, spec.seeds))
    assert fmean(precisions) >= least_map
    assert fmean(f1s) >= least_f1


def test_confidences_add_up_to_about_the_number_of_members(world, large):
    ratios = []
    for label, members in world.members.items():
        grown = grow(large["text"], request(label, members, "both"))
        ratios.append(grown.confidence.sum() / len(members))
    assert 0.9 < fmean(ratios) < 1.5


def test_the_list_that_a_user_gets_is_as_good(world, large):
    precisions, f1s, kinds = [], [], Counter()
    for label, members in world.members.items():
        harvest = large["text"].harvest(label, members[:3], save=False)
        precisions.append(gold_of(members).average_precision([row.name for row in harvest.candidates], members[:3]))
        f1s.append(f1([row.name for row in harvest.accepted], members, members[:3]))
        kinds.update(kind for row in harvest.accepted for kind in row.extractors)
    assert fmean(precisions) >= 0.87
    assert fmean(f1s) >= 0.8
    assert min(kinds[kind] for kind in ("rule", "coordination", "list", "pattern", "wrapper")) >= 20


def test_members_that_were_found_find_others(world, large, tmp_path):
    seeds, first, second = world.members["rivers"][:3], ["Quaxe", "Wyx", "Jhelo", "Oxmere"], ["Ysk", "Hwen"]
    workspace = Workspace(shutil.copytree(large["text"].folder, tmp_path / "work"))
    lists = [seeds + first, first + seeds[:2], first + second, second + first[1:]]
    workspace.index_texts([f"Chapter {n} compares {', '.join(names)}." for n, names in enumerate(lists)])
    grown = grow(workspace, ClassSpec(seeds=tuple(seeds)))
    confidence = dict(zip(grown.bootstrap.state.pool.names, grown.confidence, strict=True))
    assert min(confidence.get(name, 0) for name in second) > 0.2


def test_every_trained_signal_is_measured_in_some_harvest(world, large, valley, monkeypatch):
    """A signal counts as zero where it is not measured, so one that never is would go unnoticed."""
    measured, declared, assess = set(), set(), Panel.assess

    def watched(panel, state, findings):
        assessment = assess(panel, state, findings)
        declared.update(assessment.signals)
        measured.update(name for name, values in assessment.signals.items() if values.any())
        return assessment

    monkeypatch.setattr(Panel, "assess", watched)
    for workspace in (large["both"], large["log"]):
        grow(workspace, ClassSpec("famous painters", seeds=tuple(world.members["painters"][:3])))
        grow(workspace, ClassSpec("rivers", seeds=tuple(world.members["rivers"][:3])))
    grow(valley, ClassSpec("cheeses"))
    trained = choose_parts(Index(valley.folder / "index").language, Settings()).ranker.signals & declared
    kinds = {kind.name for extractor in EXTRACTORS for kind in extractor.kinds}

    def measure(signal):
        """Agreement takes the same measures of each kind."""
        return ".".join(part for part in signal.split(".") if part not in kinds)

    assert len(trained) > 350
    assert not (lost := set(map(measure, trained)) - set(map(measure, measured))), " ".join(lost)


def test_a_trained_signal_that_is_no_longer_produced_is_an_error(world, large, monkeypatch):
    renamed = [replace(kind, name="series") if kind is COORDINATION else kind for kind in SiblingGroups.kinds]
    monkeypatch.setattr(SiblingGroups, "kinds", renamed)
    with pytest.raises(UsageError, match=r"agreement\.coordination\."):
        large["text"].harvest("rivers", without=["siblings"], save=False)
