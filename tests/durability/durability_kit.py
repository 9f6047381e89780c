"""What the tests of durability share."""

import io
import json
import shutil
import sys
import tempfile
from pathlib import Path
from zlib import crc32

from harvester import Workspace
from harvester.feedback.basis import Basis
from harvester.index import Index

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


def holdings(folder):
    """What a workspace with a class of ciders stores, as plain data. Nothing in it is worked out anew."""
    workspace, index = Workspace(folder), Index(folder / "index")
    ciders, corpus = workspace["ciders"], index.documents
    stored, questions = ciders.basis(), ciders.standings().questions
    basis = Basis.from_bytes(stored.body, stored.sources)
    with tempfile.TemporaryDirectory() as scratch:
        earlier = Workspace(shutil.copytree(folder, Path(scratch, "copy")))
        earlier["ciders"].restore(2)
        restored = [(row.name, row.confidence, row.mark) for row in earlier.load("ciders").candidates]
    documents = range(corpus.size("documents"))
    held = {
        "decisions": {name: list(map(str, steps)) for name, steps in decisions(folder).items()},
        "rows": {
            name: [
                (row.name, row.aliases, row.confidence, row.accepted, [each.text for each in row.evidence])
                for row in workspace.load(name).candidates
            ]
            for name in workspace
        },
        "answers": [questions.answered, dict(questions.sampled)],
        "basis": [basis.names, basis.confidence.tolist(), {name: crc32(view) for name, view in basis.views.items()}],
        "sources": [source.id for source in basis.sources],
        "restored": restored,
        "fields": sorted(json.dumps(corpus.fields(document), sort_keys=True) for document in documents),
        "runs": [index.runs(), sorted(corpus.column("documents.run").tolist())],
    }
    return json.loads(json.dumps(held))
