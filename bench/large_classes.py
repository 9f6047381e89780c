"""Classes of thousands in the large corpora, each harvested and saved by a fresh process: python -m bench.large_classes

These have no gold lists. For companies, the names that end in a legal suffix stand in for one.
"""

from __future__ import annotations

import re
import shutil
import tempfile
from pathlib import Path

import numpy as np

from bench.data import work_folder
from bench.figures import at_least, in_floors
from bench.sweep_cases import open_index
from bench.tables import print_table
from bench.timing import command, one_floor
from harvester import Workspace
from harvester.text.folding import fold_name

_HARVESTS = (
    ("general", "cities", ("Paris", "Chicago", "Tokyo")),
    ("general", "cities", ("Leeds", "Kobe", "Tucson")),
    ("general", "films", ("Casablanca", "Jaws", "Titanic")),
    ("medical", "diseases", ("asthma", "diabetes", "hypertension")),
    ("news", "companies", ("IBM", "Texaco", "Boeing")),
)
_WITH_SUFFIX = re.compile(r"\b(?:[A-Z][\w&'-]* ){1,5}(?:Inc|Corp|Ltd|Plc)\b")
_WANTED_SHARE = 0.6


def names_with_a_suffix(corpus: str) -> set[str]:
    """Runs of capitalised words, found without the lexicon."""
    text = open_index(corpus).documents
    passages = text.texts(*text.bounds(np.arange(text.size("passages"))))
    return {fold_name(name) for passage in passages for name in _WITH_SUFFIX.findall(passage)}


def main() -> None:
    floor, table = one_floor(), []
    with tempfile.TemporaryDirectory(dir=work_folder()) as scratch:
        for corpus, name, seeds in _HARVESTS:
            work = Path(scratch, corpus)
            if not work.exists():
                open_index(corpus)
                shutil.copytree(work_folder() / f"sweep-{corpus}" / "index", work / "index")
            ran = command("harvest", name, *(f"--seed={seed}" for seed in seeds), "--fresh", "-w", work)
            result = Workspace(work).load(name)
            left = result.completeness
            costs = in_floors(ran.seconds, floor, 1 / 2), f"{ran.memory / 1e9:.1f} GB"
            table.append((corpus, name, ", ".join(seeds), f"{len(result.accepted):,}", f"{left.unfound:,}", *costs))
    print_table(("corpus", "class", "seeds", "accepted", "said to be left", "floors (target 1/2)", "memory"), table)
    wanted = names_with_a_suffix(corpus)
    found = wanted & {fold_name(spelling) for row in result.accepted for spelling in (row.name, *row.aliases)}
    share = at_least(len(found) / len(wanted), _WANTED_SHARE, ".0%")
    print(f"One floor took {floor:.1f} s. Of {len(wanted):,} names in the news that end in Inc, Corp, Ltd or Plc,")
    print(f"{share} are accepted (target {_WANTED_SHARE:.0%}).")


if __name__ == "__main__":
    main()
