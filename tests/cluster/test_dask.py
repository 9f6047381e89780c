"""Indexing and tagging on a real cluster."""

import json
import os
import signal
import socket
import subprocess
import sys

import pytest

from harvester import HarvesterError, UsageError, Workspace
from harvester.readers import ReadOptions
from harvester.taggers.tagger import Tagger
from harvester.workers import Workers

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="kills with signals")


def test_tagging_gives_the_same_bytes_though_a_worker_dies_within_a_task(cli, cluster, examples, tmp_path, die_once):
    text = (examples / "valley" / "newsletter.txt").read_text("utf-8")
    posts = (json.dumps({"text": f"Post {number}. {text}", "unread": "." * 20_000}) for number in range(200))
    (tmp_path / "posts.jsonl").write_text("\n".join(posts) + "\n{broken\n")

    def die_after_decoding():
        decode = Tagger._tag_pieces
        Tagger._tag_pieces = lambda *arguments: (decode(*arguments), die_once())[0]

    cluster.client.run(die_after_decoding)
    command = ["tag", examples / "valley", "posts.jsonl", "--model", "entities"]
    local = cli(*command, "--workers", 1)
    assert (local.status, "posts.jsonl#200\t" in local.out, "Skipped posts.jsonl#201" in local.err) == (0, True, True)
    assert cli(*command, "--cluster", cluster.address) == local
    assert cluster.exit_codes() == {None, -signal.SIGKILL}


def test_indexing_gives_the_same_harvests_though_a_worker_dies_within_a_task(cli, cluster, valley, examples, die_once):
    pages = str(examples / "valley")

    def die_on_storing_what_was_read():
        read = []

        def watch(event, arguments):
            if event == "open" and str(arguments[0]).startswith(pages):
                read.append(arguments[0])
            elif event == "open" and read and str(arguments[0]).startswith(folder):
                die_once()

        sys.addaudithook(watch)

    spread = Workspace("spread")
    folder = str(spread.folder.resolve())
    cluster.client.run(die_on_storing_what_was_read)
    printed = cli("index", pages, "--queries", examples / "searches.tsv", "--cluster", cluster.address, "-w", "spread")
    assert printed.status == 0, printed.err
    assert cluster.exit_codes() == {None, -signal.SIGKILL}
    assert cli("check", "-w", "spread").status == 0
    for request in {"seeds": ["Greywether"]}, {}:
        local, remote = (each.harvest("cheeses", **request).candidates for each in (valley, spread))
        assert len(local) > 10
        assert [(row, row.evidence) for row in remote] == [(row, row.evidence) for row in local]


def test_arguments_and_errors_cross_unchanged(cluster):
    looks_like_a_task = [(len, "abc"), {"key": (abs, -1)}]
    with Workers(cluster=cluster.address).pool() as pool:
        assert pool.size == 2
        assert list(pool.map(pow, range(20), pool.share(2))) == [number**2 for number in range(20)]
        assert pool.submit(list, looks_like_a_task).result() == looks_like_a_task
        with pytest.raises(UsageError, match="Unknown encoding"):
            pool.submit(ReadOptions, None, None, None, "runes").result()


@pytest.mark.skipif(sys.platform != "linux", reason="needs /proc")
def test_storage_that_is_not_shared_is_refused(cluster, tmp_path, monkeypatch):
    class OwnFolder(type(tmp_path)):
        """Spelled the same everywhere, yet each process's own working folder."""

        def resolve(self):
            return type(tmp_path)(self)

    monkeypatch.chdir(tmp_path)
    (tmp_path / "page.txt").write_text("Here only.")
    own, workers = OwnFolder("/proc/self/cwd"), Workers(cluster=cluster.address)
    with pytest.raises(HarvesterError, match=r"does not see .*page.txt"), workers.pool([own / "page.txt"]):
        pass
    with pytest.raises(HarvesterError, match="cannot write to this machine's"), workers.pool(output=own):
        pass
    with workers.pool([tmp_path / "page.txt"], tmp_path):
        assert list(tmp_path.iterdir()) == [tmp_path / "page.txt"]


@pytest.mark.parametrize(("installed", "message"), [("0.0.1", "has harvester 0.0.1"), (None, "has no harvester")])
def test_a_worker_with_another_installation_is_named(cluster, tmp_path, installed, message):
    if installed:
        (tmp_path / "instance_harvester.dist-info").mkdir()
        (tmp_path / "instance_harvester.dist-info" / "METADATA").write_text(f"Version: {installed}\n")
    worker = min(cluster.client.nthreads())

    def swap_path(path):
        before, sys.path[:] = sys.path[:], path
        return before

    kept = [entry for entry in cluster.client.run(lambda: sys.path)[worker] if "-packages" not in entry]
    before = cluster.client.run(swap_path, [str(tmp_path), *kept], workers=[worker])[worker]
    try:
        with pytest.raises(HarvesterError, match=f"{worker} {message}"), Workers(cluster=cluster.address).pool():
            pass
    finally:
        cluster.client.run(swap_path, before, workers=[worker])


def test_a_cluster_that_has_or_loses_nothing_to_work_with_is_explained(empty_cluster, monkeypatch):
    monkeypatch.setattr("harvester.workers.cluster.FIRST_WORKER_SECONDS", 0)
    monkeypatch.setattr("harvester.workers.cluster.NEXT_WORKER_SECONDS", 0.5)
    workers = Workers(cluster=empty_cluster.address)
    with pytest.raises(HarvesterError, match="has no workers"), workers.pool():
        pass
    empty_cluster.keep_workers(1)
    with workers.pool() as pool:
        doomed = pool.submit(os._exit, 1)
        with pytest.raises(HarvesterError, match="has no workers"):
            doomed.result()
        empty_cluster.kill(empty_cluster.scheduler)
        with pytest.raises(HarvesterError, match="Lost the scheduler"):
            doomed.result()


def test_an_absent_scheduler_or_extra_is_explained(cli, monkeypatch):
    pytest.importorskip("distributed", reason="needs the cluster extra")
    monkeypatch.setattr("harvester.workers.cluster.CONNECT_SECONDS", 0.2)

    def refusal(address):
        printed = cli("tag", "-", "--model", "entities", "--cluster", address, stdin=b"We like Lisbon.")
        assert printed.status and not printed.out
        return printed.err

    with socket.socket() as held:  # bound, so that nothing else can answer there
        held.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{held.getsockname()[1]}"
        for wrong in address, f"http://{address}", "127.0.0.1:port":
            assert f"Cannot reach a Dask scheduler at {wrong}" in refusal(wrong)
        command = [
            sys.executable,
            "-m",
            "harvester",
            "tag",
            __file__,
            "-m",
            "entities",
            "--cluster",
            f"tls://{address}",
        ]
        [said] = subprocess.run(command, capture_output=True, text=True).stderr.splitlines()
        assert "TLS configuration" in said
        monkeypatch.setitem(sys.modules, "distributed", None)
        assert "[cluster]" in refusal(address)
