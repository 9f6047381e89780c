"""Speed on the general corpus, in floors of the same run: python -m bench.speed"""

from __future__ import annotations

import io
import shutil
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

from bench.cases import unpack
from bench.figures import in_floors
from bench.tables import print_table
from bench.timing import command, one_floor, size, time_fresh_harvests, time_harvests, timed
from harvester import Workspace

_REPEATS = 3


def _repeated(action: Callable[[], object]) -> float:
    return median(timed(action) for _ in range(_REPEATS))


def main() -> None:
    corpus = unpack() / "general"
    floors, builds = [one_floor()], []
    rows: list[tuple[str, float, float | None]] = []  # what was timed, seconds, and the target in floors
    with tempfile.TemporaryDirectory() as scratch:
        work, pages = Path(scratch, "work"), Path(scratch, "pages")
        workspace, run = Workspace(work), partial(_in_workspace, work)
        for _ in range(_REPEATS):
            shutil.rmtree(work, ignore_errors=True)
            builds.append(command("index", corpus, "-w", work))
            floors.append(one_floor())
        stored = size(work)
        rows.append(("`index`", median(build.seconds for build in builds), 1.5))
        rows.append(("`index`, nothing changed", _repeated(partial(run, "index", corpus)), 1 / 16))
        rows.append(("the same in Python", _repeated(partial(workspace.index, corpus)), None))

        (times,) = time_harvests([work])
        rows += [(f"median of {len(times)} harvests, in Python", median(times), 1 / 40), ("slowest", max(times), 1 / 5)]
        fresh = time_fresh_harvests(work)
        rows.append((f"`harvest`, saved, median of {len(fresh)} other classes", median(fresh), 1 / 10))
        for arguments, call in (
            (("show", "spices"), lambda: workspace["spices"].rows(limit=50)),
            (("why", "spices", "cumin"), partial(workspace.why, "spices", "cumin")),
            (("export", "spices", "--format", "csv"), lambda: workspace.export("spices", io.StringIO(), "csv")),
        ):
            rows.append((f"`{arguments[0]}`", _repeated(partial(run, *arguments)), 1 / 40))
            rows.append(("the same in Python", _repeated(call), None))
        rows.append(("`--help`", _repeated(partial(command, "--help")), 1 / 40))

        pages.mkdir()
        for page in sorted((corpus / "web").iterdir())[:10]:
            shutil.copy(page, pages)
        rows.append(("`index`, ten new pages", timed(partial(run, "index", corpus, pages)), 1 / 5))

    unit, table = median(floors), []
    for name, seconds, target in rows:
        wanted = "" if target is None else f"{target}" if target >= 1 else f"1/{1 / target:.0f}"
        table.append((name, seconds, in_floors(seconds, unit, target), wanted))
    print(f"One floor took {unit:.1f} s. Indexing held at most {max(b.memory for b in builds) / 1e9:.2f} GB", end=" ")
    print(
        f"over all processes (target 2),\nand stored {stored / 1e6:.0f} MB for {size(corpus) / 1e6:.0f} MB of input.\n"
    )
    print_table(("", "seconds", "floors", "target"), table)


def _in_workspace(work: Path, *arguments: object) -> None:
    command(*arguments, "-w", work)


if __name__ == "__main__":
    main()
