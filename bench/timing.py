"""Clocks for the speed benchmarks."""

from __future__ import annotations

import contextlib
import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import psutil

from bench.cases import cases_of, unpack, yardstick
from harvester import Workspace

# Classes that are not in the yardstick, each with a seed.
_OTHERS = {"spices": "cumin", "volcanoes": "Etna", "board games": "chess", "painters": "Monet", "deserts": "Sahara"}


class Cost(NamedTuple):
    seconds: float
    memory: int  # the most that the process and its workers held at once, mapped files included


def timed(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def one_floor() -> float:
    from floor import floor

    return float(floor(unpack() / "general"))


def as_installed() -> dict[str, str]:
    """The environment, less a setting under which each process would compile the whole package again."""
    return {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}


def command(*arguments: object) -> Cost:
    """Run harvester as a fresh process."""
    start, peak, ended = time.perf_counter(), 0, threading.Event()
    line = [sys.executable, "-m", "harvester", *map(str, arguments)]
    process = psutil.Popen(line, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, env=as_installed())

    def watch() -> None:
        nonlocal peak
        while not ended.wait(0.2):
            with contextlib.suppress(psutil.NoSuchProcess):
                peak = max(peak, sum(each.memory_info().rss for each in (process, *process.children(recursive=True))))

    threading.Thread(target=watch, daemon=True).start()
    errors = process.communicate()[1]
    ended.set()
    if process.returncode:
        sys.exit(f"harvester {arguments[0]} failed: {errors.decode()}")
    return Cost(time.perf_counter() - start, peak)


def time_harvests(folders: list[Path], corpus: str = "general", every: int = 1) -> list[list[float]]:
    """Seconds for each query in each workspace. They take turns, so that a busy moment weighs on all alike."""
    specs = [case.spec for case in cases_of([gold for gold in yardstick() if gold["corpus"] == corpus], 1)][::every]
    workspaces = list(map(Workspace, folders))
    times = [[timed(partial(each.harvest, s.name, s.seeds, save=False)) for each in workspaces] for s in specs]
    return [list(column) for column in zip(*times, strict=True)]


def time_fresh_harvests(folder: Path) -> list[float]:
    return [command("harvest", name, "--seed", seed, "-w", folder).seconds for name, seed in _OTHERS.items()]


def size(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())
