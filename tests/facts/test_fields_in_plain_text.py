"""Labels and values are read however a text sets them out."""

import random

import pytest

from harvester import Workspace
from harvester.facts.table import find_facts
from harvester.index import Index

ISLANDS = {
    "Skarra": ("Port Hallin", "4,120", "Skarran crown", "Edda Marsh"),
    "Tolvey": ("Wick", "860", "Tolvey mark", "Ivo Brandt"),
    "Ulsta": ("Old Varne", "12,905", "Ducat", "Rosa Quill"),
    "Orrisay": ("Kelda", "77", "Orrisay pound", "Owen Tace"),
}
LABELS = ("Capital", "Population", "Currency", "Prime Minister")
ROWS = {
    "colon": "{}: {}",
    "equals": "{} = {}",
    "tab": "{}\t{}",
    "column": "{:<18}{}",
    "dots": "{:.<22} {}",
    "bullets": "- {}: {}",
    "bold": "**{}:** {}",
    "space": "{} {}",
}
PROSE = "It is an island of the outer sound, and the ferry calls there once a week in all but the worst of the weather."
SHEET = """{name}

   Flag of {name}
   Capital
   (and largest town)    {capital}
   Government            Republic
    - Prime Minister     {minister}
                           Area
    - Total              {area},500† km² ( 47th)
                         224,080 sq mi
                        Population
    - July 2005 estimate {population}^a ( 34th)
    - Density            59/km² ( 140th)
         Currency        {currency}^1 ( XKR)
       Calling code      +25{area}

   {prose}

   Prime Minister Lorne at sea in 1931
   Enlarge
"""


def fields(name, row):
    return "\n".join(row.format(*pair) for pair in zip(LABELS, ISLANDS[name], strict=True))


def named(name, kind):
    """Each layout has islands of its own, so that one index serves all."""
    return f"{kind.title()} {name}"


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sheets")
    files = {}
    for number, (name, (capital, population, currency, minister)) in enumerate(ISLANDS.items(), 1):
        for kind, row in ROWS.items():
            text = f"{named(name, kind)}\n\n{fields(name, row)}\n\n{PROSE}\n"
            files[f"{kind}-{name}.md" if kind == "bold" else f"{kind}-{name}.txt"] = (
                f"# {text}" if kind == "bold" else text
            )
        values = {"capital": capital, "population": population, "currency": currency, "minister": minister}
        files[f"sheet-{name}.txt"] = SHEET.format(name=named(name, "sheet"), area=number, prose=PROSE, **values)
    for kind, head, row in (
        ("listed", "Name: {}\n", ROWS["colon"]),
        ("dotted", "Name.................. {}\n", ROWS["dots"]),
        ("classed", "Island            {}\n", ROWS["column"]),
        ("topped", "{}\n", ROWS["colon"]),
        ("headed", "{}\n\n", ROWS["colon"]),
    ):
        records = (head.format(named(name, kind)) + fields(name, row) for name in ISLANDS)
        files[f"{kind}.txt"] = "A register\n\n" + "\n\n".join(records) + "\n"
    files["ship.txt"] = f"The Petrel\n\nHome:   Colon Skarra\nCrew: 9\nPopulation: 31\n\n{PROSE}\n"
    files["namesake.txt"] = "Sheet Ulsta (racehorse)\n\nPopulation: 1\nCurrency: Oats\n"
    (folder / "pages").mkdir()
    for name, text in files.items():
        (folder / "pages" / name).write_text(text, "utf-8", newline="\r\n" if "Tolvey" in name else "\n")
    Workspace(folder).index(folder / "pages")
    return Index(folder / "index")


def table_of(archive, kind, attributes=()):
    return find_facts(archive, [[named(name, kind)] for name in ISLANDS], attributes, labels=["islands"])


@pytest.mark.parametrize("kind", [*ROWS, "listed", "dotted", "classed", "topped", "headed"])
def test_each_layout_gives_the_same_table(archive, kind):
    table = table_of(archive, kind)
    assert {each.name for each in table.attributes} == {label.lower() for label in LABELS}
    for name, values in ISLANDS.items():
        cells = [table[named(name, kind), label.lower()] for label in LABELS]
        assert [[value.text for value in cell] for cell in cells] == [[value] for value in values]


def test_groups_asides_and_marks(archive):
    asked = ["population", "currency", "area", "largest town", "population density", "prime minister", "calling code"]
    table = table_of(archive, "sheet", asked)
    assert list(table.rows())[2] == [
        *("Sheet Ulsta", "12,905", "Ducat", "3,500 km²", "Old Varne", "59/km²", "Rosa Quill", "+253")
    ]
    assert [each.type for each in table.attributes if each.name in ("population", "prime minister")] == [
        "number",
        "person",
    ]
    [value] = table["Sheet Ulsta", "population"]
    [quote] = value.evidence
    assert quote.text.startswith("Population July 2005 estimate") and quote.text[quote.start : quote.end] == "12,905"


def test_any_lines_give_values_that_their_quotations_mark(index_of):
    pieces = [*LABELS, "Varne", "Name", ":", "-", "=", "....", "(", ")", "[1]", "^", "Total", "12", "and", ",", "*"]
    gaps, draw = [" ", " ", "", "    ", "\t", "\n", "\n", "\n\n", "\n - "], random.Random(0)
    pages = [
        f"{name}\n\n" + "".join(draw.choice(pieces) + draw.choice(gaps) for _ in range(400))
        for name in (*ISLANDS, "Varne")
        for _ in range(3)
    ]
    table = find_facts(index_of(*pages), [[name] for name in (*ISLANDS, "Varne")], LABELS)
    values = [value for row in table.cells.values() for cell in row.values() for value in cell]
    assert values
    for value in values:
        assert value.text.strip() and "\0" not in value.text
        assert all(0 <= quote.start < quote.end <= len(quote.text) for quote in value.evidence)
