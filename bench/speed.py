"""Speed on the general corpus, in floors of the same run: python -m bench.speed"""

from __future__ import annotations

import contextlib
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import psutil

from bench.cases import cases_of, unpack, yardstick
from bench.quality import print_table
from harvester import Workspace


def timed(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def command(*arguments: object) -> tuple[float, int]:
    """Seconds for a fresh process, and the most memory that it and its workers held at once."""
    start, peak = time.perf_counter(), 0
    process = psutil.Popen(
        [sys.executable, "-m", "harvester", *map(str, arguments)], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    while True:
        try:
            if process.wait(0.25):
                sys.exit(f"harvester {arguments[0]} failed")
            return time.perf_counter() - start, peak
        except psutil.TimeoutExpired:
            with contextlib.suppress(psutil.NoSuchProcess):
                peak = max(peak, sum(each.memory_info().rss for each in (process, *process.children(recursive=True))))


def size(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


def main() -> None:
    from floor import floor

    corpus = unpack() / "general"
    unit = min(floor(corpus) for _ in range(2))
    with tempfile.TemporaryDirectory() as scratch:
        work, pages = Path(scratch, "work"), Path(scratch, "pages")
        seconds: dict[str, float] = {}
        seconds["index"], memory = command("index", corpus, "-w", work)
        stored = size(work)
        seconds["index again, nothing changed"] = command("index", corpus, "-w", work)[0]

        workspace = Workspace(work)
        specs = [case.spec for case in cases_of([gold for gold in yardstick() if gold["corpus"] == "general"], 1)]
        times = [timed(partial(workspace.harvest, spec.name, spec.seeds, save=False)) for spec in specs]
        seconds[f"median of {len(times)} harvests, in Python"] = statistics.median(times)
        seconds["slowest of them"] = max(times)

        seconds["`harvest`, saved, as a fresh process"] = command("harvest", "rivers", "--seed", "Nile", "-w", work)[0]
        for name, *arguments in (
            ("show", "rivers"),
            ("why", "rivers", "Nile"),
            ("export", "rivers", "--format", "csv"),
            ("--help",),
        ):
            seconds[f"`{name}`"] = command(name, *arguments, *(("-w", work) if arguments else ()))[0]
        pages.mkdir()
        for page in sorted((corpus / "web").iterdir())[:10]:
            shutil.copy(page, pages)
        seconds["index again, ten new pages"] = command("index", corpus, pages, "-w", work)[0]
    print(f"One floor: {unit:.1f} s. Indexing held {memory / 1e9:.1f} GB.")
    print(f"It stored {stored / 1e6:.0f} MB for {size(corpus) / 1e6:.0f} MB of input.\n")
    floors = {
        name: f"{value / unit:.1f}" if value > unit else f"1/{unit / value:.1f}" for name, value in seconds.items()
    }
    print_table(("", "seconds", "floors"), [(name, f"{value:.2f}", floors[name]) for name, value in seconds.items()])


if __name__ == "__main__":
    main()
