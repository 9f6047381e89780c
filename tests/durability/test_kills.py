"""A few of the kill points that `bench/kills.py` tries by the hundred, and the worst moments for Ctrl-C."""

import random
import signal
import subprocess
import sys

import pytest

pytest.importorskip("fcntl", reason="signals to a process group need POSIX")

from bench import kills
from harvester.files import replacing


@pytest.mark.parametrize(
    "setup",
    [kills.index_of_changed_and_deleted_files, kills.harvest_of_a_marked_class, kills.mark, kills.export_to_a_folder],
)
def test_a_killed_command_loses_nothing_and_can_be_run_again(setup, tmp_path):
    scene, chance = kills.Scene(setup, tmp_path), random.Random(1)
    for number in kills.SIGNALS:
        assert [failure for kill in kills.kill_until_it_lands(scene, number, chance) for failure in kill.failures] == []


def test_the_judge_notices_a_command_that_is_not_safe_to_repeat(tmp_path):
    def undo(space, home, out):
        kills.mark(space, home, out)
        return ["undo", "cheeses"]

    scene = kills.Scene(undo, tmp_path)
    assert "running it again gives other decisions than one whole run" in scene.judge(acknowledged=True)


@pytest.mark.parametrize(
    "moment",
    [
        "import slow",
        "Finalised()",
        "try: interrupt()\n    except BaseException: raise RuntimeError('disguised')",
        "try: interrupt()\n    finally: interrupt()",
    ],
)
def test_ctrl_c_ends_quietly_wherever_it_strikes(moment, tmp_path):
    (tmp_path / "slow.py").write_text(
        "import signal\ntry: signal.raise_signal(signal.SIGINT)\nexcept BaseException: print('an import saw it')"
    )
    script = f"""
import signal, sys, time
from harvester.cli.interrupts import run_interruptibly
signal.signal(signal.SIGINT, signal.default_int_handler)
def interrupt(): signal.raise_signal(signal.SIGINT)
class Finalised:
    def __del__(self): interrupt()
def action():
    {moment}
    time.sleep(20)
    return 0
sys.exit(run_interruptibly(action))
"""
    ended = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True)
    assert (ended.returncode, ended.stdout, ended.stderr) == (130, "", "")


def test_nothing_slow_is_imported_before_ctrl_c_is_handled():
    script = "import sys, harvester.cli; print(*sorted(m for m in sys.modules if m.startswith(('harvester', 'typer'))))"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout.split()
    assert loaded == ["harvester", "harvester.cli", "harvester.cli.interrupts"]


def test_a_killed_writers_draft_is_cleared_and_a_living_ones_is_not(tmp_path):
    script = """
import os, pathlib
from harvester.files import replacing
with replacing(pathlib.Path("old.txt")) as file:
    os.kill(os.getpid(), 9)
"""
    assert subprocess.run([sys.executable, "-c", script], cwd=tmp_path).returncode == -signal.SIGKILL
    assert len(list(tmp_path.iterdir())) == 1
    with replacing(tmp_path / "a.txt") as first, replacing(tmp_path / "b.txt") as second:
        first.write(b"a")
        second.write(b"b")
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"a.txt": "a", "b.txt": "b"}
