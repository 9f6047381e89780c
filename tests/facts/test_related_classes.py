"""Relations between the members of two classes."""

import itertools

import pytest

from harvester import UsageError, Workspace
from harvester.facts.related import find_relations
from harvester.facts.relations import RelationModel, SubjectPage
from harvester.index import Index

RIVERS = {"Arle": "Tolvey", "Brenn": "Ulsta", "Corve": "Varne", "Dunn": "Oban", "Esk": "Skarra", "Fyne": "Leith"}
RIVERS |= {"Glass": "Wick", "Hope": "Oban"}
TOWNS = [["Tolvey", "Port Tolvey"], ["Ulsta"], ["Varne"], ["Oban"], ["Skarra"], ["Wick"]]
SYLLABLES = ["".join(parts).title() for parts in itertools.product(["bar", "dol", "fen", "gar", "hal", "kel"], "aeiou")]
MILLS = {f"{name}mere": f"{name}wick" for name in SYLLABLES}


@pytest.fixture(scope="module")
def valley(tmp_path_factory, html_table):
    folder = tmp_path_factory.mktemp("valley")
    rows = [
        ["Arle", "Port Tolvey", "9 km"],
        ["Brenn", "Ulsta", "7 km"],
        ["Corve", "Varne", "4 km"],
        ["Fyne", "Leith", "2 km"],
        ["Glass", "Wick", "3 km"],
        ["Hope", "Oban", "5 km"],
    ]
    texts = [html_table(["River", "Mouth", "Length"], *rows)]
    texts += [f"We saw {town}, where ships enter the {river}." for river, town in list(RIVERS.items())[1:]]
    texts += [
        "The Arle flows past Wick. The Arle flows past Oban. The Esk flows past Varne. The mouth of the Fyne was Wick."
    ]
    # Every sentence has other words between the two names, so that only a model can learn from them.
    for number, (mill, town) in enumerate(MILLS.items()):
        other = SYLLABLES[number - 1]
        texts.append(
            f"{mill} has, since {1800 + number} or so, sent all its flour to {town} by cart, and none near {other}wick."
        )
    texts.append(html_table(["Mill", "Market"], *list(MILLS.items())[:-2]))
    Workspace(folder).index_texts(texts)
    return Index(folder / "index")


def rivers(index, *arguments, **options):
    return find_relations(index, [[river] for river in RIVERS], *arguments, **options)


def test_relations_are_discovered_and_grown(valley):
    table = rivers(valley, TOWNS)
    assert [(each.name, each.type) for each in table.attributes] == [("mouth", "member"), ("flows past", "member")]
    assert list(table.rows()) == [
        ["Arle", "Tolvey", "Oban; Wick"],  # by the row's name, not the alias in the table
        ["Brenn", "Ulsta", ""],
        ["Corve", "Varne", ""],
        ["Dunn", "Oban", ""],
        ["Esk", "Skarra", "Varne"],
        ["Fyne", "", ""],  # its mouth is no member, and a doubtful one that is does not take its place
        ["Glass", "Wick", ""],
        ["Hope", "Oban", ""],
    ]
    assert table["Dunn", "mouth"][0].evidence[0].extractor == "pattern"


def test_pairs_show_the_relation(valley):
    table = rivers(valley, None, pairs=["Brenn: Ulsta", "Corve: Varne", "Fyne: Leith"])
    assert [each.name for each in table.attributes] == ["mouth"]
    assert dict(table.rows()) == RIVERS | {"Arle": "Port Tolvey"}


def test_a_model_is_trained_on_the_known_cells_and_fills_others(valley):
    table = find_relations(valley, [[mill] for mill in MILLS], [[town] for town in MILLS.values()], ["market"])
    assert dict(table.rows()) == MILLS
    [quote] = table[list(MILLS)[-1], "market"][0].evidence
    assert (quote.extractor, quote.text[quote.start : quote.end]) == ("relation model", list(MILLS.values())[-1])


def test_the_users_model_adds_its_relations(valley, tmp_path):
    markup = (
        '<h1>{0}</h1><p>{0} has sent all its flour to <a relation="buyer">{1}</a> by cart, and none near <a>Ayr</a>.'
    )
    pages = [SubjectPage.from_html(markup.format(f"{name}ford", f"{name}ton")) for name in SYLLABLES]
    RelationModel.train(pages, paths=False).save(tmp_path / "buyers.npz")
    mills, towns = ([[name] for name in names] for names in (MILLS, MILLS.values()))
    assert dict(find_relations(valley, mills, towns, ["buyer"], model=tmp_path / "buyers.npz").rows()) == MILLS


def test_an_empty_class_has_no_relations(valley):
    assert rivers(valley, []).attributes == [] == find_relations(valley, [], TOWNS).attributes


@pytest.mark.parametrize(
    ("options", "advice"),
    [
        ({"pairs": ["Nile: Cairo", "Arle: Tolvey"]}, "'Nile' is no accepted member"),
        ({"pairs": ["Brenn: Ulsta", "Arle: Tolvey"], "attributes": ["mouth", "port"]}, "one name"),
        ({"model": "family.npz"}, "--to"),
    ],
)
def test_mistakes_are_explained(valley, options, advice):
    with pytest.raises(UsageError, match=advice):
        rivers(valley, None, **options)
