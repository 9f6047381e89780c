"""Saved lists, and the decisions that outlive them."""

import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from harvester import UsageError, Workspace, WorkspaceError
from harvester.kb import database
from harvester.model.harvest import Completeness, Pattern, RelatedClass, Round
from harvester.model.request import Feedback

TEAS = ["Assam", "Earl Grey|Earl Gray", "Sencha", "Longjing", "Dragon Well", "biscuits"]


def names(stored, **filters):
    return [row.name for row in stored.rows(**filters).rows]


def members(stored):
    return names(stored, only="accepted")


def test_a_saved_harvest_comes_back_whole(store, workspace):
    facts = {
        "rounds": [Round(1, 6, 3, 3, ("teas such as",), ("Assam",))],
        "patterns": [Pattern("rules", "teas such as _", 0.9, 3)],
        "subclasses": [RelatedClass("green teas", ("Sencha",))],
        "rivals": [RelatedClass("snacks", ("biscuits",))],
        "completeness": Completeness(2, 1, 5),
        "labels": ("brews",),
        "notes": ["A note."],
        "passed_over": b"\x00\xff",
    }
    store(TEAS, 3, **facts)
    loaded = Workspace(workspace.folder).load("TEAS")
    assert {name: getattr(loaded, name) for name in facts} == facts
    row = loaded.candidates[1]
    assert (row.name, row.aliases, row.rank, row.scores) == ("Earl Grey", ("Earl Gray",), 2, {"pmi": 0.5})
    assert [quote.text[quote.start : quote.end] for quote in row.evidence] == ["Earl Grey", "Earl Gray"]


def test_evidence_that_was_read_ahead_follows_later_decisions(store):
    teas = store(TEAS, 3)
    assam, earl_grey, sencha, longjing, dragon_well, _ = teas.rows().rows
    assert [len(row.evidence) for row in (assam, earl_grey)] == [1, 2]  # Sencha's is read with the second
    teas.merge("Sencha", ["Longjing"])
    assert [quote.text[quote.start : quote.end] for quote in sencha.evidence] == ["Sencha", "Longjing"]
    assert (longjing.evidence, dragon_well.evidence) == ([], teas.evidence("Dragon Well"))


def test_pages_searches_and_filters(store):
    teas = store(TEAS, 3)
    page = teas.rows(offset=2, limit=2)
    assert ([row.name for row in page.rows], page.total) == (["Sencha", "Longjing"], 6)
    assert names(teas, search="L GRÁY") == ["Earl Grey"]
    assert names(teas, search="%") == []
    assert names(teas, only="unaccepted", extractor="lists") == ["Longjing", "biscuits"]
    assert names(teas, min_confidence=0.7) == ["Assam", "Earl Grey"]
    assert names(teas, order="volume", limit=1) == ["biscuits"]
    assert names(teas, order="name", limit=2) == ["Assam", "biscuits"]
    assert teas.contributions() == {"rules": 3, "lists": 1}
    assert teas.confidences() == [row.confidence for row in teas.rows().rows]
    with pytest.raises(UsageError, match="Choose from: accepted"):
        teas.rows(only="good")


def test_marks_apply_at_once_by_any_spelling(store):
    teas = store(TEAS, 3)
    teas.mark("earl_gray", "reject")
    teas.mark(["DRAGON WELL", "Keemun"], "accept")
    assert names(teas) == ["Assam", "Sencha", "Dragon Well", "Keemun", "Longjing", "biscuits", "Earl Grey"]
    assert names(teas, order="rank")[:2] == ["Assam", "Earl Grey"]
    assert teas.feedback() == Feedback(("Dragon Well", "Keemun"), ("Earl Grey",))
    teas.mark(["Keemun", "Earl Grey"], "clear")
    assert members(teas) == ["Assam", "Earl Grey", "Sencha", "Dragon Well"]
    assert teas.find("Keemun") is None


def test_names_that_differ_only_in_case_or_symbols_are_marked_apart(store):
    teas = store(["US", "us", "C", "C++", "C#"])
    teas.mark(["us", "c++"], "reject")
    assert members(teas) == ["US", "C", "C#"]
    assert len({row.id for row in teas.rows().rows}) == 5


def test_marks_outlive_reruns_that_respell_or_drop_the_row(store):
    teas = store(TEAS, 3)
    teas.mark("Earl Grey", "reject")
    teas.mark("Longjing", "accept")
    store(["Earl Gray", "Assam"])
    assert members(teas) == ["Assam", "Longjing"]
    store(TEAS, 3)
    assert members(teas) == ["Assam", "Sencha", "Longjing"]


def test_a_rerun_reports_what_appeared_vanished_and_moved(store):
    assert store(TEAS, 3).overview().changes is None
    teas = store(["Sencha", "Keemun", "Earl Gray|Earl Grey", "Assam"], 3)
    changes = teas.overview().changes
    assert (changes.appeared, changes.vanished) == (("Keemun",), ("Assam",))
    assert [(move.name, move.before, move.after) for move in changes.moved] == [("Sencha", 3, 1), ("Earl Gray", 2, 3)]
    assert teas.find("Assam").previous_rank == 1


def test_ids_follow_a_row_through_respelling_absence_and_renaming(store):
    teas = store(TEAS)
    first = teas.find("Earl Grey").id
    for rerun in ["Earl Gray"], ["Assam"], ["Earl Gray", "Earl Grey"]:
        store(rerun)
    assert teas.find("Earl Grey").id == first != teas.find("Earl Gray").id
    assert teas.rename(first, "Bergamot").id == first
    assert store(TEAS).find("Bergamot").id == first


def test_merge_split_and_rename_outlive_reruns(store):
    teas = store(TEAS, 4)
    merged = teas.merge("Longjing", ["dragon well"])
    assert (merged.aliases, merged.hits, len(merged.evidence)) == (("Dragon Well",), 4, 2)
    kept, parted = teas.split("earl gray")
    assert [quote.text for row in (kept, parted) for quote in row.evidence] == [
        "We like Earl Grey.",
        "We like Earl Gray.",
    ]
    teas.rename("Sencha", "Sen-cha Green")
    teas.mark("Sen-cha Green", "accept")
    before = teas.rows().rows
    store(TEAS, 4)
    assert [(row.id, row.spellings, row.mark) for row in teas.rows().rows] == [
        (row.id, row.spellings, row.mark) for row in before
    ]
    assert teas.feedback().accepted == ("Sencha",)  # the corpus does not know the new name


@pytest.mark.parametrize(("name", "other"), [("Assam", "Earl Grey"), ("Sencha", "Assam")])
def test_splitting_a_merge_brings_back_the_rows_that_were(store, name, other):
    teas = store(TEAS, 1)
    before = teas.rows().rows
    teas.merge(name, other)
    teas.split(other)
    assert teas.rows().rows == before
    assert len(teas.evidence(name)) == 1


def test_a_mark_stays_with_the_row_and_not_with_the_alias_split_from_it(store):
    teas = store(TEAS, 0)
    teas.mark("Earl Grey", "accept")
    teas.split("Earl Gray")
    assert members(teas) == ["Earl Grey"]
    for rerun in ["Earl Gray", "Earl Grey"], ["Earl Gray|Earl Grey"]:
        assert members(store(rerun, 0)) == ["Earl Grey"]


def test_the_cut_moves_all_but_seeds_and_marks_and_outlives_reruns(store):
    teas = store(TEAS, 3, seeds=["Sencha"])
    teas.mark("biscuits", "accept")
    teas.cut(0.8)
    assert members(store(TEAS, 3, seeds=["Sencha"])) == ["Assam", "Sencha", "biscuits"]
    teas.cut(None)
    assert members(teas) == ["Assam", "Earl Grey", "Sencha", "biscuits"]


def test_muting_reaches_the_next_harvest(store):
    teas = store(TEAS, patterns=[Pattern("rules", "like _", 0.4, 6)])
    teas.mute("like _")
    assert store(TEAS).feedback().muted == {"like _"}
    teas.mute("like _", muted=False)
    assert teas.feedback().muted == frozenset()


@pytest.mark.parametrize(
    ("edit", "error", "message"),
    [
        (lambda teas: teas.merge("Assam", "Senca"), WorkspaceError, "Did you mean 'Sencha'"),
        (lambda teas: teas.merge("Earl Grey", "Earl Gray"), UsageError, "one row already"),
        (lambda teas: teas.split("Earl Grey"), UsageError, "it has Earl Gray"),
        (lambda teas: teas.rename("Assam", "sencha"), UsageError, "Merge the two"),
        (lambda teas: teas.rename("Assam", " "), UsageError, "empty"),
        (lambda teas: teas.mark(["Assam", "Nothing"], "clear"), WorkspaceError, "No row is named 'Nothing'"),
        (lambda teas: teas.mark([float("nan")], "accept"), UsageError, "must be strings"),
        (lambda teas: teas.cut(float("nan")), UsageError, "from 0 to 1"),
        (lambda teas: teas.mute("unheard of"), WorkspaceError, "no pattern"),
        (lambda teas: teas.undo(), WorkspaceError, "nothing to undo"),
    ],
)
def test_a_refused_edit_says_why_and_records_nothing(store, edit, error, message):
    teas = store(TEAS, 3)
    with pytest.raises(error, match=message):
        edit(teas)
    assert teas.history() == []


@pytest.mark.parametrize("seed", range(8))
def test_any_edits_survive_a_rerun_and_undo_step_by_step(store, seed):
    chance, teas = random.Random(seed), store(TEAS, 3)
    pool = [name for row in TEAS for name in row.split("|")] + ["Keemun", "Oolong"]

    def state():
        return [(row.id, row.spellings, row.accepted, row.mark, row.evidence) for row in teas.rows().rows]

    states = []
    while len(states) < 10:
        one, other = chance.sample(pool, 2)
        method, *arguments = chance.choice(
            [
                (teas.mark, one, chance.choice(["accept", "reject", "clear"])),
                (teas.merge, one, other),
                (teas.split, one),
                (teas.rename, one, other),
                (teas.cut, chance.random()),
            ]
        )
        before = state()
        try:
            method(*arguments)
        except (UsageError, WorkspaceError):
            continue
        states.append(before)
        spellings = [spelling for _, row, *_ in state() for spelling in row]
        assert len(spellings) == len(set(spellings))
        assert set(spellings) >= set(pool[:-2])
    edited = state()
    store(TEAS, 3)
    assert state() == edited
    for before in reversed(states):
        teas.undo()
        assert state() == before


def test_seeds_alone_return_to_their_class_and_never_overwrite_another(store):
    store(TEAS, name=None, seeds=["Assam", "Sencha"]).mark("biscuits", "reject")
    assert store(TEAS, name=None, seeds=["sencha", "Assam"]).find("biscuits").mark == "reject"
    assert store(TEAS, name=None, seeds=["Longjing"]).name == "inferred 2"


def test_classes_keep_their_own_marks_and_can_be_deleted(store, workspace):
    teas, drinks = store(TEAS), store(TEAS, name="drinks")
    teas.mark("Assam", "reject")
    teas.delete()
    assert "Assam" in members(drinks)
    assert ("teas" in workspace, "Drinks" in workspace, list(workspace)) == (False, True, ["drinks"])
    assert [session.class_name for session in workspace.knowledge.sessions()] == ["drinks"]
    with pytest.raises(WorkspaceError, match="was deleted"):
        teas.rows()


def test_threads_and_processes_mark_at_once_while_the_list_is_replaced(store, workspace):
    rows = [f"tea {number}" for number in range(40)]
    teas = store(rows, 0)
    script = "import harvester; [harvester.Workspace()['teas'].mark(f'tea {n}', 'accept') for n in range(20, 40)]"
    with subprocess.Popen([sys.executable, "-c", script]) as other, ThreadPoolExecutor(4) as pool:
        marks = [pool.submit(teas.mark, name, "accept") for name in rows[:20]]
        while other.poll() is None:
            assert store(rows, 0).rows().total == 40
    assert other.returncode == 0
    assert all(mark.result()[0].accepted for mark in marks)
    assert members(teas) == rows


def test_a_writer_that_dies_midway_leaves_every_acknowledged_mark(store, workspace):
    store(TEAS, 0).mark("Assam", "accept")
    script = """
import os, harvester
with harvester.Workspace().knowledge.database.transaction(write=True) as connection:
    connection.execute("PRAGMA cache_size = 1")
    connection.execute("DELETE FROM decisions")
    connection.execute("UPDATE evidence SET quotes = hex(zeroblob(200000))")
    os._exit(9)
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == 9
    assert (workspace.folder / "knowledge.sqlite-journal").exists()
    assert members(store(TEAS, 0)) == ["Assam"]


def test_migrations_run_in_order_and_all_or_not_at_all(store, workspace, monkeypatch):
    teas = store(TEAS, 1)
    added = [("CREATE TABLE extra (value)",), ("INSERT INTO extra VALUES (1)",)]
    released = database.MIGRATIONS
    monkeypatch.setattr(database, "MIGRATIONS", [*released, *added, ("not SQL",)])
    with pytest.raises(WorkspaceError):
        teas.rows()
    monkeypatch.setattr(database, "MIGRATIONS", [*released, *added])
    with workspace.knowledge.database.transaction() as connection:
        assert connection.execute("SELECT value FROM extra").fetchall() == [(1,)]
    assert members(teas) == ["Assam"]


def test_a_damaged_or_busy_file_is_a_clear_error(store, workspace, monkeypatch):
    teas = store(TEAS)
    monkeypatch.setattr(database, "BUSY_SECONDS", 0.01)
    with workspace.knowledge.database.transaction(write=True), pytest.raises(WorkspaceError, match="another program"):
        teas.mark("Assam", "reject")
    (workspace.folder / "knowledge.sqlite").write_bytes(b"not a database" * 100)
    with pytest.raises(WorkspaceError, match="harvester check --repair"):
        teas.rows()
