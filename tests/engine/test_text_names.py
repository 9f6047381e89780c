"""Names come out whole, distinct names stay distinct, and both hold in other languages."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from harvester import Workspace
from harvester.index import Index
from harvester.text.identity import closest_spellings, is_same_name, name_identity, search_key
from harvester.text.language import load_language
from harvester.text.tokens import name_keys, span_keys
from harvester.text.vocabulary import tokenise

ENGLISH = load_language("en")


def harvest(tmp_path, text, name=None, seeds=()):
    workspace = Workspace(tmp_path / "work")
    workspace.index_texts([text])
    return workspace.harvest(name, seeds=seeds, save=False)


def accepted(tmp_path, text, name=None, seeds=()):
    return {row.name for row in harvest(tmp_path, text, name, seeds).accepted}


@pytest.mark.parametrize(
    "names",
    [
        ["log_level", "CACHE_DIR", "net.timeout", "ssl_enabled", "max_workers"],
        ["__main__", "std::thread", "--dry-run", "_do_work"],
        ["Docker", "CI/CD", "A/B testing", "TCP/IP", "Linux"],
        ["scurvy", "Addison's disease", "athlete's foot", "Graves' disease", "Bell's palsy"],
        ["Tesco", "Pickin' Chicken", "Costco", "Wendy's"],
        ["Orion 2.5", "Orion 25", "Orion 1.10", "Orion 11.0"],
        ["Edward", "Edwards", "Munoz", "Muñoz", "Taylor"],
        ["HTTP", "HTTPS", "FTP"],
        ["chè", "chả", "cha", "phở"],
    ],
)
def test_each_listed_name_is_a_row_of_its_own(tmp_path, names):
    text = f"We know of things such as {', '.join(names[:-1])} and {names[-1]}."
    assert accepted(tmp_path, text, "things") == set(names)


def test_a_letter_before_a_full_stop_ends_its_list(tmp_path):
    text = "We teach languages such as Julia, Python and R. Students like them."
    assert accepted(tmp_path, text, "languages") == {"Julia", "Python", "R"}


def test_initials_stay_with_their_name(tmp_path):
    text = "We read poets such as Ann Lee, Tom Gray and W. Blake."
    assert accepted(tmp_path, text, "poets") == {"Ann Lee", "Tom Gray", "W. Blake"}


@pytest.mark.parametrize(
    ("listed", "names"),
    [
        ("Defence Minister Karin Holt, President Okoro and Dr Ann Lee", {"Karin Holt", "Okoro", "Ann Lee"}),
        ("Brightway, catering company Norfood, carmaker VTX and Zelco", {"Brightway", "Norfood", "VTX", "Zelco"}),
        ("Zelco, Dutch brewer Hopwell and Swedish carmaker Nordo", {"Zelco", "Hopwell", "Nordo"}),
        ("Fanta, vitamin C, Dr Pepper and Sprite", {"Fanta", "Dr Pepper", "vitamin C", "Sprite"}),
        ("rice, 1/2 tsp cumin, a pinch of salt and 50g butter", {"rice", "cumin", "salt", "butter"}),
    ],
)
def test_titles_descriptions_and_amounts_are_left_out(tmp_path, listed, names):
    assert accepted(tmp_path, f"There were things such as {listed}.", "things") == names


def test_amounts_are_left_out_of_items(tmp_path):
    items = [
        "2 cups rice",
        "1 Tbsp. honey",
        "250ml oat milk",
        "1 1/2 tsp of cumin",
        "½ cup peas",
        "butter 50 g",
        "3 cloves",
    ]
    page = f"<h2>Ingredients</h2><ul>{''.join(f'<li>{item}' for item in items)}</ul>"
    assert accepted(tmp_path, page, "ingredients") == {"rice", "honey", "oat milk", "cumin", "peas", "butter", "cloves"}


@pytest.mark.parametrize("item", ["Two cups rice", "2 x 400g tins rice", "1 (14 oz) can rice", "3 heaped spoons rice"])
def test_an_amount_may_have_several_parts(tmp_path, item):
    page = f"<h2>Ingredients</h2><ul><li>{item}<li>honey<li>peas</ul>"
    assert accepted(tmp_path, page, "ingredients") == {"rice", "honey", "peas"}


def column(heading, cells):
    return f"<table><tr><th>Row<th>{heading}{''.join(f'<tr><td>{n}<td>{cell}' for n, cell in enumerate(cells))}</table>"


@pytest.mark.parametrize(
    ("cells", "names"),
    [
        (
            ["Dutch, Frisian", "Welsh", "Basque, Catalan, Galician"],
            {"Dutch", "Frisian", "Welsh", "Basque", "Catalan", "Galician"},
        ),
        (["Edward", "Edwards", "Wood", "Woods"], {"Edward", "Edwards", "Wood", "Woods"}),
        (["Dutch; Frisian", "Welsh; Irish"], {"Dutch", "Frisian", "Welsh", "Irish"}),
        (["Dutch", "Welsh", "Dutch and Welsh", "Irish"], {"Dutch", "Welsh", "Irish"}),
        (["Salem, Oregon", "Austin, Texas", "Dayton, Ohio"], {"Salem", "Austin", "Dayton"}),
        (["Peru", "Antigua and Barbuda", "Chad", "CI/CD"], {"Peru", "Antigua and Barbuda", "Chad", "CI/CD"}),
    ],
)
def test_a_column_shows_whether_its_cells_are_lists(tmp_path, cells, names):
    assert accepted(tmp_path, column("Entries", cells), "entries") == names


def test_hints_on_line_breaks_are_no_part_of_a_name(tmp_path):
    page = "<ul><li>Lux&shy;em&shy;bourg<li>Monte<wbr>negro<li><a href=x>Slo&shy;ve&#8203;nia</a> (EU)<li>Malta</ul>"
    found = harvest(tmp_path, page, seeds=["Luxembourg", "Malta"])
    assert {row.name for row in found.accepted} == {"Luxembourg", "Montenegro", "Slovenia", "Malta"}
    written = [text for row in found.candidates for text in (row.name, *row.aliases, *(e.text for e in row.evidence))]
    assert "\u00ad" not in "".join(written)


def test_hits_count_spaced_and_hyphenated_spellings(tmp_path):
    text = "We sell drinks such as ginger beer, cider and mead. Our ginger beer is sweet. Try the ginger-beer."
    assert {row.name: row.hits for row in harvest(tmp_path, text, "drinks").accepted}["ginger beer"] == 3


def test_a_seed_is_found_without_its_accents_unless_it_occurs_so(tmp_path):
    text = "They serve towns such as Malmö, Lund, Pena and Peña. " + "Peña is far. " * 9
    rows = harvest(tmp_path, text, seeds=["Malmo", "Pena"]).candidates
    assert {row.name for row in rows if row.seed} == {"Malmö", "Pena"}
    assert Index(tmp_path / "work" / "index").hits("malmo") == 1


@pytest.mark.parametrize(
    ("code", "text", "name", "names"),
    [
        (
            "de",
            "Wir verkaufen Marken wie Audi, Opel und Škoda. Fiat und andere Marken sind teurer.",
            "Marken",
            "Audi Opel Škoda Fiat",
        ),
        (
            "de",
            "Es gibt viele Flüsse, z. B. Elbe, Oder und Weser. An Flüssen wie dem Rhein wächst Wein.",
            "Flüsse",
            "Elbe Oder Weser Rhein",
        ),
        (
            "fr",
            "Nous livrons des pays tels que l'Islande, l’Inde et le Maroc depuis des années.",
            "pays",
            "Islande Inde Maroc",
        ),
        ("es", "Visitamos países como Perú, Chile y México durante el verano pasado.", "paises", "Perú Chile México"),
        (
            "zh",
            "市场上常见的蔬菜有白菜、萝卜、西红柿和黄瓜。他每天购买菠菜、芹菜等蔬菜。",
            "蔬菜",
            "白菜 萝卜 西红柿 黄瓜 菠菜 芹菜",
        ),
        (
            "ja",
            "この店ではソニー、キヤノン、ニコンなどのメーカーを扱っています。",
            "メーカー",
            "ソニー キヤノン ニコン",
        ),
    ],
)
def test_the_language_is_detected_and_its_rules_are_used(tmp_path, code, text, name, names):
    workspace = Workspace(tmp_path / "work")
    report = workspace.index_texts([text])
    assert (report.language, f"({code})" in report.notes[0]) == (code, True)
    assert {row.name for row in workspace.harvest(name, save=False).accepted} == set(names.split())


@pytest.mark.parametrize(
    ("text", "seeds", "names"),
    [
        (
            "Nel nostro negozio vendiamo formaggi come fontina, taleggio, asiago e pecorino.",
            "taleggio asiago",
            "fontina pecorino",
        ),
        ("Мы поставляем товары в Польшу, Чехию, Венгрию и Сербию.", "Чехию Венгрию", "Польшу Сербию"),
    ],
)
def test_a_language_without_rules_has_lists(tmp_path, text, seeds, names):
    assert accepted(tmp_path, text, "cose", seeds.split()) == {*seeds.split(), *names.split()}


def test_a_french_compound_is_one_item(tmp_path):
    text = "Nous cultivons des légumes comme la carotte, la pomme de terre, l'oignon et le navet."
    assert accepted(tmp_path, text, "légumes") == {"carotte", "pomme de terre", "oignon", "navet"}


@pytest.mark.parametrize("text", ["Renault\nPeugeot\nCitroën\nBugatti", "Madrid, Sevilla, Málaga, Córdoba", "x1 y2"])
def test_bare_names_are_no_sign_of_a_language(tmp_path, text):
    assert Workspace(tmp_path / "work").index_texts([text]).language == "en"


def test_a_given_language_is_not_detected(tmp_path):
    report = Workspace(tmp_path / "work").index_texts(["Wir verkaufen Marken wie Audi und Opel."], language="nl")
    assert (report.language, report.notes) == ("nl", [])


@pytest.mark.parametrize(
    ("typed", "found"),
    [
        ("oatcakes", ["Oatcake"]),
        ("oat-cakes", ["Oatcake"]),
        ("williams", ["Williams"]),
        ("William", []),
        ("pena", ["Peña"]),
        ("Pèna", []),
        ("Orion 25", []),
        ("orion-2.5", ["Orion 2.5"]),
        ("NET", []),
    ],
)
def test_what_a_typed_name_finds(typed, found):
    assert closest_spellings(typed, ["Oatcake", "Williams", "Peña", "Orion 2.5", ".NET"], ENGLISH) == found


WORDS = st.sampled_from(["Oak", "Oaks", "oak", "oaks", "Peña", "pena", "1.5", "15", "a_b", "U.S.", "US", "Oak's"])
NAMES = st.lists(WORDS, min_size=1, max_size=2).map(" ".join)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(NAMES, NAMES)
def test_spans_with_one_key_have_one_identity(one, other):
    tokens = tokenise([one, other], ENGLISH)
    starts, ends = tokens.starts[:-1], tokens.starts[1:] - 1
    keys = name_keys(span_keys(tokens.words, starts, ends - starts), tokens.traits[ends - 1])
    assert is_same_name(one, other, ENGLISH) or keys[0] != keys[1]
    assert search_key(one, ENGLISH) == search_key(other, ENGLISH) or not is_same_name(one, other, ENGLISH)
    assert name_identity(one.replace(" ", "  "), ENGLISH) == name_identity(one, ENGLISH)
