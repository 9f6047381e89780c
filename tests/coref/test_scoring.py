from itertools import permutations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from harvester.coref.conll import ConllDocument, format_conll, read_conll
from harvester.coref.scoring import conll_f1, score_documents
from harvester.model.errors import SourceError

CLUSTERINGS = st.dictionaries(st.sampled_from("abcdefghi"), st.integers(0, 3), min_size=1)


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


def clusters_of(mentions):
    return [{mention for mention in mentions if mentions[mention] == cluster} for cluster in set(mentions.values())]


def recalls_by_definition(key, response):
    """Vilain's links, Bagga and Baldwin's mentions, and Luo's best alignment. Precision swaps the two sides."""
    keys, responses = clusters_of(key), clusters_of(response)
    parts = [len({response.get(mention, ("alone", mention)) for mention in cluster}) for cluster in keys]
    links = len(key) - len(keys)
    padded = responses + [set()] * (len(keys) - len(responses))
    aligned = max(
        sum(2 * len(a & b) / (len(a) + len(b)) for a, b in zip(keys, order, strict=False))
        for order in permutations(padded)
    )
    return {
        "muc": (len(key) - sum(parts)) / links if links else 0,
        "b_cubed": sum(len(a & b) ** 2 / len(a) for a in keys for b in responses) / len(key),
        "ceaf_e": aligned / len(keys),
    }


@settings(derandomize=True, max_examples=150, deadline=None)
@given(CLUSTERINGS, CLUSTERINGS)
def test_the_metrics_are_those_of_their_papers(key, response):
    scores, precisions = score_documents([(key, response)]), recalls_by_definition(response, key)
    for metric, recall in recalls_by_definition(key, response).items():
        assert (scores[metric].recall, scores[metric].precision) == pytest.approx((recall, precisions[metric]))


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
