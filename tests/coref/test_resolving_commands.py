import csv
import json
from pathlib import Path

import pytest

CONLL = "#begin document d\n0 Ann (4)\n1 sang -\n2 . -\n\n0 She (4)\n1 left -\n2 . -\n\n#end document\n"


def test_text_from_standard_input(cli):
    assert cli("coref", "-", stdin=b"Ann Lee sang. She left.").out.splitlines()[1] == "stdin\t1\tAnn Lee | She"


def test_offsets_point_into_the_text_that_is_printed(cli):
    Path("page.html").write_text("<p>Zoë   Lee sang.<p>She left.", "utf-8")
    printed = json.loads(cli("coref", "page.html", "--json").out)
    assert [printed["text"][m["start"] : m["end"]] for m in printed["entities"][0]] == ["Zoë Lee", "She"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_conll_in_and_out(cli, encoding):
    Path("key.txt").write_text(CONLL, encoding, newline="\r\n")
    assert cli("coref", "key.txt").out.split() == CONLL.replace("4", "0").split()
    assert json.loads(cli("coref", "key.txt", "--gold-mentions", "--score", "--json").out)["conll"] == {"f1": 1}


@pytest.mark.parametrize(
    ("arguments", "stdin", "status", "cause"),
    [
        (["coref", "missing.txt"], b"", 1, "no such file"),
        (["coref", "-", "--score"], b"Ann sang.", 2, "need a CoNLL"),
        (["coref", "-"], CONLL.replace("(4)", "(4").encode(), 1, "never closed"),
        (["dedupe", "missing.csv"], b"", 1, "no such file"),
        (["dedupe", "a.csv", "--threshold", "5"], b"", 2, "between 0 and 1"),
    ],
)
def test_refusals(cli, arguments, stdin, status, cause):
    printed = cli(*arguments, stdin=stdin)
    assert (printed.status, printed.out) == (status, "")
    assert cause in printed.err


def test_cells_stay_text(cli):
    Path("list.csv").write_text('name,note\n=SUM(A1),-5\nNA,007\n"Acme, Inc.","two\nlines"\nAcme,"two\nlines"\n')
    assert "4 rows in 3 clusters" in cli("dedupe", "list.csv", "-o", "out.csv").err
    with Path("out.csv").open(newline="") as file:
        assert list(csv.reader(file)) == [
            ["name", "note", "cluster"],
            ["'=SUM(A1)", "-5", "1"],
            ["NA", "007", "2"],
            ["Acme, Inc.", "two\nlines", "3"],
            ["Acme", "two\nlines", "3"],
        ]
