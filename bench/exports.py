"""Time the review calls and each list format on a large made-up class: python bench/exports.py [ROWS]"""

from __future__ import annotations

import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from harvester import Candidate, ClassSpec, Evidence, Harvest, Workspace
from harvester.exporters import FORMATS
from harvester.kb.records import Request
from harvester.model.harvest import Stop

REPEATS = 3
QUOTES_EACH = 3
ASSESSORS = ("pmi", "signatures", "walk", "redundancy", "lists", "shape")


def made_up_harvest(size: int) -> Harvest:
    """Every row is accepted and has three quotations and six scores. One in five has an alias."""
    chance = random.Random(0)
    syllables = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiouö"]

    def word() -> str:
        return "".join(chance.choices(syllables, k=4)).title()

    def quotes(name: str) -> list[Evidence]:
        text = f"The survey recorded moths such as {name} along the edge of the wood, though never after the frosts."
        return [
            Evidence(f"/surveys/{n}.html", text, "rules", 34, 34 + len(name), "such as _") for n in range(QUOTES_EACH)
        ]

    candidates = [
        Candidate(
            name := f"{word()} {word()}",
            confidence=1 - rank / size,
            accepted=True,
            aliases=(word(),) if rank % 5 == 0 else (),
            extractors=("rules", "lists"),
            scores={assessor: chance.random() for assessor in ASSESSORS},
            load_evidence=partial(quotes, name),
        )
        for rank in range(size)
    ]
    return Harvest("moths", ClassSpec("moths"), candidates, Stop.NOTHING_NEW)


def report(label: str, action: Callable[[], object], repeats: int = REPEATS) -> None:
    seconds, busy = [], []
    for _ in range(repeats):
        started, used = time.perf_counter(), sum(os.times()[:4])
        action()
        seconds.append(time.perf_counter() - started)
        busy.append(sum(os.times()[:4]) - used)
    print(f"{label:32}{statistics.median(seconds):8.3f} s{statistics.median(busy):8.2f} s of CPU", flush=True)


def main() -> None:
    size = int(sys.argv[1]) if len(sys.argv) > 1 else 100_000
    harvest = made_up_harvest(size)
    with tempfile.TemporaryDirectory() as folder:
        workspace = Workspace(folder)
        print(f"{size:,} rows; median of {REPEATS} runs. Commands are timed as fresh processes.")
        report("save", lambda: workspace.knowledge.save(harvest, Request(harvest.spec)), repeats=1)
        moths, name = workspace["moths"], harvest.candidates[size // 2].name
        unmarked = [candidate.name for candidate in harvest.candidates[-REPEATS:]]
        del harvest.candidates[:]
        report("first page", lambda: moths.rows(limit=100))
        report("last page", lambda: moths.rows(offset=size - 100, limit=100))
        report("search", lambda: moths.rows(search="kalo", limit=100))
        report("one row's evidence", lambda: moths.evidence(name))
        report("mark", lambda: moths.mark(unmarked.pop(), "accept"))
        report("undo", moths.undo)

        def command(*arguments: str) -> Callable[[], object]:
            line = [sys.executable, "-m", "harvester", *arguments, "-w", folder]
            return partial(subprocess.run, line, check=True, capture_output=True)

        report("harvester show", command("show", "moths"))
        report("harvester why", command("why", "moths", name))
        for kind in sorted(FORMATS.keys() - {"conll", "html"}):
            output = Path(folder, f"moths{FORMATS[kind].suffix}")
            report(f"harvester export -f {kind}", command("export", "moths", "-f", kind, "-o", str(output)))


if __name__ == "__main__":
    main()
