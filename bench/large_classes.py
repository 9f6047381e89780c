"""Classes of thousands in the large corpora, each harvested and saved by a fresh process: python -m bench.large_classes

Each time is the median of three. These classes have no gold lists. For companies, the names that end in a legal
suffix stand in for one.
"""

from __future__ import annotations

import re
import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path
from statistics import median

import numpy as np

from bench.data import work_folder
from bench.figures import at_least, in_floors
from bench.sweep_cases import open_index
from bench.tables import print_table
from bench.timing import Cost, command, one_floor
from harvester import Result, Workspace
from harvester.text.folding import fold_name

_HARVESTS = (  # each with its target, in floors
    ("general", "cities", ("Paris", "Chicago", "Tokyo"), 1 / 4),
    ("general", "cities", ("Leeds", "Kobe", "Tucson"), 1 / 2),
    ("general", "films", ("Casablanca", "Jaws", "Titanic"), 1 / 2),
    ("medical", "diseases", ("asthma", "diabetes", "hypertension"), 1 / 2),
    ("news", "companies", ("IBM", "Texaco", "Boeing"), 1 / 2),
)
_RERANK_TARGET = 1 / 10
_MARKS = 10  # of each verdict, on the rows at the cut
_REPEATS = 3
_WITH_SUFFIX = re.compile(r"\b(?:[A-Z][\w&'-]* ){1,5}(?:Inc|Corp|Ltd|Plc)\b")
_WANTED_SHARE = 0.6


def names_with_a_suffix(corpus: str) -> set[str]:
    """Runs of capitalised words, found without the lexicon."""
    text = open_index(corpus).documents
    passages = text.texts(*text.bounds(np.arange(text.size("passages"))))
    return {fold_name(name) for passage in passages for name in _WITH_SUFFIX.findall(passage)}


def time_class(work: Path, name: str, seeds: Sequence[str]) -> tuple[Result, Cost, Cost]:
    """A first harvest, and a rerank after marks. The class is then dropped."""
    harvest = command("harvest", name, *(f"--seed={seed}" for seed in seeds), "-w", work)
    workspace = Workspace(work)
    result, stored = workspace.load(name), workspace[name]
    stored.mark([row.name for row in result.accepted[-_MARKS:]], "reject")
    stored.mark([row.name for row in result.candidates[len(result.accepted) :][:_MARKS]], "accept")
    rerank = command("rerank", name, "-w", work)
    stored.delete()
    return result, harvest, rerank


def main() -> None:
    floor, table = one_floor(), []
    with tempfile.TemporaryDirectory(dir=work_folder()) as scratch:
        for corpus, name, seeds, target in _HARVESTS:
            work = Path(scratch, corpus)
            if not work.exists():
                open_index(corpus)
                shutil.copytree(work_folder() / f"sweep-{corpus}" / "index", work / "index")
            results, harvests, reranks = zip(*(time_class(work, name, seeds) for _ in range(_REPEATS)), strict=True)
            result = results[0]
            sizes = len(result.accepted), len(result.candidates), result.completeness.unfound
            costs = (
                in_floors(median(each.seconds for each in harvests), floor, target),
                f"1/{1 / target:.0f}",
                f"{max(each.memory for each in harvests) / 1e9:.1f} GB",
                in_floors(median(each.seconds for each in reranks), floor, _RERANK_TARGET),
            )
            table.append((corpus, name, ", ".join(seeds), *(f"{size:,}" for size in sizes), *costs))
    header = "accepted", "rows", "said to be left", "floors", "target", "memory", "a rerank (target 1/10)"
    print_table(("corpus", "class", "seeds", *header), table)
    wanted = names_with_a_suffix(corpus)
    found = wanted & {fold_name(spelling) for row in result.accepted for spelling in (row.name, *row.aliases)}
    share = at_least(len(found) / len(wanted), _WANTED_SHARE, ".0%")
    print(f"One floor took {floor:.1f} s. Of {len(wanted):,} names in the news that end in Inc, Corp, Ltd or Plc,")
    print(f"{share} are accepted (target {_WANTED_SHARE:.0%}).")


if __name__ == "__main__":
    main()
