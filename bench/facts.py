"""Attributes and speed on the general corpus and the query logs: python -m bench.facts [--speed]"""

from __future__ import annotations

import statistics
import sys
import tempfile
from pathlib import Path

from bench.cases import WORK, open_index, score, unpack
from bench.facts_pairs import DATA
from bench.facts_questions import read_questions
from bench.tables import print_table
from bench.timing import command
from harvester import Workspace

CORPUS = "general+queries"
_TIMED_QUESTIONS = 7


def main() -> None:
    open_index(CORPUS)
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "index").symlink_to(WORK / CORPUS / "index")
        workspace, rows = Workspace(scratch), []
        for gold in score.read_jsonl(DATA / "attributes.jsonl"):
            members = workspace.harvest(gold["name"], gold["seeds"]).accepted
            names = [attribute.name.lower() for attribute in workspace.facts(gold["name"]).attributes]
            others = [name + "?" * (name not in gold["not_sensible"]) for name in names if name not in gold["sensible"]]
            rows.append((gold["name"], len(members), len(names) - len(others), ", ".join(others)))
        print_table(("class", "members", "sensible in the top 10", "the others (? if not yet labelled)"), rows)
        if "--speed" in sys.argv:
            time_commands(scratch, max(rows, key=lambda row: row[1])[0])


def time_commands(folder: str, largest_class: str) -> None:
    from floor import floor

    unit = floor(unpack() / "general")
    asked = [command("ask", each.text, "-w", folder)[0] for each in read_questions("test")[:_TIMED_QUESTIONS]]
    seconds = {
        f"`facts {largest_class}`": command("facts", largest_class, "-w", folder)[0],
        f"`ask`, median of {len(asked)}": statistics.median(asked),
    }
    print(f"One floor: {unit:.1f} s.\n")
    print_table(("fresh process", "seconds", "floors"), [(k, v, f"1/{unit / v:.1f}") for k, v in seconds.items()])


if __name__ == "__main__":
    main()
