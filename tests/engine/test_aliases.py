"""One row for each thing: which names merge, which never do, and which spellings reach a gazetteer."""

import random
from io import StringIO

import pytest


@pytest.fixture
def rows(workspace):
    """Harvests from some documents, and returns the spellings of each accepted row."""

    def run(texts, name, seeds=()):
        workspace.index_texts(texts)
        return [{row.name, *row.aliases} for row in workspace.harvest(name, seeds).accepted]

    return run


def row_of(name, rows):
    return next(row for row in rows if name in row)


def exported(workspace, format):
    report = workspace.export(None, out := StringIO(), format)
    return out.getvalue(), report.notes


@pytest.mark.parametrize("listed", ["marsh lung fever", "MLF"])
@pytest.mark.parametrize(
    "definition", ["marsh lung fever (MLF)", "MLF (marsh lung fever)", "marsh lung fever (MLF, n = 4)"]
)
def test_an_acronym_that_is_defined_once_is_kept(rows, workspace, listed, definition):
    found = rows([f"We treat diseases such as {listed}, gout and croup. Some had {definition} in May."], "diseases")
    assert {"marsh lung fever", "MLF"} in found
    assert any("as short for" in quote.pattern for quote in workspace["diseases"].evidence("MLF"))


def test_brackets_that_define_nothing_give_no_alias(rows):
    text = "We mine metals such as iridium, tin and zinc. We found iridium (III), tin (UK) and zinc (Zambia, 1990)."
    assert sorted(map(sorted, rows([text], "metals"))) == [["iridium"], ["tin"], ["zinc"]]


def test_an_acronym_does_not_bring_in_another_sense_of_its_letters(rows):
    texts = [f"Firms such as AML, Brisco and {other} grew. AML hired." for other in ("Altair", "Norvik", "Pellam")]
    assert row_of("AML", rows([*texts, "He had acute myeloid leukemia (AML) in May."], "firms")) == {"AML"}


def test_the_people_of_one_family_stay_apart(rows):
    people = [
        "Mrs. Harrow",
        "Elizabeth Harrow",
        "Jane Harrow",
        "Mr. Harrow",
        "Miss Dacre",
        "Mr. Dacre",
        "Dacre",
        "Mr. Collis",
    ]
    texts = [f"She met characters such as {name} and Wickford. Then {name} smiled." for name in [*people, "Collis"]]
    found = rows(texts, "characters")
    assert row_of("Dacre", found) == {"Dacre", "Mr. Dacre"}
    assert row_of("Collis", found) == {"Collis", "Mr. Collis"}
    assert all(len(row & {*people[:5], "Dacre"}) <= 1 for row in found)
    assert row_of("Harrow", found) == {"Harrow", "Mr. Harrow"}


def test_a_title_joins_the_only_bearer_of_a_surname(rows):
    texts = [f"He met ministers such as {name} and Wickford." for name in ("Margaret Thorne", "Mrs Thorne")]
    assert len(rows(texts, "ministers")) == 2


def test_middle_initials_tell_namesakes_apart(rows):
    names = ["Gil W. Thorne", "Gil H. W. Thorne", "Ann B. Dacre", "Ann Dacre"]
    found = rows([f"He met ministers such as {name} and Wickford." for name in names], "ministers")
    assert row_of(names[0], found) != row_of(names[1], found)
    assert {"Ann B. Dacre", "Ann Dacre"} in found


def test_a_word_that_opens_many_members_is_short_for_none(rows):
    commands = ["DROP", "DROP GROUP", "DROP TABLE", "DROP VIEW", "DROP INDEX"]
    found = rows([f"Use commands such as {each} and VACUUM. Then run {each} again." for each in commands], "commands")
    assert all({each} in found for each in commands)


@pytest.mark.parametrize(
    ("lead", "merged"), [("Ostra is an island.", False), ("Ostra, formerly Little Vell, is an island.", True)]
)
def test_a_redirect_joins_two_members_only_if_the_page_says_that_they_are_one(workspace, tmp_path, lead, merged):
    page = "<page><title>{}</title><ns>0</ns>{}<revision><text>{}</text></revision></page>".format
    pages = [
        page(
            "Coast",
            "",
            "Small islands such as Ostra and Rune are quiet.\n\nFar islands such as Little Vell and Corr are dry.",
        ),
        page("Ostra", "", lead),
        page("Little Vell", '<redirect title="Ostra"/>', "#REDIRECT [[Ostra]]"),
    ]
    (tmp_path / "wiki.xml").write_text(
        f'<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.10/">{"".join(pages)}</mediawiki>'
    )
    workspace.index("wiki.xml")
    found = [{row.name, *row.aliases} for row in workspace.harvest("islands").accepted]
    assert row_of("Little Vell", found) == ({"Ostra", "Little Vell"} if merged else {"Little Vell"})


def test_both_numbers_of_a_common_noun_are_listed_where_both_occur(rows):
    text = "We grow fruits such as quinces, medlars and figs. A ripe fruit, such as quince or plum, keeps well."
    found = rows([text], "fruits")
    assert {"quince", "quinces"} in found
    assert {"medlars"} in found


def test_a_modifier_is_no_alias_of_the_name_that_it_opens(rows):
    draw, peoples = random.Random(0), ["Varnish", "Tolmese", "Orvian", "Kelsh", "Brennic"]
    coins = [
        f"{people} {coin}" for people, coin in zip(peoples, ["crown", "mark", "florin", "ducat", "thaler"], strict=True)
    ]
    texts = [
        "Banks sold currencies such as the {}, the {} and the {}.".format(*draw.sample(coins, 3)) for _ in range(12)
    ]
    texts += [
        f"The {people} government met {people} farmers and {draw.choice(peoples)} officials." for people in peoples * 6
    ]
    texts += ["Banks bought currencies such as the Varnish, Tolmese and Orvian units."]
    found = rows(texts, "currencies")
    assert all(row_of(coin, found) == {coin} for coin in coins)


def test_a_proper_name_that_says_which_member_is_meant_is_no_alias_of_it(workspace):
    """Unlike a modifier, such a name also stands alone, and in the very documents that hold the member."""
    draw, lands = random.Random(0), ["Varne", "Tolm", "Orvia", "Kelsh", "Brenna"]
    coins = [f"{land} {coin}" for land, coin in zip(lands, ["crown", "mark", "florin", "ducat", "thaler"], strict=True)]
    listing = "Banks sold currencies such as the {}, the {} and the {}."
    report = "On day {} the {} rose against the {}, dealers said. Trade with {} and {} was slow."
    texts = [listing.format(*draw.sample(coins, 3)) for _ in range(12)]
    texts += [report.format(day, *draw.sample(coins, 2), *draw.sample(lands, 2)) for day in range(400)]
    workspace.index_texts(texts)

    def knows_the_coins(names):  # so that each is clearly likelier than its land, whatever the ranker makes of them
        return [4 * (name in coins) - (name in lands) for name in names]

    result = workspace.harvest("currencies", assessors=[knows_the_coins], save=False)
    assert {row.name: row.aliases for row in result.accepted if row.name in coins} == dict.fromkeys(coins, ())


def test_an_alias_that_mostly_means_something_else_stays_out_of_gazetteers_and_tagging(rows, workspace):
    texts = ["Firms such as Alder Lane Logistics, Brisco and Norvik grew. Alder Lane Logistics (ALL) hired."]
    texts += [f"In ward {number}, ALL was the usual diagnosis." for number in range(8)]
    assert {"Alder Lane Logistics", "ALL"} in rows(texts, "firms")
    for format in "spacy", "gate", "solr":
        text, notes = exported(workspace, format)
        assert "Alder Lane Logistics" in text and "ALL" not in text
        assert "'ALL'" in notes[0]
    assert '"ALL"' in exported(workspace, "jsonl")[0]
    assert "ALL" not in workspace.tagger("firms").members


def test_a_label_that_merely_holds_members_is_no_subclass(workspace):
    workspace.index_texts(
        [
            "They grow crops such as corn, wheat, barley, oats, rye, millet, flax, hops, rice and beans.",
            "They trade futures contracts such as corn, wheat and oats.",
            "He likes crops such as legumes and hops. We sow legumes such as peas and lentils.",
        ]
    )
    subclasses = workspace.harvest("crops", ["corn", "barley"]).subclasses
    assert [each.name for each in subclasses] == ["legumes"]
    assert "futures" not in exported(workspace, "skos")[0]


def test_a_name_that_the_text_hardly_supports_is_not_given(workspace):
    workspace.index_texts(["We met Ash, Bo, Cy and Dart. The reign of Ash was long, as was the reign of Cy."])
    harvest = workspace.harvest(seeds=["Ash", "Bo"])
    assert (harvest.inferred_name, harvest.name) == (None, "Ash, Bo")
