"""A harvest and discovery with and without a cluster, whose scheduler and two workers listen on loopback."""

# Dask's client has few annotations.
# mypy: allow-untyped-calls

from __future__ import annotations

import time
from collections.abc import Callable, Mapping
from pathlib import Path

from bench.tables import print_table
from harvester import ClassSpec
from harvester.discovery.discovering import discover_classes
from harvester.index import Index
from harvester.index.on_cluster import with_cluster
from harvester.loop import run_harvest

_CLASS = ClassSpec("cities", seeds=("Paris", "Chicago", "Tokyo"))


def _harvest(index: Index) -> object:
    return run_harvest(index, _CLASS).candidates


def _discover(index: Index) -> object:
    with index.on_workers():
        return discover_classes(index)


def _measure(action: Callable[[Index], object], folder: Path, address: str | None) -> tuple[object, list[str]]:
    started, used = time.perf_counter(), time.thread_time()
    with with_cluster(Index(folder / "index"), address) as index:
        result = action(index)
    return result, [f"{time.perf_counter() - started:.1f} s", f"{time.thread_time() - used:.1f} s"]


def compare_with_cluster(folders: Mapping[str, Path]) -> None:
    from distributed import Client, LocalCluster

    rows = []
    settings = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "worker_dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=2, threads_per_worker=1, **settings) as cluster, Client(cluster) as client:

        def tasks_and_seconds() -> tuple[int, float]:
            tasks = client.run(lambda dask_worker: dask_worker.state.executed_count)
            return sum(tasks.values()), sum(client.run(time.process_time).values())

        for name, folder in folders.items():
            for title, action in (("`harvest cities`", _harvest), ("`discover`", _discover)):
                local, alone = _measure(action, folder, None)
                before = tasks_and_seconds()
                remote, spread = _measure(action, folder, cluster.scheduler_address)
                tasks, seconds = (now - then for now, then in zip(tasks_and_seconds(), before, strict=True))
                same = "the same" if remote == local else "**different**"
                rows.append((name, title, *alone, *spread, f"{seconds:.1f} s", f"{tasks:,}", same))
    times = "local", "its processor time", "with a cluster", "the command's processor time", "the workers'"
    print_table(("", "", *times, "tasks", "result"), rows)
