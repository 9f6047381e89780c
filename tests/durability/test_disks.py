"""Full disks and read-only folders."""

import json
import os
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest
from durability_kit import COMMAND, EXPORTERS, READERS, WRITERS, decisions, files_in, lists, with_pattern

from harvester import Workspace

resource = pytest.importorskip("resource", reason="limits and permissions here are POSIX's")


@pytest.fixture
def room(monkeypatch):
    """Within its block, no file can be written past so many bytes."""
    monkeypatch.setattr(sys, "dont_write_bytecode", True)  # Python would keep a file that was cut short

    @contextmanager
    def limit(size):
        usual = resource.getrlimit(resource.RLIMIT_FSIZE)
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, usual[1]))
        try:
            yield
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, usual)

    return limit


def state(workspace):
    return decisions(workspace.folder), lists(workspace.folder), workspace.status().sources


def old_exports():
    Path("out").mkdir()
    for name in (*(command[-1] for command in EXPORTERS), "out/cheeses.lst"):
        Path(name).write_text("old")
    return files_in("out")


@pytest.mark.parametrize("size", [0, 5_000], ids=["at once", "midway"])
def test_a_full_disk_fails_every_writing_command_and_harms_nothing(corrected, cli, room, size):
    before, names = state(corrected), files_in(corrected.folder).keys()
    for command in with_pattern(WRITERS, corrected):
        with room(size):
            printed = cli(*command)
        assert (printed.status, printed.out) == (1, ""), command
        assert printed.err.startswith("Error: ") and str(corrected.folder) in printed.err
        assert state(corrected) == before, command
    assert (corrected.check(), files_in(corrected.folder).keys()) == ([], names)


def test_a_disk_that_fills_during_the_commit_is_rolled_back(corrected, cli, room):
    before = state(corrected)
    with room(corrected.knowledge.database.path.stat().st_size):
        assert cli("harvest", "ciders", "--rounds", 1).status == 1
    assert (state(corrected), corrected.check()) == (before, [])


def test_a_full_disk_leaves_the_users_old_files(corrected, cli, room):
    before = old_exports()
    for command in EXPORTERS:
        with room(40):  # enough for the gazetteer's first file, and not for its second
            printed = cli(*command)
        assert (printed.status, "has room" in printed.err) == (1, True), command
        assert files_in("out") == before, command


def test_a_repair_with_no_room_leaves_the_damaged_file(corrected, cli, room):
    with corrected.knowledge.database.path.open("r+b") as file:
        file.write(b"damage")
    before = files_in(corrected.folder)
    with room(60_000):
        assert "has room" in cli("check", "--repair").err
    assert files_in(corrected.folder) == before


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_output_to_a_full_disk_is_an_error(store):
    store(["Assam"])
    with Path("/dev/full").open("w") as full:
        environment = os.environ | {"PYTHONUNBUFFERED": ""}
        ended = subprocess.run([*COMMAND, "export"], stdout=full, stderr=subprocess.PIPE, text=True, env=environment)
    assert (ended.returncode, ended.stderr) == (1, "Error: No space left on device. Free some, or write elsewhere.\n")


def test_a_read_only_workspace_can_be_read_and_refuses_writers(corrected, tmp_path):
    # Root writes anywhere, unless it gives up the capability to.
    as_plain_user = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"] * (os.geteuid() == 0)
    if as_plain_user and not shutil.which("setpriv"):
        pytest.skip("root needs setpriv to obey permissions")
    script = """
import contextlib, io, json, sys
from harvester.cli.app import run
for command in json.loads(sys.argv[1]):
    with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()) as err:
        status = run(command)
    print(json.dumps([status, err.getvalue()]))
"""
    writers = [*with_pattern(WRITERS, corrected), *EXPORTERS, ["index", "more.txt", "-w", "out/new"]]
    old_exports()
    before = files_in(tmp_path)
    paths = list(tmp_path.rglob("*"))
    for path in paths:
        path.chmod(0o555)
    try:
        arguments = [*as_plain_user, sys.executable, "-c", script, json.dumps(READERS + writers)]
        printed = subprocess.run(arguments, stdout=subprocess.PIPE, check=True).stdout
    finally:
        for path in paths:
            path.chmod(0o755)
    for command, (status, err) in zip(READERS + writers, map(json.loads, printed.splitlines()), strict=True):
        assert status == (command in writers), (command, err)
        assert not status or "read-only" in err or "Permission denied" in err, (command, err)
    assert files_in(tmp_path) == before


def test_an_export_cannot_replace_the_marks(corrected, cli):
    for name in "knowledge.sqlite", "decisions.log":
        assert cli("export", "--format", "txt", "-o", f".harvester/{name}").status == 2
    assert Workspace().check() == []
