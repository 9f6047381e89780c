"""Attributes and speed on the general corpus and the query logs: python -m bench.facts"""

from __future__ import annotations

import statistics

from bench.cases import score
from bench.facts_pairs import DATA
from bench.facts_questions import read_questions
from bench.figures import at_least, extent, in_floors, note
from bench.inputs import workspace_on
from bench.tables import print_table
from bench.timing import command, one_floor

CORPUS = "general+queries"
_TIMED_QUESTIONS = 7


def main() -> None:
    sizes, sensible = {}, []
    with workspace_on(CORPUS) as workspace:
        for gold in score.read_jsonl(DATA / "attributes.jsonl"):
            sizes[gold["name"]] = len(workspace.harvest(gold["name"], gold["seeds"]).accepted)
            names = [attribute.name.lower() for attribute in workspace.facts(gold["name"]).attributes]
            sensible.append(sum(name in gold["sensible"] for name in names))
            unlabelled = [name for name in names if name not in gold["sensible"] + gold["not_sensible"]]
            note(gold["name"], f"{sensible[-1]} sensible", f"with no label: {unlabelled}")
        unit, questions = one_floor(), read_questions("test")[:_TIMED_QUESTIONS]
        facts = command("facts", max(sizes, key=sizes.__getitem__), "-w", workspace.folder).seconds
        ask = statistics.median(command("ask", each.text, "-w", workspace.folder).seconds for each in questions)
    short = [count for count in sensible if count < 8]
    reached = f"{at_least(len(sensible) - len(short), 5, 'd')} of {len(sensible)}"
    reached += f"; the others have {extent(short, 'd')}" if short else ""
    rows = [
        ("classes with 8 or more sensible attributes in their top 10", reached, 5),
        ("`facts` on the largest, as a fresh process, in floors", in_floors(facts, unit, 1 / 4), "1/4"),
        (f"`ask` likewise, median of {len(questions)} questions", in_floors(ask, unit, 1 / 16), "1/16"),
    ]
    print_table(("", "reached", "target"), rows)


if __name__ == "__main__":
    main()
