"""A real Dask scheduler and workers, as processes that listen on loopback only."""

import json
import os
import signal
import subprocess
import sys
import time

import pytest

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


class Cluster:
    def __init__(self, folder):
        self.folder, self.workers = folder, []
        self.scheduler = self._start("scheduler", "--port", "0", "--scheduler-file", "scheduler.json")

    def connect(self):
        from distributed import Client

        self.client = Client(scheduler_file=str(self.folder / "scheduler.json"), timeout=60, set_as_default=False)
        self.address = json.loads((self.folder / "scheduler.json").read_text())["address"]

    def keep_workers(self, count):
        self.workers = [worker for worker in self.workers if worker.poll() is None]
        for _ in range(count - len(self.workers)):
            self.workers.append(self._start("worker", self.address, "--no-nanny", "--nthreads", "1"))
        deadline = time.monotonic() + 60
        while len(self.client.nthreads()) != count:
            assert time.monotonic() < deadline, "the workers did not join"
            time.sleep(0.05)

    def exit_codes(self):
        return {worker.poll() for worker in self.workers}

    def kill(self, *processes):
        for process in processes:
            process.kill()
            process.wait()

    def _start(self, *arguments):
        return subprocess.Popen(
            [sys.executable, "-m", "dask", *arguments, *LOOPBACK],
            cwd=self.folder,
            env=os.environ | {"DASK_TEMPORARY_DIRECTORY": str(self.folder)},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )


def _running(folder):
    pytest.importorskip("distributed", reason="needs the cluster extra")
    cluster = Cluster(folder)
    try:
        cluster.connect()
        with cluster.client:
            yield cluster
    finally:
        cluster.kill(*cluster.workers, cluster.scheduler)


@pytest.fixture(scope="module")
def _lasting_cluster(tmp_path_factory):
    yield from _running(tmp_path_factory.mktemp("cluster"))


@pytest.fixture
def cluster(_lasting_cluster):
    """With two workers. Any that an earlier test killed are replaced."""
    _lasting_cluster.keep_workers(2)
    return _lasting_cluster


@pytest.fixture
def empty_cluster(tmp_path_factory):
    """A scheduler of the test's own, without workers."""
    yield from _running(tmp_path_factory.mktemp("cluster"))


@pytest.fixture
def die_once(tmp_path):
    """The first worker to call this kills itself."""
    token = tmp_path / "token"
    token.touch()

    def die():
        try:
            token.unlink()
        except FileNotFoundError:
            return
        os.kill(os.getpid(), signal.SIGKILL)

    return die
