"""Several processes in one workspace."""

import subprocess
import sys
from pathlib import Path

import pytest
from durability_kit import COMMAND, SEEDS

from harvester import Workspace, WorkspaceError
from harvester.index import writer


def write_notes(folder, name, count):
    Path(folder).mkdir(exist_ok=True)
    for number in range(count):
        Path(folder, f"{number}.txt").write_text(f"Shop {number} sells cheeses such as {name} and Pellam.")


def test_indexers_queue_and_none_loses_anothers_files(workspace):
    for name in "abc":
        write_notes(name, name * 5, 40)
    processes = [subprocess.Popen([*COMMAND, "index", name], stdout=subprocess.DEVNULL) for name in "abc"]
    assert [process.wait() for process in processes] == [0, 0, 0]
    assert ([source.documents for source in workspace.status().sources], workspace.check()) == ([40, 40, 40], [])


def test_while_one_process_indexes_another_can_harvest_and_mark_but_not_index(corrected, monkeypatch):
    monkeypatch.setattr(writer, "_LOCK_SECONDS", 0.05)
    script = """
import harvester
def texts():
    yield "Cheeses such as Ullgarth."
    print(flush=True)
    input()
harvester.Workspace().index_texts(texts())
"""
    with subprocess.Popen([sys.executable, "-c", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as other:
        other.stdout.readline()
        with pytest.raises(WorkspaceError, match="Another process is indexing"):
            corrected.index("more.txt")
        assert "Ullgarth" not in [row.name for row in corrected.rerank("cheeses").candidates]
        corrected["cheeses"].mark("Pellam", "accept")
        other.communicate(b"\n")
    assert "Ullgarth" in [row.name for row in corrected.rerank("cheeses").candidates]


def test_a_reader_sees_each_update_whole_or_not_at_all(workspace):
    write_notes("notes", "Nethercote", 20)
    workspace.index("notes")
    script = """
import harvester, pathlib
for edition in range(1, 16):
    for note in pathlib.Path("notes").iterdir():
        note.write_text(f"Shop {note.stem} sells cheeses such as Edition{'s' * edition} and Pellam.")
    harvester.Workspace().index("notes")
"""
    seen = set()
    with subprocess.Popen([sys.executable, "-c", script]) as other:
        while other.poll() is None:
            pellam, name = workspace.harvest("cheeses", save=False, rounds=1).candidates[:2]
            assert (pellam.hits, name.hits, workspace.check()) == (20, 20, [])
            seen |= {pellam.name, name.name}
    assert (other.returncode, len(seen) > 1) == (0, True)


def test_decisions_made_while_a_harvest_runs_are_in_the_list_that_it_saves(corrected):
    def decide_elsewhere(_round):
        for command in ["mark", "cheeses", "Pellam", "--reject"], ["rename", "cheeses", "Greywether", "Grey"]:
            subprocess.run([*COMMAND, *command], check=True, stdout=subprocess.DEVNULL)

    result = corrected.harvest("cheeses", SEEDS, rounds=1, on_round=decide_elsewhere)
    rows = {row.name: row for row in result.candidates}
    assert (rows["Pellam"].mark, rows["Pellam"].accepted, rows["Grey"].aliases) == ("reject", False, ("Greywether",))


def test_racing_markers_leave_a_whole_spare_copy(store, workspace):
    store(["Assam"])
    script = (
        "import harvester, sys; [harvester.Workspace()['teas'].mark(f'{sys.argv[1]} {n}', 'accept') for n in range(25)]"
    )
    processes = [subprocess.Popen([sys.executable, "-c", script, name]) for name in "abc"]
    while any(process.poll() is None for process in processes):
        assert workspace.check() == []
    workspace.knowledge.database.path.unlink()
    workspace.check(repair=True)
    assert Workspace()["teas"].rows(only="marked").total == 75
