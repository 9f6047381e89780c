"""The classes, corpora and queries on which the ranker is trained and measured."""

from __future__ import annotations

import random
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from harvester.index import Index
from harvester.index.update import update_index
from harvester.model.request import ClassSpec

SHARED = Path(__file__).resolve().parents[2] / "shared"
if not SHARED.is_dir():
    sys.exit(f"This benchmark needs the yardstick and its data in {SHARED}.")
sys.path[:0] = [str(SHARED / "yardstick"), str(SHARED / "data")]

import score  # noqa: E402
from unpack import unpack  # noqa: E402

WORK = Path.home() / ".cache" / "harvester-bench"
FOLDS = 4
MODES = ("seeds", "both", "name")
# Small corpora, as the number of documents or rows drawn from a large one.
SAMPLES = {"general-300": 300, "general-40": 40, "queries-10000": 10_000, "queries-1000": 1_000}
# Yardstick classes that share members, and so must share a fold.
_FAMILIES = {
    "european-countries": "countries",
    "landlocked-countries": "countries",
    "opec-members": "countries",
    "transition-metals": "chemical-elements",
    "us-state-capitals": "capital-cities",
}

Gold = dict[str, Any]


@dataclass(frozen=True)
class Case:
    gold: Gold
    mode: str
    seed_set: int

    @property
    def spec(self) -> ClassSpec:
        seeds = () if self.mode == "name" else tuple(self.gold["seed_sets"][self.seed_set])
        return ClassSpec(None if self.mode == "seeds" else self.gold["name"], seeds=seeds)

    @property
    def fold(self) -> int:
        return fold_of(self.gold)

    def labels(self, names: list[str]) -> list[int]:
        """1 for a member, 0 for a wrong name, and -1 for a seed or a name that is neither."""
        known = dict.fromkeys(map(score.fold, self.gold["neutral"]), -1)
        known |= {score.fold(spelling): 1 for member in self.gold["members"] for spelling in member}
        known |= dict.fromkeys(map(score.fold, self.spec.seeds), -1)
        return [known.get(score.fold(name), 0) for name in names]


@cache
def yardstick() -> list[Gold]:
    return _read(SHARED / "yardstick", "classes.jsonl", "query-classes.jsonl")


@cache
def training_classes() -> list[Gold]:
    return _read(Path(__file__).with_name("classes"), "training.jsonl", "training-queries.jsonl")


def _read(folder: Path, *names: str) -> list[Gold]:
    return [gold for name in names for gold in score.read_jsonl(folder / name)]


def fold_of(gold: Gold) -> int:
    """Related classes share a fold. A class on which the ranker is never trained may use any."""
    return _folds().get(family_of(gold), 0)


def family_of(gold: Gold) -> str:
    family = gold.get("family", gold["id"])
    return str(_FAMILIES.get(family, family))


@cache
def _folds() -> dict[str, int]:
    ordered = sorted(yardstick(), key=lambda gold: (gold["corpus"], gold["kind"], gold["id"])) + training_classes()
    return {family: number % FOLDS for number, family in enumerate(dict.fromkeys(map(family_of, ordered)))}


def cases_of(classes: list[Gold], seed_sets: int = 3, modes: tuple[str, ...] = MODES) -> Iterator[Case]:
    for gold in classes:
        for mode in modes:
            for number in range(1 if mode == "name" else min(seed_sets, len(gold["seed_sets"]))):
                yield Case(gold, mode, number)


def moved_to(corpus: str, classes: list[Gold], *, whole: bool = False) -> list[Gold]:
    """The classes on another corpus. On a sample, unless kept `whole`, they are cut to the members that it holds."""
    if whole or corpus not in SAMPLES:
        return [gold | {"corpus": corpus} for gold in classes]
    index, moved = open_index(corpus), []
    for gold in classes:
        held = [member for member in gold["members"] if _occurs(member[0], index)]
        if len(held) >= 8:
            others = [spelling for member in gold["members"] if member not in held for spelling in member]
            draw = random.Random(gold["id"])
            seed_sets = [[member[0] for member in draw.sample(held, len(seeds))] for seeds in gold["seed_sets"]]
            moved.append(
                gold | {"corpus": corpus, "members": held, "neutral": gold["neutral"] + others, "seed_sets": seed_sets}
            )
    return moved


def _occurs(name: str, index: Index) -> bool:
    quotes = index.quote(name, 5)
    return any(index.main is index.queries or quote.text[quote.start] == name[0] for quote in quotes)


@cache
def open_index(corpus: str) -> Index:
    """Indexes are built on first use. Delete WORK after a change to how that is done."""
    folder = WORK / corpus / "index"
    if not (folder / "manifest.json").exists():
        update_index(folder, *_sources(corpus))
    return Index(folder)


def _sources(corpus: str) -> tuple[list[Path], list[Path]]:
    data, draw = unpack(), random.Random(corpus)
    if corpus.startswith("general-"):
        return draw.sample(
            sorted(path for path in (data / "general").rglob("*") if path.is_file()), SAMPLES[corpus]
        ), []
    if corpus.startswith("queries-"):
        rows = [row for path in sorted((data / "queries").iterdir()) for row in path.read_text("utf-8").splitlines()]
        log = WORK / f"{corpus}.tsv"
        log.parent.mkdir(parents=True, exist_ok=True)
        log.write_text("\n".join(draw.sample(rows, SAMPLES[corpus])), "utf-8")
        return [], [log]
    parts = corpus.split("+")
    return [data / part for part in parts if part != "queries"], [data / part for part in parts if part == "queries"]
