"""What reranks do to lists as documents are added: python -m bench.growth [CORPUS]... [--steps N] [--marks N]

A random part of each corpus is held back and then indexed in steps of 2%. "Alone" is what each rerank would have
accepted without keeping any earlier member. With --marks, that many rows of each class's queue are first answered from
the gold.
"""

from __future__ import annotations

import argparse
import random
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from bench.cases import SHARED, Gold, score
from bench.data import data_path
from bench.figures import at_most, note
from bench.tables import print_table
from harvester import Result, Workspace

from run import listed  # isort: skip - bench.cases puts the yardstick on the path

_STEP, _TARGET = 0.02, 0.01
_CORPORA = ("news", "medical", "general", "encyclopedia-2", "drug-abstracts", "job-ads", "music", "forum")


class Step(NamedTuple):
    kind: str
    lost: float  # the share of the members before it that no member spells any more
    lost_alone: float
    f1: float
    f1_alone: float


def parts(corpus: str, steps: int, folder: Path) -> list[Path]:
    """The first folder holds most of the documents, and each further one 2% as many."""
    files = sorted(path for path in data_path(corpus).rglob("*") if path.is_file())
    records = files[0].read_bytes().splitlines(keepends=True) if len(files) == 1 else []
    order = list(range(len(records or files)))
    random.Random(0).shuffle(order)
    size = int(len(order) * _STEP / (1 + _STEP * steps))
    shares = [order[size * steps :], *(order[size * step : size * (step + 1)] for step in range(steps))]
    for number, share in enumerate(shares):
        (part := folder / str(number)).mkdir()
        if records:
            (part / "text.jsonl").write_bytes(b"".join(records[row] for row in sorted(share)))
        for row in () if records else share:
            (part / f"{row}-{files[row].name}").symlink_to(files[row])
    return [folder / str(number) for number in range(steps + 1)]


def compare(before: Result, after: Result, gold: Gold) -> Step:
    kept = set(after.history.kept if after.history else ())
    alone = replace(
        after, candidates=[replace(r, accepted=r.accepted and r.name not in kept) for r in after.candidates]
    )

    def lost(result: Result) -> float:
        spelled = {score.fold(name) for row in result.accepted for name in (row.name, *row.aliases)}
        return fmean([score.fold(row.name) not in spelled for row in before.accepted] or [0])

    def f1(result: Result) -> float:
        ordered = replace(result, candidates=sorted(result.candidates, key=lambda row: not row.accepted))
        return float(score.score({"mode": "both", "seed_set": 0} | listed(ordered, gold), gold)["f1"])

    step = Step("open" if gold["kind"] == "open" else "closed", lost(after), lost(alone), f1(after), f1(alone))
    note(gold["id"], len(before.accepted), len(after.accepted), *(f"{figure:.3f}" for figure in step[1:]))
    return step


def corrected(workspace: Workspace, gold: Gold, marks: int) -> Result:
    """The class, harvested and then reranked after so many answers to its queue."""
    result = workspace.harvest(gold["name"], gold["seed_sets"][0])
    if not marks:
        return result
    members = {score.fold(spelling) for spellings in gold["members"] for spelling in spellings}
    for row in workspace.queue(result.name, marks):
        workspace[result.name].mark(row.name, "accept" if score.fold(row.name) in members else "reject")
    return workspace.rerank(result.name)


def grow(corpus: str, golds: list[Gold], steps: int, marks: int) -> Iterator[Step]:
    with tempfile.TemporaryDirectory() as folder:
        first, *later = parts(corpus, steps, Path(folder))
        workspace = Workspace(Path(folder) / "workspace")
        workspace.index(first, workers=1)
        lists = [corrected(workspace, gold, marks) for gold in golds]
        for part in later:
            workspace.index(part, workers=1)
            reranked = [workspace.rerank(gold["name"]) for gold in golds]
            yield from map(compare, lists, reranked, golds)
            lists = reranked


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpora", nargs="*", default=_CORPORA)
    parser.add_argument("--steps", type=int, default=1)
    parser.add_argument("--marks", type=int, default=0)
    parser.add_argument("--classes", type=int, default=8, help="the most of one corpus")
    arguments = parser.parse_args()
    golds = [
        gold for name in ("classes", "open-classes") for gold in score.read_jsonl(SHARED / f"yardstick/{name}.jsonl")
    ]
    steps = []
    for corpus in arguments.corpora:
        own = [gold for gold in golds if gold["corpus"] == corpus]
        steps += grow(corpus, own[:: -(-len(own) // arguments.classes)], arguments.steps, arguments.marks)
    rows = []
    for kind in sorted({step.kind for step in steps}):
        _, lost, lost_alone, f1, f1_alone = zip(*(step for step in steps if step.kind == kind), strict=True)
        over, over_alone = (sum(share > _TARGET for share in each) for each in (lost, lost_alone))
        rows.append(
            (
                kind,
                len(lost),
                at_most(max(lost), _TARGET),
                max(lost_alone),
                over,
                over_alone,
                fmean(f1),
                fmean(f1_alone),
            )
        )
    print_table(("classes", "reranks", "most lost", "alone", "reranks over 1%", "alone", "f1", "alone"), rows)


if __name__ == "__main__":
    main()
