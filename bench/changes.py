"""Small changes to the general corpus, and counts of a large class in it: python -m bench.changes [--floor SECONDS]

Times are in Python, with the index in the page cache. The processor's time adds up all threads.
"""

from __future__ import annotations

import argparse
import shutil
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from bench.data import data_path
from bench.figures import in_floors
from bench.tables import print_table
from bench.timing import one_floor, timed
from harvester import Workspace

_TARGET = 1 / 16  # of a floor, for changing or forgetting one file


def append_to(page: Path) -> None:
    text = page.read_text("utf-8")
    page.unlink()  # it may be a link into the corpus
    page.write_text(f"{text}\n\nIt was revised at {time.time()}.", "utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--floor", type=float, help="one floor in seconds; measured unless given")
    floor, rows = parser.parse_args().floor or one_floor(), []

    def measure(name: str, action: Callable[[], object], target: float | None = None) -> None:
        started = time.process_time()
        seconds = timed(action)
        busy = time.process_time() - started
        rows.append((name, seconds, in_floors(seconds, floor, target), busy, in_floors(busy, floor, target)))

    with tempfile.TemporaryDirectory() as folder:
        pages, workspace = Path(folder) / "pages", Workspace(Path(folder) / "workspace")
        shutil.copytree(data_path("general"), pages, copy_function=lambda file, link: Path(link).symlink_to(file))
        workspace.index(pages)
        first, second = sorted((pages / "articles").iterdir())[100:102]
        measure("forget one file", lambda: workspace.forget(first), _TARGET)
        for name in ("change one file", "change it again"):
            append_to(second)
            measure(name, lambda: workspace.index(pages), _TARGET)
        (pages / "new.txt").write_text("Ports such as Lima and Osaka grew.", "utf-8")
        measure("add one file", lambda: workspace.index(pages))

        members = len(workspace.harvest("cities", ["Paris", "Tokyo", "Lima"]).accepted)
        for field in ("folder", "month", "document"):
            anew = Workspace(workspace.folder)  # which remembers no mentions
            measure(f"count {members:,} members by {field}", partial(anew.count_table, "cities", field))
    print_table(("step", "seconds", "floors", "processor seconds", "floors"), rows)


if __name__ == "__main__":
    main()
