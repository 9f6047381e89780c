"""Whatever a small corpus holds, a harvest keeps its promises or refuses clearly."""

import random

import pytest

from harvester.index import Index
from harvester.index.update import update_index
from harvester.loop import explain_absence, run_harvest
from harvester.model.errors import UsageError
from harvester.model.request import ClassSpec, Feedback
from harvester.ranking import statements

NAMES = [
    "Ash",
    "Elm Tree",
    "oak",
    "oaks",
    "Yew's",
    "A",
    "The Fir",
    "B. alba",
    "7",
    "FT",
    "Ash and Elm",
    "北京",
    "x-ray",
    "!",
]
GLUE = [
    ", ",
    ", ",
    " and ",
    " trees such as ",
    " is a tree. ",
    " and other trees ",
    " (",
    ") ",
    ". ",
    " of ",
    ": ",
    " not ",
    '"',
]
MARKUP = [
    "<li>",
    "<li>",
    "<ul>",
    "</ul>",
    "<table><tr><td>",
    "<td>",
    "<tr><th>",
    "<h2>",
    "</h2>",
    "<p>",
    "<a href=x>",
    "</a>",
    "<br>",
]


def jumble(draw, separators):
    return "".join(draw.choice(separators) + draw.choice(NAMES) for _ in range(draw.choice([1, 3, 12, 60])))


@pytest.mark.parametrize("seed", range(24))
def test_promises_hold(tmp_path, monkeypatch, seed):
    draw = random.Random(seed)
    if seed % 2:  # put the learned ranker on text far smaller than it is meant for
        for sizes in ("_SMALL_TEXT", "_SMALL_LOG", "_FEW_MENTIONS"):
            monkeypatch.setattr(statements, sizes, (0.1, 1))
    files = {
        "a.txt": jumble(draw, [*GLUE, "\n", "\n\n", "\n* "]),
        "b.html": "<title>Trees</title>" * draw.randint(0, 1) + jumble(draw, GLUE + MARKUP),
        "log.tsv": "\n".join(f"{draw.choice(['buy ', '', 'trees '])}{draw.choice(NAMES)} now\t3" for _ in range(12)),
    }
    chosen = [tmp_path / name for name in draw.sample(sorted(files), draw.randint(1, 3))]
    for path in chosen:
        path.write_text(files[path.name], "utf-8")
        update_index(
            tmp_path / "index", [path] * (path.suffix != ".tsv"), [path] * (path.suffix == ".tsv"), segment_tokens=20
        )
    index = Index(tmp_path / "index")
    for _ in range(3):
        first, second, third, fourth, *seeds = draw.sample(NAMES, draw.randint(4, 9))
        spec = ClassSpec(
            draw.choice([None, "trees", "tall trees of Mu"]),
            seeds=tuple(seeds),
            negatives=(first,) * draw.randint(0, 1),
        )
        feedback = draw.choice([Feedback(), Feedback((second,), (third,))])
        exclusive = draw.choice([(), [ClassSpec("shrubs", seeds=(fourth,))]])
        try:
            harvest = run_harvest(index, spec, feedback=feedback, exclusive=exclusive)
        except UsageError:
            assert not spec.name
            continue
        rows = harvest.candidates
        assert [row.accepted for row in rows] == sorted((row.accepted for row in rows), reverse=True)
        assert [row.confidence for row in rows] == sorted((row.confidence for row in rows), reverse=True)
        assert len({row.name for row in rows}) == len(rows)
        assert harvest.name
        for row in rows:
            assert row.name
            assert row.name not in row.aliases
            assert 0 <= row.confidence <= 1
            assert all(score == score for score in row.scores.values())  # no NaN
            assert row.evidence
            assert all(quote.text[quote.start : quote.end] for quote in row.evidence)
        assert explain_absence(index, fourth, harvest.passed_over)
