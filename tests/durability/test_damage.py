"""`harvester check`: damage is found, never passed off as data, and repaired without losing a decision."""

import json
import random
import shutil
import sqlite3
from contextlib import closing

import pytest
from durability_kit import WRITERS, decisions, files_in, lists, with_pattern

from harvester import DamageError, WebOptions, WorkspaceError
from harvester.web.cache import Cache
from harvester.web.messages import Answer

PAGE = 4096


@pytest.fixture
def database(workspace):
    return workspace.folder / "knowledge.sqlite"


@pytest.fixture
def log(workspace):
    return workspace.folder / "decisions.log"


def execute(path, script):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)


def alter(path, old, new):
    data = path.read_bytes()
    assert old in data
    path.write_bytes(data.replace(old, new))


def wipe_page(path, holding):
    data = bytearray(path.read_bytes())
    start = data.index(holding) // PAGE * PAGE
    data[start : start + PAGE] = bytes(PAGE)
    path.write_bytes(data)


def test_a_sound_workspace_passes_and_is_left_as_it_is(corrected, cli):
    before = files_in(corrected.folder)
    assert cli("check", "--repair") == (0, "No damage found.\n", "")
    assert cli("check", "--json").out == "[]\n"
    assert files_in(corrected.folder) == before
    assert "no workspace" in cli("check", "-w", "mistyped").err


def test_a_check_only_reports_and_a_repair_keeps_the_damaged_file(corrected, cli, database):
    decided = decisions(corrected.folder)
    for number in 1, 2:
        database.write_bytes(damaged := b"%d is no database" % number * 500)
        before = files_in(corrected.folder)
        printed = cli("check", "--json")
        assert (printed.status, files_in(corrected.folder)) == (1, before)
        assert {(each["part"], each["repaired"]) for each in json.loads(printed.out)} == {(database.name, False)}
        assert cli("check", "--repair").status == 0
        assert database.with_name(f"knowledge.sqlite.damaged-{number}").read_bytes() == damaged
    assert (decisions(corrected.folder), corrected.check()) == (decided, [])
    row = corrected["cheeses"].find("Hollin Gold")
    assert (row.name, bool(row.evidence)) == ("Quarrender", True)
    assert corrected["cheeses"].overview().request.settings.rounds == 1


def test_no_command_writes_to_a_file_that_it_cannot_read(corrected, cli, database):
    commands = [command for command in with_pattern(WRITERS, corrected) if "cheeses" in command]
    for damaged in database.read_bytes()[: 3 * PAGE], b"":
        database.write_bytes(damaged)
        before = files_in(corrected.folder)
        for command in commands:
            printed = cli(*command)
            assert (printed.status, "harvester check --repair" in printed.err) == (1, True), command
        assert files_in(corrected.folder) == before


@pytest.mark.parametrize(
    "script",
    [
        "DROP INDEX spellings_by_key",
        "DELETE FROM spellings WHERE key LIKE 'p%'",
        "DELETE FROM rows WHERE NOT original",
        "UPDATE rows SET hidden = 1 WHERE rank = 1",
        "DELETE FROM decisions WHERE action = 'reject'",
        "UPDATE ledger SET line = CAST(x'ff' AS TEXT) WHERE number = 2",
        "INSERT INTO spellings VALUES (999999, 'orphan')",
        "DELETE FROM identities",
        "PRAGMA user_version = 0",
    ],
)
def test_what_is_derived_or_kept_twice_is_rebuilt_exactly(corrected, database, script):
    before = decisions(corrected.folder), lists(corrected.folder)
    execute(database, script)
    assert [damage.repaired for damage in corrected.check(repair=True)] == [True]
    assert (decisions(corrected.folder), lists(corrected.folder), corrected.check()) == (*before, [])


@pytest.mark.parametrize("old", [b"Earl Grey", b"We like", b"biscuits"], ids=["name", "evidence", "mark"])
def test_a_changed_letter_is_never_exported(store, workspace, database, old):
    store(["Assam", "Earl Grey"]).mark("biscuits", "accept")
    alter(database, old, old.upper())
    with pytest.raises(DamageError, match="checksum"):
        lists(workspace.folder)


@pytest.mark.parametrize("seed", range(24))
def test_random_damage_costs_no_decision(store, workspace, cli, database, seed):
    teas = store([f"tea {number}|brew {number}" for number in range(40)], 20)
    teas.mark([f"tea {number}" for number in range(0, 400, 2)], "reject")  # longer than a page
    teas.split("brew 3")
    teas.rename("tea 5", "five")
    store(["gone"], name="dropped").delete()
    decided, listed, data = decisions(workspace.folder), lists(workspace.folder), bytearray(database.read_bytes())
    chance = random.Random(seed)
    page = chance.randrange(1, len(data) // PAGE) * PAGE
    if seed % 3 == 0:
        del data[page + chance.randrange(PAGE) :]
    elif seed % 3 == 1:
        data[page : page + PAGE] = chance.randbytes(PAGE)
    else:
        for at in chance.sample([at for at, byte in enumerate(data) if byte and at > PAGE], 5):
            data[at] ^= 1 << chance.randrange(8)
    database.write_bytes(data)
    for command in ["status"], ["show", "teas"], ["why", "teas", "five"], ["export", "-f", "html"]:
        printed = cli(*command)
        assert not printed.status or "harvester check --repair" in printed.err
    assert workspace.check(repair=True) or lists(workspace.folder) == listed
    assert (decisions(workspace.folder), workspace.check()) == (decided, [])
    assert workspace["teas"].rows(only="rejected").total == 200


def test_a_bad_page_costs_only_its_own_rows(store, workspace, database, log):
    teas = store([f"tea {number}" for number in range(500)])
    teas.mark("tea 499", "reject")
    log.unlink()
    wipe_page(database, b"We like tea 250.")
    _, loss = workspace.check(repair=True)
    assert (loss.repaired, "harvester rerank teas" in loss.remedy) == (False, True)
    rows = teas.rows().rows
    assert (len(rows), rows[-1].mark) == (500, "reject")
    assert 0 < sum(not row.evidence for row in rows) < 30
    assert "lost to damage" in teas.overview().harvest.notes[0]


def test_two_damaged_copies_fill_each_others_gaps_and_a_real_loss_is_counted(store, workspace, database, log):
    teas = store(["Assam"])
    for name in "Keemun", "Sencha", "Nilgiri", "Ceylon":
        teas.mark(name, "accept")
    for path, names in (database, [b"Keemun", b"Nilgiri"]), (log, [b"Sencha", b"Nilgiri"]):
        for name in names:
            alter(path, name, name.upper())
    found = workspace.check(repair=True)
    assert [damage.part for damage in found] == [database.name, log.name]
    assert "1 of the 5 steps" in found[0].remedy
    assert [str(step) for step in teas.history()] == ["accept Keemun", "accept Sencha", "accept Ceylon"]
    assert workspace.check() == []


def test_with_both_copies_unreadable_the_repair_does_not_claim_the_marks(store, workspace, database, log):
    store(["Assam"]).mark("Assam", "reject")
    log.unlink()
    wipe_page(database, b'"decision"')
    assert "may be lost" in workspace.check()[0].remedy


def test_an_older_backup_is_noticed_and_brought_forward(store, workspace, database, tmp_path):
    teas = store(["Assam", "Sencha"])
    shutil.copy(database, tmp_path / "backup")
    teas.mark("Assam", "reject")
    shutil.copy(tmp_path / "backup", database)
    with pytest.raises(WorkspaceError, match="older backup"):
        teas.mark("Sencha", "reject")
    workspace.check(repair=True)
    assert teas.find("Assam").mark == "reject"


@pytest.mark.parametrize("kept", [0, -5], ids=["emptied", "cut short"])
def test_the_next_write_catches_the_spare_copy_up(store, workspace, database, log, kept):
    teas = store(["Assam", "Sencha"])
    teas.mark("Assam", "reject")
    log.write_bytes(log.read_bytes()[:kept])
    assert workspace.check() == []
    teas.mark("Sencha", "reject")
    database.unlink()
    workspace.check(repair=True)
    assert [str(step) for step in teas.history()] == ["reject Assam", "reject Sencha"]


def test_a_damaged_index_is_rebuilt_and_marks_can_be_made_meanwhile(corrected, cli):
    before = cli("harvest", "ciders", "--no-save", "--rounds", 1).out
    largest = max((corrected.folder / "index").iterdir(), key=lambda path: path.stat().st_size)
    largest.write_bytes(largest.read_bytes()[:-100])
    assert "harvester check --repair" in cli("harvest", "ciders").err
    assert cli("mark", "cheeses", "Pellam", "--accept").status == 0
    printed = cli("check")
    assert (printed.status, f"index/{largest.name}" in printed.out) == (1, True)
    assert cli("check", "--repair").status == 0
    assert cli("harvest", "ciders", "--no-save", "--rounds", 1).out == before


def test_a_damaged_web_cache_keeps_its_readable_pages(workspace):
    cache, urls = Cache(workspace.folder / "web", WebOptions()), [f"http://farm.test/{number}" for number in range(30)]
    for number, url in enumerate(urls):
        cache.put(Answer(url, 200, {"location": f"page {number}"}, random.Random(number).randbytes(900)))
    assert workspace.check() == []
    wipe_page(workspace.folder / "web/answers.sqlite", b"page 15")
    assert [(damage.part, damage.repaired) for damage in workspace.check()] == [("web/answers.sqlite", False)]
    workspace.check(repair=True)
    assert (workspace.check(), 25 <= sum(cache.get(url) is not None for url in urls) < 30) == ([], True)
