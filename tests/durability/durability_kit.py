"""What the tests of durability share."""

import io
import sys
from pathlib import Path

from harvester import Workspace

COMMAND = [sys.executable, "-m", "harvester"]
SEEDS = ["Tarn Blue", "Wexcombe"]
RULE = """[[rule]]
pattern = "NP1 [,] ranging from NP2"
constraints = ["head(NP1) = plural(label(Class))"]
"""
LABELLED = "We O\nlike O\nPellam B-CHEESE\n. O\n\nTarn B-CHEESE\nBlue I-CHEESE\nis O\nripe O\n. O\n\n" * 3

# Every command that changes the workspace of the `corrected` fixture.
WRITERS = [
    ["index", "more.txt"],
    ["forget", "valley/walk.md"],
    ["harvest", "cheeses", "--seed", "Pellam", "--rounds", "1"],
    ["harvest", "ciders", "--from", "more.txt", "--rounds", "1"],
    ["rerank", "cheeses"],
    ["refine", "cheeses"],
    ["restore", "cheeses"],
    ["mark", "cheeses", "Greywether", "--reject"],
    ["merge", "cheeses", "Greywether", "Rushlight"],
    ["split", "cheeses", "Hollin Gold"],
    ["rename", "cheeses", "Greywether", "Grey Wether"],
    ["cut", "cheeses", "0.5"],
    ["mute", "cheeses", "PATTERN"],
    ["trust", "cheeses", "PATTERN"],
    ["move", "cheeses", "Greywether", "--to", "hard cheeses"],
    ["undo", "cheeses"],
    ["drop", "cheeses", "--force"],
]
# Every command that writes a file of the user's, which comes last.
EXPORTERS = [
    ["export", "cheeses", "--all", "--force", "-o", "out/cheeses.csv"],
    ["export", "--all", "--format", "gate", "--force", "-o", "out/lists.def"],
    ["annotate", "cheeses", "searches.tsv", "--force", "-o", "out/searches.tsv"],
    ["count", "cheeses", "--by", "folder", "--force", "-o", "out/counts.csv"],
    ["facts", "cheeses", "--force", "-o", "out/facts.csv"],
    ["dedupe", "more.txt", "--force", "-o", "out/clusters.csv"],
    ["train", "labelled.conll", "--class", "cheeses", "--force", "-o", "out/cheeses.model"],
]
READERS = [
    ["discover"],
    ["status"],
    ["check"],
    ["show", "cheeses"],
    ["why", "cheeses", "Pellam"],
    ["why", "cheeses", "Atlantis"],
    ["queue", "cheeses"],
    ["groups", "cheeses"],
    ["sources", "cheeses"],
    ["export", "cheeses", "--format", "conll"],
    ["audit", "cheeses", "more.txt"],
    ["evaluate", "cheeses", "more.txt"],
    ["facts", "cheeses"],
    ["relate", "Pellam: Brackwater", "Wexcombe: Orrinford"],
    ["ask", "What is Pellam?"],
    ["tag", "more.txt", "--class", "cheeses"],
    ["harvest", "ciders", "--no-save", "--rounds", "1"],
]


def with_pattern(commands, workspace):
    pattern = workspace["cheeses"].overview().harvest.patterns[0].text
    return [[pattern if word == "PATTERN" else word for word in command] for command in commands]


def files_in(folder):
    return {path.relative_to(folder): path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def decisions(folder):
    workspace = Workspace(folder)
    return {name: workspace[name].history() for name in workspace}


def lists(folder):
    """Every row of every class, with its marks and evidence."""
    Workspace(folder).export(None, text := io.StringIO(), "jsonl", all=True)
    return text.getvalue()
