"""Values are clean, and of their attribute's type. Prose gives one only where it states one."""

import pytest

from harvester import Workspace
from harvester.facts.table import find_facts
from harvester.index import Index

WRITTEN = {
    "Ducat^1": "Ducat",
    "Ducat[12]": "Ducat",
    "Ducat [citation needed]": "Ducat",
    "Ducat†": "Ducat",
    "Ducat²": "Ducat",
    "Ducat*": "Ducat",
    "Ducat (D)^6, Mark^7": "Ducat, Mark",
    '"Ducat"': "Ducat",
    "7.9 g·cm^−3": "7.9 g·cm^−3",
    "9 USD^7": "9 USD",
    "40 km²": "40 km²",
    "FeS[2]": "FeS[2]",
    "C++": "C++",
    "€": "€",
    "n/a": None,
    "?": None,
    "See text": None,
}
TITLES = {
    "Yorvik": ("Yorvik chief executive Steven Theede resigned on Monday.", "Steven Theede"),
    "Brannox": ("The plan came from Brannox's chief executive, Helen Marsh, last week.", "Helen Marsh"),
    "Corvel": ("Prices will rise, said Peter Quill, chairman and chief executive officer of Corvel.", "Peter Quill"),
    "Dunmore": ("Dunmore Corp <DUN> Chairman and CEO Robert Tace spoke at the meeting.", "Robert Tace"),
    "Eskline": ("Sales are good, Mary Lorne, Eskline chief executive, told reporters.", "Mary Lorne"),
    "Fenwick": ("Fenwick said it named David Harrow as its new chief executive.", "David Harrow"),
    "Garnix": ("Garnix will open two mills this year, chief executive Susan Brandt said.", "Susan Brandt"),
    "Peru": ("He met Peruvian chief executive Carlos Munro on Friday.", "Carlos Munro"),
    "Kelvane": (
        "Kelvane said its chief\nexecutive, Thomas Ferrier, will buy all of the shares that the founder\n"
        "of the company and his family have held since the year of the merger,\nat a price that has yet to be set by "
        "the board or by any of the banks.",
        "Thomas Ferrier",
    ),
    "Halvex": ("Police questioned former Halvex chief executive John Varne.", None),
    "Ixtel": ("They heard Ixtel's deputy chief executive, Anne Wick, on Monday.", None),
    "Jorvan": ("They met James Oban, chief executive of Jorvan Europe, in Paris.", None),
    "Lumex": ("A Lumex chief executive said the plant would close.", None),
    "Morvale": ("They met Paul Leith, chief executive of Morvale's mining unit.", None),
}
TOWNS = ["Arle", "Brenn", "Corve", "Dunn", "Esk", "Firth", "Garve", "Holm", "Inver"]
POPULATIONS = {
    "Jura": ("The population of Jura is about 5,200.", "5,200"),
    "Kelda": ("The population of Kelda is the result of long settlement.", None),
    "Lorn": ("Thus is the population of Lorn.", None),
    "Mull": ("The population of Mull, 2005, is shown below. The population of Mull was 2005.", None),
    "Nairn": ("Half of the population of Nairn is 40 or older.", None),
    "Orsay": ("The population of Orsay is 60% rural.", None),
}


@pytest.fixture(scope="module")
def reports(tmp_path_factory, html_table):
    folder = tmp_path_factory.mktemp("reports")
    notes = [f"Item {chr(65 + n)}x\n\nCoin: {written}\nMint: Varne\n" for n, written in enumerate(WRITTEN)]
    counts = [[town, f"{number},100", f"{number}.5"] for number, town in enumerate(TOWNS, 1)]
    table = html_table(["Town", "Population", "Area (km²)"], *counts, ["Perth", "2005", "vast"], ["Rum", "rising", "2"])
    sentences = [text for text, _ in (*TITLES.values(), *POPULATIONS.values())]
    Workspace(folder).index_texts([*notes, table, *sentences, "Zelmar, based in Bergen, makes rope."])
    return Index(folder / "index")


def column(table, attribute):
    return [next((value.text for value in table[member, attribute]), None) for member in table.members]


def test_marks_and_asides_are_dropped_but_notation_stays(reports):
    table = find_facts(reports, [[f"Item {chr(65 + n)}x"] for n in range(len(WRITTEN))], ["coin"])
    assert dict(zip(WRITTEN, column(table, "coin"), strict=True)) == WRITTEN


def test_a_cell_is_blank_unless_its_value_has_the_attributes_type(reports):
    table = find_facts(reports, [[name] for name in ("Perth", "Rum", *POPULATIONS, *TOWNS)], ["population", "area"])
    assert column(table, "population")[:9] == [None, None, *(value for _, value in POPULATIONS.values()), "1,100"]
    assert column(table, "area")[:2] == [None, "2 km²"]
    assert [each.type for each in table.attributes] == ["number", "number"]


@pytest.mark.parametrize("attribute", ["chief executive", "CEO"])
def test_appositions_and_possessives(reports, attribute):
    table = find_facts(reports, [[name] for name in TITLES], [attribute])
    assert dict(zip(TITLES, column(table, attribute), strict=True)) == {
        name: each for name, (_, each) in TITLES.items()
    }
    [quote] = table["Kelvane", attribute][0].evidence
    assert quote.text.startswith("Kelvane said its chief executive, Thomas Ferrier, will")
    assert quote.text[quote.start : quote.end] == "Thomas Ferrier"


def test_a_title_is_discovered_in_prose_alone(reports):
    best = find_facts(reports, [[name] for name in TITLES]).attributes[0]
    assert (best.name, best.type) == ("chief executive", "person")


def test_a_verb_may_state_an_attribute(reports):
    assert list(find_facts(reports, [["Zelmar"]], ["headquarters", "based in"]).rows()) == [
        ["Zelmar", "Bergen", "Bergen"]
    ]
