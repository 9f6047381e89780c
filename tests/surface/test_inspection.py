"""Evaluation, audit and explanations."""

import pytest
from pytest import approx

from harvester import Evidence, SourceError, Standing, Support
from harvester.model.harvest import RelatedClass


def test_scores_match_a_worked_example(store, workspace):
    # Without the seed, the ranking is right, wrong, right | wrong, right; one more gold name is not listed.
    store(["Seed", "Assam", "spoon", "Earl Grey|Earl Gray", "cup", "Sencha"], 4, seeds=["Seed"])
    gold = ["Seed", "ASSAM", "Earl Gray", "Sencha", "Keemun"]
    scores = workspace.evaluate("teas", gold, beta=2, depths=[1, 4, 6])
    assert (scores.precision, scores.recall) == (approx(2 / 3), 2 / 4)
    assert scores.f_beta == approx(5 * (2 / 3) * (1 / 2) / (4 * (2 / 3) + 1 / 2))
    assert scores.precision_at == {1: 1.0, 4: 0.5, 6: None}
    assert scores.average_precision == approx((1 / 1 + 2 / 3 + 3 / 5) / 4)
    assert (scores.wrong, scores.missed, scores.pearson) == (("spoon",), ("Sencha", "Keemun"), None)
    assert workspace.evaluate("teas", gold, with_seeds=True).precision == 3 / 4


def test_correlations_match_a_worked_example(store, workspace, tmp_path):
    store(["a1", "b2", "c3", "d4"])  # confidences 0.8, 0.6, 0.4, 0.2
    (tmp_path / "gold.csv").write_text("name,grade\na1,9\nb2,1\nc3,2\nd4,0\ne5,\n")
    scores = workspace.evaluate("teas", "gold.csv")
    # Deviations are (.3, .1, -.1, -.3) and (6, -2, -1, -3); two ranks differ, by 1 each.
    assert scores.pearson == approx(2.6 / (0.2 * 50) ** 0.5)
    assert scores.spearman == approx(1 - 6 * 2 / (4 * 15))
    assert (scores.wrong, scores.ungraded) == (("d4",), ("e5",))


def test_a_second_row_for_one_gold_name_is_neither_right_nor_wrong(store, workspace, tmp_path):
    store(["Longjing", "Dragon Well", "spoon"])
    (tmp_path / "gold.csv").write_text("name,aliases\nLongjing,Dragon Well\n")
    scores = workspace.evaluate("teas", "gold.csv")
    assert (scores.precision, scores.recall) == (0.5, 1.0)


def test_an_undefined_score_is_no_data(store, workspace, cli, tmp_path):
    store(["Assam", "spoon"], 0)
    (tmp_path / "gold.txt").write_text("Assam\nSencha\n")
    lines = cli("evaluate", "teas", "gold.txt").out.splitlines()
    assert {"precision\tno data", "recall\t0.000", "MAP\t0.500", "Pearson\tno data"} <= set(lines)
    with pytest.raises(SourceError, match="no names"):
        workspace.evaluate("teas", [])


def test_audit_sorts_a_list_into_four_kinds(store, workspace):
    workspace.index_texts(["We like Assam and Sencha.", "Stir it with a spoon in Leeds."])
    store(["Assam", "Sencha", "spoon"], 2).mark("Keemun", "accept")
    findings = workspace.audit("teas", ["Atlantis", "leeds", "assam", "spoon", "Keemun", "ASSAM"])
    assert [(finding.name, finding.support) for finding in findings] == [
        ("assam", Support.SUPPORTED),
        ("leeds", Support.UNSUPPORTED),
        ("spoon", Support.UNSUPPORTED),
        ("Atlantis", Support.UNSEEN),
        ("Keemun", Support.UNSEEN),
        ("Sencha", Support.MISSING),
    ]
    assert [finding.evidence.text for finding in findings[:2]] == ["We like Assam.", "Stir it with a spoon in Leeds."]


def test_a_member_has_the_same_hits_whether_or_not_the_audited_list_holds_it(valley):
    valley.harvest("cheeses", ["Tarn Blue", "Wexcombe"])
    hits = {finding.name: finding.hits for finding in valley.audit("cheeses", ["Pellam"])}
    assert hits == {row.name: row.hits for row in valley["cheeses"].rows(only="accepted").rows}


@pytest.mark.parametrize(
    ("name", "standing", "reason"),
    [
        ("assam", Standing.ACCEPTED, "It is a seed"),
        ("Earl Gray", Standing.ACCEPTED, "merged into 'Earl Grey' as an alias"),
        ("Mocha", Standing.BELOW_CUT, "It ranks 3 of 5 with confidence 0.40, below the cut. It fits the rival class"),
        ("spoon", Standing.REJECTED, "You rejected it"),
        ("Keemun", Standing.ACCEPTED, "You added it"),
    ],
)
def test_why_explains_a_stored_row_without_an_index(store, workspace, name, standing, reason):
    rivals = [RelatedClass("coffees", ("Mocha",))]
    teas = store(["Assam", "Earl Grey|Earl Gray", "Mocha", "spoon"], 2, seeds=["Assam"], rivals=rivals)
    teas.mark("spoon", "reject")
    teas.mark("Keemun", "accept")
    explanation = workspace.why("teas", name)
    assert explanation.standing == standing
    assert reason in explanation.reason


def test_why_shows_a_name_in_its_list_and_explains_a_merge(workspace, store, cli):
    request = store(["Longjing|Dragon Well"]).overview().request
    harvest = workspace.load("teas")
    harvest.candidates[0].evidence[:] = [
        Evidence("shop.html", "Longjing, 50 g", "list", 0, 8, "list under “Teas”", siblings=("Assam", "Sencha")),
        Evidence("notes.txt", "Dragon Well is flat.", "alias", 0, 11, "One follows the other in brackets"),
    ]
    workspace.knowledge.save(harvest, request)
    support, _, merges = cli("why", "teas", "Longjing").out.partition("Why these are one row\n")
    assert "“Longjing, 50 g”\n      listed with Assam, Sencha\n" in support
    assert merges.startswith("  One follows the other in brackets.\n  “Dragon Well is flat.”\n      notes.txt\n")
