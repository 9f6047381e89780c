"""No command's result depends on how the index is divided."""

from pathlib import Path

from harvester import Workspace
from harvester.cli.app import COMMANDS

STEPS = [
    ["discover", "--json"],
    ["discover", "--names"],
    ["harvest", "cheeses", "--seed", "Tarn Blue", "--seed", "Wexcombe"],
    ["mark", "cheeses", "Foxglove Dry", "--reject"],
    ["rerank", "cheeses"],
    ["refine", "cheeses"],
    ["restore", "cheeses"],
    ["show", "cheeses"],
    ["why", "cheeses", "Greywether"],
    ["why", "cheeses", "Atlantis"],
    ["why", "cheeses", "Greywether", "--mentions", "--page", "2", "-n", "1"],
    ["count", "cheeses", "--by", "document"],
    ["queue", "cheeses"],
    ["groups", "cheeses"],
    ["sources", "cheeses"],
    ["facts", "cheeses", "--long"],
    ["relate", "Pellam: Mossgill", "Tarn Blue: Upper Skell"],
    ["ask", "What is the origin of Pellam?"],
    ["ask", "Which cheeses are blue?"],
    ["audit", "cheeses", "names.txt"],
    ["evaluate", "cheeses", "names.txt"],
    ["export", "cheeses", "--format", "conll"],
    ["export", "cheeses", "--format", "csv"],
    ["annotate", "cheeses", "log.txt"],
    ["tag", "names.txt", "--class", "cheeses"],
    ["train", "labelled.conll", "--class", "cheeses", "-o", "cheeses.model"],
    ["index", "names.txt"],
    ["forget", "names.txt"],
    ["status"],
    ["check"],
]
# These look nothing up in the index, or only through the calls above.
OTHERS = {"merge", "split", "rename", "cut", "mute", "undo", "drop", "score", "coref", "dedupe", "serve", "crawl"}
OTHERS |= {"move", "trust", "unalias", "unlabel", "edit"}
OTHERS |= {"train-ranker"}  # which makes an index of its own


def test_every_command_prints_the_same_on_several_segments(cli, examples, index_in_segments, tmp_path):
    assert {step[0] for step in STEPS} | OTHERS >= COMMANDS.keys()
    Path("names.txt").write_text("Pellam\nNethercote\n")
    Path("log.txt").write_text("buy pellam\n")
    Path("labelled.conll").write_text("We O\nlike O\nPellam B-CHEESE\n\n" * 3)
    Workspace("whole").index(examples / "valley", queries=examples / "searches.tsv")
    index_in_segments(tmp_path / "parts", examples / "valley", examples / "searches.tsv")
    for step in STEPS:
        whole, parts = (cli(*step, "-w", folder) for folder in ("whole", "parts"))
        assert (whole.status, parts.status) == (0, 0), (step, whole.err, parts.err)
        if step != ["status"]:  # which prints times
            assert sorted(parts.out.splitlines()) == sorted(whole.out.splitlines()), step
