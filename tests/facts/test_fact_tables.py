"""Attributes are discovered and filled from each kind of source."""

import pytest

from harvester import UsageError
from harvester.facts.table import find_facts

LIGHTS = [[name] for name in ("Gannet Head", "Corrin Point", "Maiden Stack", "Widow Rock", "Puffin Ledge")]
TOWNS = [["Ulsta"], ["Varne"], ["New Varne"]]


def texts(values):
    return [value.text for value in values]


def test_columns_infoboxes_and_phrases_fill_one_table(coast):
    table = find_facts(coast, LIGHTS)
    assert {attribute.name for attribute in table.attributes} == {"height", "keeper", "first lit", "island"}
    found = {(v.text, v.evidence[0].extractor) for row in table.cells.values() for cell in row.values() for v in cell}
    assert {("Brannock", "column"), ("1902", "infobox"), ("Rosa Quill", "rule")} <= found
    assert table["Puffin Ledge", "keeper"] == []


def test_conflicting_values_stay_visible_and_each_is_quoted(coast):
    values = find_facts(coast, LIGHTS)["Gannet Head", "height"]
    assert texts(values) == ["34 m", "31 m"]
    assert values[0].confidence > values[1].confidence > 0 and sum(value.confidence for value in values) < 1
    assert [len(value.evidence) for value in values] == [2, 1]
    assert all(quote.text[quote.start : quote.end] == value.text for value in values for quote in value.evidence)


def test_frames(coast):
    table = find_facts(coast, LIGHTS, ["height", "colour"])
    assert table.to_frame().query("member == 'Gannet Head'")["rank"].tolist() == [1, 2]
    wide = table.to_frame(wide=True)
    assert wide.loc["Widow Rock", "height"] == "29 m" and wide["colour"].isna().all()


def test_queries_alone_name_attributes(index_of):
    log = [
        "side effects of zorbex",
        "quellin side effects",
        "what is the dosage of quellin",
        "zorbex dosage",
        "zorbex uk",
    ]
    table = find_facts(index_of(queries=log), [["zorbex"], ["quellin"]])
    assert {each.name: each.seen for each in table.attributes} == {"side effects": {"query": 2}, "dosage": {"query": 2}}


@pytest.mark.parametrize(
    ("sentence", "value"),
    [
        ("The budget of Varne is about $4.5 million a year.", "$4.5 million"),
        ("Varne has a budget of 12,000 crowns.", "12,000 crowns"),
        ("Varne's budget is Plan Nine, they say.", "Plan Nine"),
        ("The budget of Varne was May 4, 1901.", "May 4, 1901"),
        ("The budget of New Varne is 7 crowns.", None),
        ("The budget of Varne Harbour is 7 crowns.", None),
        ("The budget of Varne is not 7 crowns.", None),
        ("The budget of Varne is", None),
    ],
)
def test_values_in_sentences(index_of, sentence, value):
    assert texts(find_facts(index_of(sentence), TOWNS, ["budget"])["Varne", "budget"]) == [value] * bool(value)


@pytest.mark.parametrize(
    ("cell", "value"),
    [("4.8×10^24 kg", "4.8×10^24 kg"), ("8,400^2", "8,400"), ("12 t (est.)", "12 t"), ("NA", "NA"), ("–", None)],
)
def test_values_in_cells(index_of, html_table, cell, value):
    index = index_of(html_table(["Town", "Mass"], ["Varne", cell], ["Ulsta", "3"]))
    assert texts(find_facts(index, TOWNS, ["mass"])["Varne", "mass"]) == [value] * bool(value)


def test_a_heading_row_is_no_infobox(index_of, html_table):
    page = html_table(["Street", "Length"], ["Quay Road", "2 km"]).replace("<body>", "<title>Varne</title><body>")
    assert find_facts(index_of(page), TOWNS, ["length", "street"]).cells["Varne"] == {}


def test_copies_of_a_page_add_no_confidence(index_of, html_table):
    pages = [
        html_table(["Town", "Mayor"], ["Varne", "Ada Lorne"], ["Ulsta", "Tam Ferrier"]),
        "Varne's mayor is Ada Lorne.",
    ]
    once, often = (find_facts(index_of(*pages * copies), TOWNS)["Varne", "mayor"][0] for copies in (1, 5))
    assert once.confidence == often.confidence


def test_columns_serve_a_language_without_rules(index_of, html_table):
    index = index_of(html_table(["Pueblo", "Altitud"], ["Varne", "40 m"], ["Ulsta", "9 m"]), language="es")
    assert texts(find_facts(index, TOWNS)["Ulsta", "altitud"]) == ["9 m"]


def test_fields_serve_a_language_without_spaces(index_of):
    index = index_of("甲岛\n\n首都：北港\n人口：4,120\n", "乙岛\n\n首都：南港\n人口：860\n", language="zh")
    table = find_facts(index, [["甲岛"], ["乙岛"]])
    assert (texts(table["乙岛", "首都"]), texts(table["甲岛", "人口"])) == (["南港"], ["4,120"])


def test_members_that_never_occur_give_an_empty_table(coast):
    for members in [], [["Atlantis"], ["?"]]:
        assert list(find_facts(coast, members).facts()) == []


@pytest.mark.parametrize("asked", [{"count": 0}, {"count": 101}, {"attributes": [" "]}, {"attributes": ["a b " * 900]}])
def test_bad_requests_are_refused(coast, asked):
    with pytest.raises(UsageError):
        find_facts(coast, LIGHTS, **asked)
