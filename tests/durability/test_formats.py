"""Every earlier stored format goes on working, and a later one is refused untouched."""

import json
import re
import sqlite3
import tarfile
from contextlib import closing
from pathlib import Path

import pytest
from durability_kit import EXPORTERS, READERS, WRITERS, decisions, files_in, holdings, lists, with_pattern
from make_sample import CHEESES, CURRENT, SAMPLES

from harvester import Workspace
from harvester.cli.app import COMMANDS
from harvester.kb.records import Action


@pytest.fixture(params=sorted(SAMPLES.iterdir()), ids=lambda path: path.name)
def sample(request, workspace, tmp_path):
    """The default workspace, as an earlier release left it, and what that release said was in it."""
    return unpack(request.param, tmp_path)


def unpack(path, folder):
    with tarfile.open(path) as archive:
        for member in filter(tarfile.TarInfo.isfile, archive):
            (target := folder / member.name).parent.mkdir(parents=True, exist_ok=True)
            target.write_bytes(archive.extractfile(member).read())
    return json.loads((folder / "expected.json").read_text())


def test_todays_formats_have_a_sample():
    assert CURRENT.exists(), "Run: python tests/durability/make_sample.py"


def test_todays_sample_holds_every_table_decision_and_file(tmp_path):
    unpack(CURRENT, tmp_path)
    folders = tmp_path / ".harvester", tmp_path / "cellar"
    made = {step.action for folder in folders for steps in decisions(folder).values() for step in steps}
    assert made == set(Action)
    with closing(sqlite3.connect(tmp_path / "cellar/knowledge.sqlite")) as connection:
        for (table,) in connection.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall():
            assert connection.execute(f"SELECT count(*) FROM {table}").fetchone() > (0,), table
    for pattern in ("index/lexicon-*", "index/discovered-*", "taggers/*", "outputs.log", "decisions.log"):
        assert list((tmp_path / "cellar").glob(pattern)), pattern


@pytest.mark.parametrize("path", sorted(SAMPLES.iterdir())[1:], ids=lambda path: path.name)
def test_what_the_first_format_could_not_store_opens_whole(path, tmp_path):
    expected, cellar = unpack(path, tmp_path)["cellar"], Workspace(tmp_path / "cellar")
    assert all(expected.values()) and all(expected["answers"]) and "meaning" in expected["basis"][2]
    assert cellar.check() == []
    assert holdings(cellar.folder) == expected
    # The folder's options hold, and the forgotten file and the export stay out.
    cellar.index(tmp_path / "posts")
    assert [(source.files, source.documents) for source in cellar.indexed()] == [(3, 75)]
    assert "ciders" in [each.name for each in cellar.discover()]
    assert [span.text for span in next(cellar.tagger("ciders").tag(["We drank Foxglove Dry."]))] == ["Foxglove Dry"]
    assert len(cellar.rerank("ciders").accepted) > 20


def test_a_sample_opens_with_all_that_it_held(sample, workspace, cli):
    assert workspace.check() == []
    steps = {name: list(map(str, steps)) for name, steps in decisions(workspace.folder).items()}
    assert steps == sample["decisions"]
    for row, old in zip(
        lists(workspace.folder).splitlines(),
        re.sub("/tmp/sample-project/(pages/)?", "", sample["lists"]).splitlines(),
        strict=True,
    ):
        assert json.loads(row).items() >= json.loads(old).items()
    assert "Wexcombe Vintage" in cli("show", "cheeses").out
    assert "Tarn -X- -X- B-CHEESES" in cli("export", "cheeses", "--format", "conll").out


def test_a_sample_that_cannot_be_written_is_read_as_it_is(sample, workspace, monkeypatch):
    path, connect = workspace.knowledge.database.path, sqlite3.connect

    def read_only(target, **options):
        """Permissions would not stop an administrator."""
        return (
            connect(f"{path.as_uri()}?mode=ro", uri=True, **options) if target == path else connect(target, **options)
        )

    monkeypatch.setattr(sqlite3, "connect", read_only)
    before = path.read_bytes()
    assert workspace["cheeses"].find("Little Sorrel").mark == "reject"
    assert path.read_bytes() == before


def test_a_sample_is_harvested_again_from_its_own_index(sample, workspace):
    ids = {row.name: row.id for row in workspace.load("cheeses").accepted}
    rows = {row.name: row for row in workspace.rerank("cheeses").candidates}
    assert {name: rows[name].id for name in ids} == ids
    assert (rows["Little Sorrel"].mark, "Hollin Gold" in rows["Quarrender"].aliases) == ("reject", True)
    assert ("wrapper" in rows["Pellam"].extractors, rows["Pellam"].volume) == (True, 2 * len("Pellam"))
    assert rows["Nethercote"].accepted  # by the rule file


def test_a_sample_takes_more_documents_and_marks(sample, workspace):
    Path("pages/new.txt").write_text("New this year are cheeses such as Yarrow Tomme and Pellam.")
    workspace.index("pages", queries="searches.tsv")
    assert sorted(source.documents for source in workspace.status().sources) == [1, 5, 2 * len(CHEESES)]
    assert "Yarrow Tomme" in [row.name for row in workspace.rerank("cheeses").accepted]
    assert str(workspace["cheeses"].undo()) == sample["decisions"]["cheeses"][-1]
    assert (workspace["cheeses"].mark("Pellam", "reject")[0].accepted, workspace.check()) == (False, [])


def test_a_samples_decisions_come_back_from_their_spare_copy(sample, workspace):
    before = decisions(workspace.folder)
    workspace.knowledge.database.path.unlink()
    workspace.check(repair=True)
    assert decisions(workspace.folder) == before


@pytest.mark.parametrize("kind", ["hmm", "crf"])
def test_a_samples_models_still_tag(sample, cli, kind):
    scores = json.loads(cli("score", "labelled.conll", "--model", f"{kind}.model", "--json").out)
    assert scores["overall"]["f1"] == 1


def newer_knowledge(folder):
    with closing(sqlite3.connect(folder / "knowledge.sqlite")) as connection:
        connection.execute("PRAGMA user_version = 999")


def newer_index(folder):
    (folder / "index/manifest.json").write_text('{"format": 999, "laid out": "otherwise"}')


@pytest.mark.parametrize("advance", [newer_knowledge, newer_index])
def test_a_newer_workspace_is_refused_by_every_command_and_left_untouched(corrected, cli, advance):
    others = [["check", "--repair"], ["serve"], ["crawl", "http://127.0.0.1:0/"], ["index", "-"]]
    others += [["unalias", "cheeses", "Hollin Gold"], ["unlabel", "cheeses", "ciders"]]
    others += [["edit", "cheeses", "--name", "curds"]]
    commands = with_pattern([*WRITERS, *READERS, *EXPORTERS, *others], corrected)
    needs_none = {"score", "coref", "dedupe", "train-ranker"}
    assert {command[0] for command in commands} | needs_none == COMMANDS.keys()
    Path("out").mkdir()
    advance(corrected.folder)
    before = files_in(corrected.folder)
    for command in commands:
        if command[0] not in needs_none:
            printed = cli(*command)
            assert (printed.status, "format 999" in printed.err) == (1, True), command
    assert files_in(corrected.folder) == before
