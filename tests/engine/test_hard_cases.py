"""Small inputs on which tools of this kind go wrong."""

import unicodedata

import pytest

from harvester import ClassSpec, Workspace
from harvester.index import Index
from harvester.loop import run_harvest
from harvester.model.request import Feedback


@pytest.fixture
def corpus(tmp_path):
    """Index some texts and pages, and return a function that harvests from them."""

    def build(*documents, log=None):
        folder = tmp_path / "documents"
        folder.mkdir()
        for number, text in enumerate(documents):
            (folder / f"{number}.{'html' if text.startswith('<') else 'txt'}").write_text(text, "utf-8")
        if log:
            (tmp_path / "log.tsv").write_text(log, "utf-8")
        workspace = Workspace(tmp_path / "work")
        workspace.index([folder] if documents else [], queries=[tmp_path / "log.tsv"] if log else [])
        return lambda name=None, seeds=(), **options: workspace.harvest(name, seeds=seeds, save=False, **options)

    return build


def accepted(harvest):
    for row in harvest.accepted:
        assert row.evidence, row.name
        assert all(quote.text[quote.start : quote.end] for quote in row.evidence)
    return {row.name for row in harvest.accepted}


def bullets(*names):
    return "<ul>" + "".join(f"<li>{name}</li>" for name in names) + "</ul>"


@pytest.mark.parametrize(
    ("name", "text", "members"),
    [
        ("languages", "We use languages such as C, C++, C#, .NET and R.", {"C", "C++", "C#", ".NET", "R"}),
        (
            "brands",
            "<p>Brands such as AT&amp;T, Yahoo!, McDonald's, L’Oréal, St. Louis, 3M and Coca-Cola advertise.</p>",
            {"AT&T", "Yahoo!", "McDonald's", "L’Oréal", "St. Louis", "3M", "Coca-Cola"},
        ),
        (
            "countries",
            "Teams came from countries such as Bosnia and Herzegovina, Trinidad and Tobago and Chad. "
            "Bosnia and Herzegovina is mountainous. He sailed to Trinidad and Tobago in May.",
            {"Bosnia and Herzegovina", "Trinidad and Tobago", "Chad"},
        ),
        (
            "skills",
            "We want skills such as supply chain management and data entry.",
            {"supply chain management", "data entry"},
        ),
        ("bacteria", "It is caused by bacteria such as Escherichia coli.", {"Escherichia coli"}),
        ("aircraft", "They fly aircraft such as the Dart. The Comet and other aircraft wait.", {"Dart", "Comet"}),
        ("kite maker", "We know kite makers such as Windrose.", {"Windrose"}),
        ("kite makers", "Sales rose. The company is a kite maker.", set()),
        ("plays", "She starred in plays such as As You Like It.", {"As You Like It"}),
        ("cities", "They toured Paris and other cities.", {"Paris"}),
        ("cities", "They toured Paris, Lyon and other cities.", {"Paris", "Lyon"}),
        ("cities", "They toured cities in countries such as Spain.", set()),
        ("countries", "They toured countries other than France.", set()),
        ("metals", "Use plastics, not metals such as tin.", set()),
        ("kite makers", "Windrose is a Danish kite maker based in Aarhus.", {"Windrose"}),
        ("kite makers", "The owner of Windrose is a kite maker.", set()),
        ("rivers", "He swam such rivers as the Nile and the Volga.", {"Nile", "Volga"}),
        ("rivers", "Long rivers, including the Nile (in Africa), Amur and Volga, freeze.", {"Nile", "Amur", "Volga"}),
        ("pets", "Pets such as dogs and cats sleep. A dog is a pet. Dog is a pet too.", {"dog", "cats"}),
    ],
)
def test_rules_find_whole_names(corpus, name, text, members):
    assert accepted(corpus(text)(name)) == members


def test_one_name_however_it_is_typeset(corpus):
    harvest = corpus(
        "Many people live in large and small countries such as the United\nStates and Curaçao, they say.",
        "<p>Countries such as the United\u00a0States and Liechten<wbr>stein.</p>",
        unicodedata.normalize("NFD", "Countries such as Curaçao and Liechtenstein."),
    )("countries")
    assert sorted(unicodedata.normalize("NFC", name) for name in accepted(harvest)) == [
        "Curaçao",
        "Liechtenstein",
        "United States",
    ]


def test_table_columns_stay_aligned(corpus):
    table = """<table><tr><th>Land<th>Town<th>River
        <tr><td rowspan=2>France<td>Paris<br>Lyon<td>Seine
        <tr><td><img alt="" src="flag.png"> Nice<sup>[1]</sup><td>Var
        <tr><td colspan=2>Elsewhere<td>Nile
        <tr><td>Italy<td>Rome<td>Tiber</table>"""
    harvest = corpus(table)
    assert accepted(harvest(seeds=["Paris", "Rome"])) == {"Paris", "Lyon", "Nice", "Rome"}
    assert accepted(harvest(seeds=["Seine", "Tiber"])) == {"Seine", "Var", "Nile", "Tiber"}


def test_an_item_is_named_without_its_gloss(corpus):
    items = [
        f"<a href='/{name}'>{name}</a> ({year}) – a language"
        for name, year in [("Ada", 1980), ("Lua", 1993), ("Nim", 2008)]
    ]
    assert accepted(corpus(bullets(*items))(seeds=["Ada", "Lua"])) == {"Ada", "Lua", "Nim"}


@pytest.mark.parametrize("item", ['<li class="{}"><i></i></li>', '<li><img alt="{}" src="logo.png"></li>'])
def test_wrappers_find_names_in_attributes(corpus, item):
    names = ["Windrose", "Skylark", "Altura", "Breezeway"]
    harvest = corpus("<ul>" + "".join(map(item.format, names)) + "</ul>")(seeds=names[:2])
    assert accepted(harvest) == set(names)
    assert {row.evidence[0].extractor for row in harvest.accepted} == {"wrapper"}


def test_wrappers_read_text_that_is_not_html(corpus):
    names = ["Windrose", "Skylark", "Altura", "Breezeway"]
    text = " ".join(f"maker=[[{name}]] id={number};" for number, name in enumerate(names))
    assert accepted(corpus(text)(seeds=names[:2])) == set(names)


@pytest.mark.parametrize("menu", ["<nav>{}</nav>", "<div>{}</div>"])
def test_menus_are_not_members(corpus, menu):
    menu = menu.format(bullets("Home", "About", "Login"))
    pages = [
        menu + f"<p>Page {n}.</p><div>{bullets('Oak', 'Ash', tree)}</div>"
        for n, tree in enumerate(["Elm", "Yew", "Fir"])
    ]
    assert accepted(corpus(*pages)(seeds=["Oak", "Ash"])) == {"Oak", "Ash", "Elm", "Yew", "Fir"}


def test_a_copied_list_counts_once(corpus):
    copies = [f"<h1>Copy {n}</h1>" + bullets("Oak", "Ash", "Spam") for n in range(50)]
    originals = [bullets("Oak", "Ash", "Elm", other) for other in ("Yew", "Fir", "Box")]
    confidence = {row.name: row.confidence for row in corpus(*copies, *originals)(seeds=["Oak", "Ash"]).candidates}
    assert confidence["Elm"] > confidence["Spam"]


def test_a_name_seen_once_beside_three_seeds_is_kept(corpus):
    assert "Medlar" in accepted(corpus(bullets("Oak", "Ash", "Medlar", "Elm"))(seeds=["Oak", "Ash", "Elm"]))


def test_an_acronym_is_not_a_pronoun(corpus):
    harvest = corpus("Countries such as the US and Peru trade with us. They told us so, and paid us.")("countries")
    assert {row.name: row.hits for row in harvest.accepted} == {"US": 1, "Peru": 1}


def test_a_seed_does_not_match_inside_a_word(corpus):
    harvest = corpus("On parle français, breton et basque. Ann, Bob and Cy agree.")(seeds=["Fran", "Ann", "Bob"])
    assert "Fran" not in {row.name for row in harvest.candidates}
    assert any("'Fran' does not occur" in note for note in harvest.notes)


@pytest.mark.parametrize(
    ("text", "seeds", "members"),
    [
        (bullets("İzmir", "Straße", "Malmö", "Москва"), ["izmir", "STRASSE"], {"İzmir", "Straße", "Malmö", "Москва"}),
        ("北京、上海、广州、深圳", ["北京", "上海"], {"北京", "上海", "广州", "深圳"}),
        (bullets("दिल्ली", "मुंबई", "चेन्नई"), ["दिल्ली", "मुंबई"], {"दिल्ली", "मुंबई", "चेन्नई"}),
        (bullets("เชียงใหม่", "ภูเก็ต", "กระบี่"), ["ภูเก็ต", "กระบี่"], {"เชียงใหม่", "ภูเก็ต", "กระบี่"}),
        (
            bullets("NA", "None", "null", "007", "=SUM(A1)", "&lt;script&gt;"),
            ["NA", "null"],
            {"NA", "None", "null", "007", "=SUM(A1)", "<script>"},
        ),
    ],
)
def test_lists_in_any_script_keep_their_offsets(corpus, text, seeds, members):
    harvest = corpus(text)(seeds=seeds)
    assert accepted(harvest) == members
    for row in harvest.accepted:
        assert row.evidence[0].text[row.evidence[0].start : row.evidence[0].end] == row.name


def test_seeds_are_resolved_and_an_unseen_one_is_reported(corpus):
    harvest = corpus("We flew to the United States, Peru and Chile, by way of Atlanta.")(
        seeds=["united_states", "UNITED STATES", "Atlantis", "Peru"]
    )
    assert [row.name for row in harvest.candidates if row.seed] in (
        ["United States", "Peru"],
        ["Peru", "United States"],
    )
    assert "Chile" in accepted(harvest)
    assert any("Atlantis" in note and "Atlanta" in note for note in harvest.notes)


def test_the_case_of_seeds_chooses_their_sense(corpus):
    harvest = corpus("She grows apples, pears, plums and quinces.", "He has worked at Apple, Google, Intel and Nokia.")
    assert accepted(harvest(seeds=["apple", "pear"])) == {"apples", "pears", "plums", "quinces"}
    assert accepted(harvest(seeds=["Apple", "Google"])) == {"Apple", "Google", "Intel", "Nokia"}


PLANETS = bullets("Mercury", "Venus", "Mars", "Saturn", "Uranus", "Neptune")
MARQUES = bullets("Ford", "Toyota", "Fiat", "Saab", "Skoda")


def test_seeds_of_two_senses_are_reported(corpus):
    harvest = corpus(PLANETS, MARQUES)
    assert any("two senses" in note for note in harvest(seeds=["Mercury", "Venus", "Ford", "Toyota"]).notes)
    assert harvest(seeds=["Mercury", "Venus", "Mars", "Saturn"]).notes == []


def test_an_odd_seed_is_reported_and_leads_nowhere(corpus):
    harvest = corpus(PLANETS, MARQUES)(seeds=["Mercury", "Venus", "Mars", "Saturn", "Ford"])
    assert any("'Ford' does not fit" in note for note in harvest.notes)
    assert "Neptune" in accepted(harvest)
    assert "Toyota" not in accepted(harvest)


def test_seeds_that_never_share_a_page_do_no_harm(corpus):
    seeds = [f"Kite{letter}" for letter in "abcdefghijkl"]
    harvest = corpus(*(f"<p>We sell models such as {seed} and {seed}x.</p>" for seed in seeds))
    assert accepted(harvest(seeds=seeds)) >= accepted(harvest(seeds=seeds[:3])) > set(seeds[:3])


def test_a_class_that_the_corpus_lacks(corpus):
    harvest = corpus(PLANETS)("submarines")
    assert not harvest.accepted
    assert "never mention 'submarines'" in harvest.notes[0]


def test_a_very_long_enumeration_is_harvested_whole(corpus):
    names = [f"Zed{number}x" for number in range(5000)]
    assert accepted(corpus(f"We stock widgets such as {', '.join(names)} and Last.")("widgets", names[:3])) == {
        *names,
        "Last",
    }


def test_query_templates_find_what_else_is_asked(corpus):
    drugs = ["zolvex", "tarmadin", "quillo forte", "benzarol"]
    rows = [
        f"{template.format(drug)}\t{7}"
        for drug in drugs
        for template in ("how long does {} stay in your system", "{} side effects")
    ]
    harvest = corpus(log="\n".join([*rows, "cheap flights\t90", "how long does a flight take\t3"]))(seeds=drugs[:2])
    assert accepted(harvest) == set(drugs)
    assert {row.volume for row in harvest.accepted} == {14}
    assert "how long does _ stay in your system" in {pattern.text for pattern in harvest.patterns}


def test_a_negative_takes_its_companions_with_it(corpus):
    harvest = corpus(bullets("Oak", "Ash", "Elm", "Yew"), bullets("Oak", "Ash", "Steel", "Brick", "Glass"))
    assert "Brick" in accepted(harvest(seeds=["Oak", "Ash"]))
    assert accepted(harvest(seeds=["Oak", "Ash"], negatives=["Steel", "Glass"])) == {"Oak", "Ash", "Elm", "Yew"}


def test_short_forms_merge_but_siblings_never_do(corpus):
    members = ["Niger", "Nigeria", "Guinea", "Guinea-Bissau", "Equatorial Guinea", "Henry IV", "Henry V", "C", "C++"]
    harvest = corpus(
        bullets(*members, "General Widgets"),
        "Things such as Niger, Nigeria and General Widgets Corp are known. General Widgets (GW) is a thing.",
        "Things such as Niger, Nigeria and GW are known.",
    )("things", ["Niger", "Nigeria"])
    assert accepted(harvest) == {*members, "General Widgets"}
    merged = next(row for row in harvest.accepted if row.name == "General Widgets")
    assert set(merged.aliases) == {"GW", "General Widgets Corp"}
    assert sum(quote.extractor == "alias" for quote in merged.evidence) == 2


def test_marked_names_keep_their_own_rows(workspace):
    workspace.index_texts(
        ["Firms such as Norvik Mills, Altair and Brisco grew. Firms such as Norvik Mills Ltd are rare."]
    )
    index = Index(workspace.folder / "index")

    def rows(**marks):
        harvest = run_harvest(index, ClassSpec("firms"), feedback=Feedback(**marks))
        return {row.name: (row.aliases, row.accepted) for row in harvest.candidates if row.name.startswith("Norvik M")}

    short, long = "Norvik Mills", "Norvik Mills Ltd"
    assert rows(accepted=(short,)) == {short: ((long,), True)}
    assert rows(accepted=(long,)) == {long: ((short,), True)}
    assert rows(accepted=(short,), rejected=(long,)) == {short: ((), True), long: ((), False)}
    assert rows(distinct=(short, long)) == {short: ((), True), long: ((), True)}


def test_a_negative_does_not_fall_on_a_name_of_the_other_number(corpus):
    harvest = corpus(bullets("Norvik", "Altair", "Pellam", "Brisco"))
    assert "Pellam" in accepted(harvest(seeds=["Norvik", "Altair"], negatives=["Pellams"]))
