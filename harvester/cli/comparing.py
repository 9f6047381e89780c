"""Commands that compare a class with a list from elsewhere."""

from __future__ import annotations

from collections import Counter
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from harvester.cli import options as o
from harvester.cli.output import count_of, print_json, print_table, say, some
from harvester.cli.views import first_quote
from harvester.inspection.audit import Support
from harvester.inspection.evaluation import DEFAULT_DEPTHS
from harvester.workspace import DEFAULT_FOLDER, Workspace


def audit(
    class_name: o.Class,
    names: Annotated[Path, Argument(metavar="LIST_FILE", help="Names, one a line or in a table.")],
    column: o.Column = None,
    as_json: o.Json = False,
    workspace: o.Folder = DEFAULT_FOLDER,
) -> None:
    """Check a list from elsewhere against the corpus.

    Each entry is supported (an accepted member), unsupported (it occurs, but is not accepted) or unseen (it never
    occurs). Members that the list lacks are missing.

    Examples:
      harvester audit teas old-gazetteer.txt
      harvester audit teas catalogue.csv --column product --json
    """
    findings = Workspace(workspace).audit(class_name, names, column=column)
    if as_json:
        print_json(findings)
        return
    print_table(
        ["finding", "name", "confidence", "hits", "evidence", "source"],
        (
            [
                each.support,
                each.name,
                None if each.confidence is None else f"{each.confidence:.2f}",
                each.hits,
                first_quote([each.evidence]),
                each.evidence and each.evidence.source,
            ]
            for each in findings
        ),
    )
    counts = Counter(each.support for each in findings)
    say(", ".join(f"{counts[support]:,} {support}" for support in Support) + ".", "bold")


def evaluate(
    class_name: o.Class,
    gold: Annotated[Path, Argument(metavar="GOLD", help="The right names, perhaps with aliases and a grade column.")],
    column: o.Column = None,
    beta: Annotated[float, Option(metavar="B", help="How many times more recall weighs than precision.")] = 1.0,
    depths: Annotated[
        list[int] | None,
        Option("--at", metavar="K", help="A depth for precision at k; 10, 20, 50 and 100 unless given."),
    ] = None,
    with_seeds: Annotated[bool, Option("--with-seeds", help="Count the seeds as finds too.")] = False,
    as_json: o.Json = False,
    workspace: o.Folder = DEFAULT_FOLDER,
) -> None:
    """Score a class against your own gold list.

    Precision, recall and F judge the accepted rows; precision at k and MAP judge the whole ranking. Pearson and
    Spearman compare confidence with the gold grades. A name graded 0 is no member.

    Examples:
      harvester evaluate teas gold.txt
      harvester evaluate teas graded.csv --beta 0.5 --at 5 --at 25
    """
    scores = Workspace(workspace).evaluate(
        class_name, gold, column=column, beta=beta, depths=depths or DEFAULT_DEPTHS, with_seeds=with_seeds
    )
    if as_json:
        print_json(scores)
        return
    measures = {
        "precision": scores.precision,
        "recall": scores.recall,
        f"F{beta:g}": scores.f_beta,
        **{f"precision at {k}": value for k, value in scores.precision_at.items()},
        "MAP": scores.average_precision,
        "Pearson": scores.pearson,
        "Spearman": scores.spearman,
    }
    print_table(["measure", "value"], ([name, "no data" if v is None else f"{v:.3f}"] for name, v in measures.items()))
    seeds = f"; {count_of(scores.seeds_left_out, 'seed')} left out" if scores.seeds_left_out else ""
    say(f"{scores.right:,} right, {len(scores.wrong):,} wrong, {len(scores.missed):,} missed{seeds}.", "bold")
    ungraded = "With no readable grade, so counted as members and left out of the correlations"
    for label, names in ("Wrong", scores.wrong), ("Missed", scores.missed), (ungraded, scores.ungraded):
        if names:
            say(f"{label}: {some(names)}.")
