"""The pool on this machine."""

import os
import signal
import subprocess
import sys
import time

import psutil
import pytest

from harvester import HarvesterError, UsageError
from harvester.readers import ReadOptions
from harvester.workers import Workers

SLEEPING = """
import os, signal, sys, time
from harvester.workers import Workers

signal.signal(signal.SIGINT, signal.default_int_handler)  # a job in the background starts deaf to it
try:
    with Workers(2).pool() as pool:
        if sys.argv[1] == "working":
            pool.submit(os.getpid).result()
        sleeps = [pool.submit(time.sleep, 600) for _ in range(2)]
        print(flush=True)
        sleeps[0].result()
except KeyboardInterrupt:
    pass
"""


@pytest.mark.parametrize("count", [1, 2])
def test_results_come_in_order_and_tasks_are_drawn_as_needed(count):
    tasks = iter(range(1000))
    with Workers(count).pool() as pool:
        squares = pool.map(pow, tasks, pool.share(2))
        assert [next(squares) for _ in range(20)] == [number**2 for number in range(20)]
        assert next(tasks) < 30
        assert (pool.size, pool.submit(os.getpid).result() == os.getpid()) == (count, count == 1)
        with pytest.raises(UsageError, match="Unknown encoding"):
            pool.submit(ReadOptions, None, None, None, "runes").result()


def test_a_worker_that_dies_is_explained():
    with pytest.raises(HarvesterError, match="fewer workers"), Workers(2).pool() as pool:
        pool.submit(os._exit, 1).result()


@pytest.mark.skipif(sys.platform == "win32", reason="needs process groups")
@pytest.mark.parametrize("moment", ["starting", "working"])
@pytest.mark.parametrize("how", ["kill", "interrupt"])
def test_workers_end_with_their_parent(how, moment):
    command = [sys.executable, "-c", SLEEPING, moment]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, start_new_session=True) as parent:
        parent.stdout.readline()
        children = psutil.Process(parent.pid).children()
        time.sleep(0.05)  # new workers are now among their imports
        parent.kill() if how == "kill" else os.killpg(parent.pid, signal.SIGINT)
        try:
            _, said = parent.communicate(timeout=30)  # the pipes close only when every child has ended
        except subprocess.TimeoutExpired:
            os.killpg(parent.pid, signal.SIGKILL)
            raise
    assert len(children) >= 2
    if how == "interrupt":
        assert (parent.returncode, said) == (0, b"")


@pytest.mark.parametrize(("count", "address"), [(0, None), (None, " "), (2, "tcp://127.0.0.1:8786")])
def test_a_wrong_choice_of_workers_is_refused(count, address):
    with pytest.raises(UsageError):
        Workers(count, address)
