"""Times the export of a large made-up class in each list format: python -m bench.exports"""

from __future__ import annotations

import random
import statistics
import tempfile
from functools import partial
from pathlib import Path

from bench.figures import at_most
from bench.tables import print_table
from bench.timing import command
from harvester import Candidate, ClassSpec, Evidence, Harvest, Workspace
from harvester.exporters import FORMATS
from harvester.kb.records import Request
from harvester.model.harvest import Stop

ROWS = 100_000
REPEATS = 3
TARGET = 2  # seconds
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


def main() -> None:
    formats = [name for name in FORMATS if name not in ("conll", "html")]
    with tempfile.TemporaryDirectory() as folder:
        harvest = made_up_harvest(ROWS)
        Workspace(folder).knowledge.save(harvest, Request(harvest.spec))

        def export(name: str) -> float:
            output = Path(folder, f"moths{FORMATS[name].suffix}")
            return command("export", "moths", "-f", name, "-o", output, "-w", folder).seconds

        seconds = [statistics.median(export(name) for _ in range(REPEATS)) for name in formats]
    cells = [at_most(each, TARGET, ".2f") for each in seconds]
    print_table((f"{ROWS:,} names as", *formats, "target"), [("seconds", *cells, TARGET)])


if __name__ == "__main__":
    main()
