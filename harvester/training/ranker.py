"""Fits the ranker to a user's own folder of corpora and gold lists."""

from __future__ import annotations

import os
import random
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from harvester.files import replacing
from harvester.index.update import update_index
from harvester.learning import save_networks
from harvester.loop.plugins import AssessorLike, ExtractorLike, Plugins
from harvester.model.errors import UsageError
from harvester.model.request import ClassSpec
from harvester.training.examples import Case
from harvester.training.gold import GoldClass, corpus_paths, read_gold
from harvester.training.passes import Training
from harvester.workers import Workers

_FOLDS = 4


@dataclass(frozen=True, slots=True)
class TrainingReport:
    """Mean average precision over the same harvests, before and after."""

    classes: int
    shipped: float
    fitted: float  # each class by a ranker that was fitted without it


def train_ranker(
    data: str | os.PathLike[str],
    output: str | os.PathLike[str],
    *,
    passes: int = 2,
    afresh: bool = False,
    extractors: Iterable[ExtractorLike] = (),
    assessors: Iterable[AssessorLike] = (),
    workers: int | None = None,
    on_progress: Callable[[int, int], None] | None = None,
) -> TrainingReport:
    """Write a file for `harvest(ranker=...)`. It adapts the shipped ranker, unless it is fitted `afresh`.

    Each pass harvests every class from its name, from seeds and from both. The signals of plug-ins are learned too.
    """
    folder, path = Path(data).expanduser().resolve(), Path(output).expanduser()
    if passes < 1:
        raise UsageError(f"The number of passes must be 1 or more, not {passes}.")
    if path.is_dir() or not path.parent.is_dir():
        raise UsageError(f"Cannot write the ranker to {path}. Name a new file in a folder that exists.")
    classes, where = read_gold(folder), Workers(workers)
    if len({_family(gold) for gold in classes}) < 2:
        raise UsageError("Training needs two unrelated classes or more, so that each can be tested on the others.")
    with TemporaryDirectory(prefix="harvester-training-") as name:
        work = Path(name)
        corpora = sorted({gold.corpus for gold in classes})
        indexes = {corpus: work / f"index-{number}" for number, corpus in enumerate(corpora)}
        for corpus, index in indexes.items():
            update_index(index, *corpus_paths(folder, corpus), workers=where, on_progress=on_progress)
        with where.pool() as pool:
            training = Training(work, pool, afresh, Plugins.of(extractors, assessors), on_progress)
            # The last pass asks what the first did, so that their scores compare.
            scores = [training.harvest(_cases(classes, indexes, draw=0))]
            for draw in reversed(range(passes)):
                if not training.fit_folds():
                    raise UsageError("The corpora are too small to train on: direct evidence alone ranks their names.")
                scores.append(training.harvest(_cases(classes, indexes, draw)))
        save_networks(training.fit_all(), work / "ranker.npz")
        with replacing(path) as file:
            file.write((work / "ranker.npz").read_bytes())
    return TrainingReport(len(classes), scores[0], scores[-1])


def _cases(classes: Sequence[GoldClass], indexes: Mapping[str, Path], draw: int) -> list[Case]:
    families = list(dict.fromkeys(map(_family, classes)))
    cases, randomness = [], random.Random(draw)
    for gold in classes:
        seeds, fold = gold.draw_seeds(randomness), families.index(_family(gold)) % _FOLDS
        specs = ClassSpec(seeds=seeds), ClassSpec(gold.name, seeds=seeds), ClassSpec(gold.name)
        cases += [Case(gold, spec, indexes[gold.corpus], fold) for spec in specs]
    return cases


def _family(gold: GoldClass) -> str:
    return gold.family or gold.name.casefold()
