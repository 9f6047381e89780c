"""Users' own extractors and assessors count with no retraining."""

import os
import re
import shutil
import subprocess
import sys
from ast import literal_eval

import numpy as np
import pytest

from harvester import UsageError
from harvester.index.search import Matches
from harvester.plugins import Assessor, Extractions, Extractor, Findings, Kind, Proposal, Trust
from harvester.text.tokens import to_phrase


def accepted(harvest):
    return {row.name for row in harvest.accepted}


def test_an_assessor_that_knows_the_answer_gives_it(world, large):
    members, asked = set(world.members["villages"]), []

    def gazetteer(names):
        asked.extend(names)
        return [20 if name in members else -20 for name in names]

    seeds = world.members["villages"][:3]
    plain, helped = (large["text"].harvest(None, seeds, assessors=each, save=False) for each in ([], [gazetteer]))
    assert accepted(plain) != accepted(helped) == members & {row.name for row in helped.candidates}
    assert len(accepted(helped)) >= 0.9 * len(members)
    assert {row.scores["gazetteer"] for row in helped.accepted} == {1.0}
    assert len(asked) == len(set(asked))


def test_log_odds_are_added_and_the_users_word_still_stands(valley):
    def confidences(**options):
        return {
            row.name: row.confidence for row in valley.harvest("cheeses", rounds=1, save=False, **options).candidates
        }

    plain = confidences()
    name = min(plain, key=lambda name: abs(plain[name] - 0.5))
    raised = confidences(assessors=lambda names: [np.log(3) * (each == name) for each in names])
    assert raised[name] == pytest.approx(3 * plain[name] / (1 + 2 * plain[name]), abs=1e-3)
    seed, negative = list(plain)[:2]
    contrary = valley.harvest(
        "cheeses", [seed], [negative], assessors=[lambda names: [np.inf if n == negative else -np.inf for n in names]]
    )
    assert accepted(contrary) == {seed}


def test_an_extractor_is_given_the_members_and_its_names_are_assessed_if_they_occur(world, large):
    seeds, given = world.members["rivers"][:3], []

    def atlas(members):
        given.append(members)
        return ["committee", "Atlantis", ""]

    harvest = large["text"].harvest("rivers", seeds, extractors=[atlas], without=["sweep"], save=False)
    rows = {row.name: row for row in harvest.candidates}
    assert set(given[0]) == set(seeds) < set(given[-1])
    assert "Atlantis" not in rows
    assert "atlas" in rows["committee"].extractors
    assert "termness" in rows["committee"].scores
    assert not rows["committee"].accepted


class Quoted(Extractor):
    """The word after "codename"."""

    name = "quoted"
    kinds = (Kind("codename", trust=Trust(named=1.0)),)

    def propose(self, state):
        corpus = self.index.documents
        starts = Matches(corpus, [to_phrase("codename", self.index.language)]).sample(100).rows + 1
        ones = np.ones(len(starts), np.int64)
        found = Extractions(ones - 1, corpus.span_keys(starts, starts + 1), starts, ones, 1.0 * ones)
        return Proposal([Findings(self.kinds[0], corpus, found, np.array([len(starts)]), ["codename _"], priors=0.9)])


class Short(Assessor):
    name = "short"

    def log_odds(self, state, names):
        return np.array([0.0 if len(name) < 8 else -9.0 for name in names.names])


def test_the_full_protocols_are_open(workspace):
    workspace.index_texts(["It shipped under the codename Heron in May.", "Next came codename Albatross, at last."])
    assert accepted(workspace.harvest("releases", extractors=[Quoted])) == {"Heron", "Albatross"}
    harvest = workspace.harvest("releases", extractors=[Quoted], assessors=[Short])
    assert accepted(harvest) == {"Heron"}
    assert [(quote.extractor, quote.pattern) for quote in harvest.accepted[0].evidence] == [("codename", "codename _")]
    assert not workspace.harvest("releases", extractors=[Quoted], without=["quoted"]).accepted


def test_a_signal_that_no_ranker_knows_is_not_shown_as_if_it_counted(valley):
    class Lengths(Assessor):
        name = "lengths"
        signals = classmethod(lambda cls, kinds: ["length"])

        def assess(self, state, supports):
            return {"length": np.array(list(map(len, state.pool.names)))}

    with pytest.raises(UsageError, match="'lengths' would change nothing"):
        valley.harvest("cheeses", assessors=[Lengths])


def pmi(names):
    return [0] * len(names)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"assessors": [lambda names: [0.0]]}, "one number for each name, and gave 1 for"),
        ({"assessors": [lambda names: None]}, "one number for each name"),
        ({"assessors": [lambda names: dict.fromkeys(names, 1.0)]}, "one number for each name"),
        ({"assessors": [lambda names: [np.nan] * len(names)]}, "gave no number for"),
        ({"assessors": ["pmi"]}, "must be a function or a subclass"),
        ({"assessors": [pmi]}, "More than one part of the harvest is called 'pmi'"),
        ({"extractors": [lambda members: "Brie"]}, "must return a list of names"),
        ({"extractors": [Short]}, "subclass of harvester.plugins.Extractor"),
    ],
)
def test_a_plug_in_that_breaks_its_contract_is_named(valley, options, message):
    with pytest.raises(UsageError, match=message):
        valley.harvest("cheeses", **options)
    assert "cheeses" not in valley


def test_a_rerank_says_which_plug_ins_it_lacks(valley):
    def nothing(names):
        return [-30] * len(names)

    assert not valley.harvest("cheeses", assessors=[nothing]).accepted
    assert not valley.rerank("cheeses", assessors=[nothing]).accepted
    assert any("nothing" in note for note in valley.rerank("cheeses").notes)


def test_installed_packages_plug_in_by_entry_points(valley, tmp_path):
    about = tmp_path / "site" / "fussy-1.0.dist-info"
    about.mkdir(parents=True)
    (about / "METADATA").write_text("Metadata-Version: 2.1\nName: fussy\nVersion: 1.0\n")
    (about / "entry_points.txt").write_text(
        "[harvester.assessors]\nfussy = fussy:judge\n[harvester.extractors]\nbroken = fussy:missing\n"
    )
    (about.parent / "fussy.py").write_text("def judge(names):\n    return [-30 * (' ' in name) for name in names]\n")
    paths = os.pathsep.join([str(about.parent), *sys.path])

    def run(*options):
        command = [sys.executable, "-m", "harvester", "harvest", "cheeses", "--json", *options]
        return subprocess.run(command, env=os.environ | {"PYTHONPATH": paths}, capture_output=True, text=True)

    assert "--without broken" in " ".join(run().stderr.split())
    assert run("--without", "broken").returncode == 0
    assert {row.scores["fussy"] for row in valley.load("cheeses").accepted} == {0.5}
    assert any(" " in name for name in accepted(valley.harvest("cheeses", save=False)))


def test_the_manuals_examples_do_what_they_say(workspace, examples, tmp_path, capsys):
    shutil.copytree(examples, tmp_path / "examples")
    page, names = (examples.parent / "docs/plugins.md").read_text("utf-8"), {}
    printed = []
    for block in re.findall(r"^```python\n(.*?)^```", page, re.M | re.S):
        exec(block, names)
        printed.append(capsys.readouterr().out.splitlines())
    plain = accepted(names["ws"].harvest("cheeses"))
    (members, score), [proposed], [count] = printed
    assert plain > set(literal_eval(members)) == {name for name in plain if "Blue" not in name}
    assert score == "0.5"
    assert proposed.startswith("oatcake") and float(proposed.split()[-1]) < 0.5
    assert 0 < int(count) < len(plain)
