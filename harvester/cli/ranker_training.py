"""The command that fits the ranker."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from harvester.cli import options as o
from harvester.cli.output import count_of, say
from harvester.workers.progress import progress_bar
from harvester.workspace import DEFAULT_FOLDER, Workspace


def train_ranker(
    data: Annotated[Path, Argument(metavar="DATA", help="A folder of corpora and of the members of some classes.")],
    output: Annotated[Path, Option("--output", "-o", metavar="FILE", help="The ranker file to write.")],
    passes: Annotated[int, Option(min=1, metavar="N", help="How many times to harvest every class and fit.")] = 2,
    afresh: Annotated[bool, Option("--afresh", help="Start from nothing; it takes a hundred classes or so.")] = False,
    workers: o.Workers = None,
    force: o.Force = False,
    workspace: o.Folder = DEFAULT_FOLDER,
) -> None:
    """Fit the ranker to your own domain, from classes whose members you know.

    DATA holds the documents of each corpus in documents/CORPUS/, any query logs in queries/CORPUS/, and a list of
    members in classes/CORPUS/CLASS NAME.txt. Give the file that is written to `harvest --ranker`.

    Examples:
      harvester train-ranker known/ -o pharmacy.ranker
    """
    from harvester import training

    with Workspace(workspace).guard([data], force=force).producing(output), progress_bar("Training") as advance:
        report = training.train_ranker(data, output, passes=passes, afresh=afresh, workers=workers, on_progress=advance)
    say(f"Wrote {output}, fitted to {count_of(report.classes, 'class', 'classes')}.")
    say(f"Mean average precision on held-out classes: {report.fitted:.3f}; the shipped ranker's: {report.shipped:.3f}.")
    if report.fitted <= report.shipped:
        say("It is no better than the shipped ranker. Add classes, or complete their lists.", "bold")
