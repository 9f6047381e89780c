import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from harvester.coref.conll import ConllDocument, format_conll, read_conll
from harvester.coref.scoring import conll_f1, score_documents
from harvester.model.errors import SourceError

REFERENCE = Path.home() / ".cache/harvester-data/labelled/coref-scorer-cases"


def clustering(text):
    return {mention: number for number, cluster in enumerate(text.split()) for mention in cluster}


def test_scores_worked_out_by_hand():
    scores = score_documents([(clustering("abc defg"), clustering("ab cd fghi"))])
    assert {name: (score.recall, score.precision) for name, score in scores.items()} == {
        "muc": pytest.approx((2 / 5, 2 / 5)),
        "b_cubed": pytest.approx((35 / 84, 1 / 2)),
        "ceaf_e": pytest.approx((1.3 / 2, 1.3 / 3)),
        "pairwise": pytest.approx((2 / 9, 2 / 8)),
    }
    assert conll_f1(scores) == pytest.approx((0.4 + 5 / 11 + 0.52) / 3)


def test_documents_add_up_as_counts():
    scores = score_documents([(clustering("abcd"), clustering("abcd")), (clustering("ab"), {})])
    assert (scores["muc"].recall, scores["muc"].precision) == (3 / 4, 1)


@pytest.mark.skipif(not REFERENCE.is_dir(), reason="the reference scorer's test cases are not unpacked")
def test_every_expected_value_of_the_reference_scorer():
    checked = 0
    for case in json.loads((REFERENCE / "expected.json").read_text()):
        key, response = (read_conll((REFERENCE / case[side]).read_text().splitlines()) for side in ("key", "response"))
        scores = score_documents((a.clusters, b.clusters) for a, b in zip(key, response, strict=True))
        for theirs, ours in (("muc", "muc"), ("bcub", "b_cubed"), ("ceafe", "ceaf_e")):
            for measure, value in case["expected"].get(theirs, {}).items():
                assert getattr(scores[ours], measure) == pytest.approx(value, abs=1e-4), (case["id"], ours)
                checked += 1
    assert checked == 3 * (28 + 16 + 10)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.sets(st.tuples(st.integers(0, 5), st.integers(1, 4))))
def test_what_is_written_is_read_back(spans):
    clusters = {(start, start + length): number for number, (start, length) in enumerate(sorted(spans))}
    document = ConllDocument("d", [list("abcdefghi")], rows=[["d", "0", "0", word] for word in "abcdefghi"])
    [read] = read_conll(format_conll(document, clusters))
    assert (read.sentences, read.clusters, read.rows) == (document.sentences, clusters, document.rows)


@pytest.mark.parametrize("empty", ["-", "_", ""])
@pytest.mark.parametrize("line", ["{1}\t{2}", "{0}\t{1}\t{2}", "d\t0\t{0}\t{1}\tNN\t*\t{2}"])
def test_layouts(line, empty):
    rows = [("Ann", "(1"), ("Lee", "1)"), ("-", empty), ("ran", empty)]
    [read] = read_conll(["#begin document d", *(line.format(n, *row) for n, row in enumerate(rows)), "#end document"])
    assert (read.sentences, read.clusters) == ([["Ann", "Lee", "-", "ran"]], {(0, 2): 1})


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("#begin document d\na (1\n#end document", "line 2.*never closed"),
        ("#begin document d\na 1)\n#end document", "line 2.*closes no mention"),
        ("#begin document d\na B-PER\n#end document", "line 2.*last column"),
        ("#begin document d\na -\n#begin document e\n#end document", "'d' is cut short"),
        ("d 0 a -", "outside any document"),
    ],
)
def test_broken_files(text, cause):
    with pytest.raises(SourceError, match=cause):
        list(read_conll(text.splitlines()))
