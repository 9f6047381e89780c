"""A user fits the ranker to their own classes, and harvests with it."""

import json
import shutil

import numpy as np
import pytest

from harvester import SourceError, UsageError
from harvester.plugins import Assessor
from harvester.training import train_ranker
from harvester.training.gold import GoldClass


def lay_out(folder, documents, classes):
    shutil.copytree(documents, folder / "documents" / "notes")
    (folder / "classes" / "notes").mkdir(parents=True)
    for label, members in classes.items():
        (folder / "classes" / "notes" / f"{label}.txt").write_text("\n".join(members), "utf-8")
    return folder


def test_a_fitted_ranker_learns_a_plug_ins_signal_and_needs_it(world, large, tmp_path):
    """In this domain only the names that end in certain letters are members, which no built-in signal knows."""
    classes = {label: [name for name in each if name[-1] in "nrl"] for label, each in world.members.items()}

    class Ending(Assessor):
        name = "ending"
        signals = classmethod(lambda cls, kinds: ["ending"])

        def assess(self, state, supports):
            return {"ending": np.array([name[-1] in "nrl" for name in state.pool.names])}

    data = lay_out(tmp_path / "data", world.documents, {label: classes[label] for label in list(classes)[:3]})
    ranker = tmp_path / "own.ranker"
    report = train_ranker(data, ranker, passes=1, assessors=[Ending], workers=1)
    assert report.classes == 3
    assert report.fitted > report.shipped + 0.05

    def precision(**options):
        harvest = large["text"].harvest("airlines", without=["sweep"], save=False, **options)
        names = [row.name for row in harvest.candidates]
        return GoldClass("", "", [[name] for name in classes["airlines"]]).average_precision(names, [])

    assert precision(ranker=ranker, assessors=[Ending]) > precision() + 0.05
    with pytest.raises(UsageError, match="Give the plug-ins with which it was trained"):
        precision(ranker=ranker)


def test_the_command_writes_a_ranker_that_a_rerank_remembers(world, large, cli, workspace, tmp_path):
    data = lay_out(tmp_path / "data", world.documents, {"rivers": world.members["rivers"]})
    record = {"name": "cheeses", "corpus": "notes", "members": [[name] for name in world.members["cheeses"]]}
    (data / "classes" / "more.jsonl").write_text(json.dumps(record) + "\r\n", "utf-8-sig")
    printed = cli("train-ranker", data, "-o", "own.ranker", "--passes", 1, "--workers", 1)
    assert printed.status == 0
    assert "2 classes" in printed.err

    shutil.copytree(large["text"].folder, workspace.folder, dirs_exist_ok=True)
    assert cli("harvest", "villages", "--ranker", "own.ranker").status == 0
    own = [row.confidence for row in workspace.load("villages").candidates]
    assert own == [row.confidence for row in workspace.rerank("villages").candidates]
    assert own != [row.confidence for row in workspace.harvest("villages", save=False).candidates]


def test_unusable_data_is_refused_with_its_cause(examples, tmp_path):
    five = list("ABCDE")
    data = lay_out(tmp_path / "data", examples / "valley", {})
    with pytest.raises(SourceError, match="holds no class"):
        train_ranker(data, tmp_path / "out")
    for records, error, message in [
        ([{"name": "ciders"}], SourceError, "Line 1 .* missing required field `corpus`"),
        ([{"name": "ciders", "corpus": "notes", "members": [["A"]]}], SourceError, "needs 5 members"),
        ([{"name": "ciders", "corpus": "shop", "members": [[n] for n in five]}], SourceError, "corpus 'shop'"),
        ([{"name": "ciders", "corpus": "notes", "members": [[n] for n in five]}], UsageError, "two unrelated"),
        (
            [{"name": n, "corpus": "notes", "members": [[n] for n in five]} for n in ("ciders", "cheeses")],
            UsageError,
            "too small",
        ),
    ]:
        (data / "classes" / "all.jsonl").write_text("\n".join(map(json.dumps, records)), "utf-8")
        with pytest.raises(error, match=message):
            train_ranker(data, tmp_path / "out", workers=1)
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("content", [None, b"", b"not a ranker", b"PK\x03\x04 cut off"])
def test_a_file_that_is_no_ranker_is_refused(valley, tmp_path, content):
    if content is not None:
        (tmp_path / "own.ranker").write_bytes(content)
    with pytest.raises(UsageError, match="train-ranker"):
        valley.harvest("cheeses", ranker=tmp_path / "own.ranker")
