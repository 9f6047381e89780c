"""Classes whose members are known, and the folder from which they are read."""

from __future__ import annotations

import random
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path

import msgspec
import numpy as np

from harvester.arrays import Ints
from harvester.model.errors import SourceError
from harvester.readers.decoding import decode_text
from harvester.readers.names import read_entries
from harvester.text.folding import fold_name

WRONG, UNJUDGED = -1, -2  # in place of the number of a member

_SEEDS = 3
_FEWEST_MEMBERS = 5
_OTHER_COUNTS, _OTHER_COUNT_SHARE = (1, 2, 6, 12), 0.2  # of seeds, which users also give


class GoldClass(msgspec.Struct, frozen=True, dict=True):
    name: str
    corpus: str
    members: list[list[str]]  # each one's spellings
    neutral: list[str] = []  # names that are neither right nor wrong
    seed_sets: list[list[str]] = []
    family: str = ""  # classes of one family share members, so they are held out together

    def draw_seeds(self, draw: random.Random) -> tuple[str, ...]:
        seeds = draw.choice(self.seed_sets) if self.seed_sets else []
        count = draw.choice(_OTHER_COUNTS) if draw.random() < _OTHER_COUNT_SHARE else len(seeds) or _SEEDS
        count = max(min(count, len(self.members) // 2), 1)
        return tuple(dict.fromkeys([*seeds, *(member[0] for member in draw.sample(self.members, count))]))[:count]

    def judge(self, names: Sequence[str], seeds: Sequence[str]) -> Ints:
        """The number of the member that each name is, or else WRONG, or UNJUDGED for a seed or a neutral name."""
        folded, given = list(map(fold_name, names)), set(map(fold_name, seeds))
        return np.where([name in given for name in folded], UNJUDGED, self.judge_folded(folded))

    def judge_folded(self, names: Sequence[str]) -> Ints:
        """The same for names that are folded already, and no seeds."""
        return np.array([self._known.get(name, WRONG) for name in names], np.int64)

    def average_precision(self, names: Sequence[str], seeds: Sequence[str]) -> float:
        """Of a ranking, over the members that are no seeds. A second spelling of a member is passed over."""
        found = {self._known.get(fold_name(seed), WRONG) for seed in seeds} - {WRONG, UNJUDGED}
        given, rank, total = len(found), 0, 0.0
        for member in self.judge(names, seeds).tolist():
            rank += member != UNJUDGED and member not in found
            if member >= 0 and member not in found:
                found.add(member)
                total += (len(found) - given) / rank
        return total / max(len(self.members) - given, 1)

    @cached_property
    def _known(self) -> dict[str, int]:
        members = {fold_name(name): number for number, member in enumerate(self.members) for name in member}
        return dict.fromkeys(map(fold_name, self.neutral), UNJUDGED) | members


def read_gold(folder: Path) -> list[GoldClass]:
    """From `classes/CORPUS/CLASS NAME.*`, a list of names each, and `classes/*.jsonl`, a class on each line."""
    classes = [gold for path in _files(folder / "classes", "*.jsonl") for gold in read_records(path)]
    classes += map(_read_list, _files(folder / "classes", "*/*"))
    if not classes:
        raise SourceError(f"{folder} holds no class. Put a list of members in classes/CORPUS/CLASS NAME.txt.")
    for gold in classes:
        if len(gold.members) < _FEWEST_MEMBERS or not all(gold.members):
            raise SourceError(f"The class {gold.name!r} needs {_FEWEST_MEMBERS} members or more, each with a name.")
        if not any(corpus_paths(folder, gold.corpus)):
            places = " nor ".join(str(folder / part / gold.corpus) for part in ("documents", "queries"))
            raise SourceError(f"The class {gold.name!r} is of the corpus {gold.corpus!r}, but neither {places} exists.")
    return classes


def corpus_paths(folder: Path, corpus: str) -> tuple[list[Path], list[Path]]:
    """Its documents and its query logs."""
    documents, queries = (folder / part / corpus for part in ("documents", "queries"))
    return [documents] * documents.exists(), [queries] * queries.exists()


def read_records(path: Path) -> Iterator[GoldClass]:
    for number, line in enumerate(decode_text(path.read_bytes()).split("\n"), 1):
        try:
            if line.strip():
                yield msgspec.json.decode(line, type=GoldClass)
        except msgspec.DecodeError as error:
            raise SourceError(f"Line {number} of {path} is not a class: {error}.") from error


def _read_list(path: Path) -> GoldClass:
    entries = [entry for entry in read_entries(path) if entry.grade is None or entry.grade > 0]
    return GoldClass(path.stem.replace("_", " "), path.parent.name, [[each.name, *each.aliases] for each in entries])


def _files(folder: Path, pattern: str) -> list[Path]:
    return [path for path in sorted(folder.glob(pattern)) if path.is_file() and not path.name.startswith((".", "~$"))]
