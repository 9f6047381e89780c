"""Classes found with no name and no seeds."""

import json
import random
import re
import shutil
from io import StringIO
from pathlib import Path

import networkx
import pytest
from rdflib import SKOS, Graph

from harvester import UsageError, Workspace, WorkspaceError
from harvester.cli.app import COMMANDS
from harvester.discovery import discovering

CHEESES = {"Wexcombe", "Tarn Blue", "Pellam", "Old Maddock", "Greywether", "Fennick", "Hollin Gold", "Yarrow Tomme"}
SYLLABLES = ["bar", "den", "fol", "gim", "hask", "kel", "lor", "mun", "nev", "pol", "ras", "tav", "vor", "wim", "zel"]
MENU = ["Home", "Our Story", "Basket", "Gift Cards", "Help Desk"]
FOOTER = "All goods are sold by Quillon Trading, Marrow Holdings and Tessel Group under the usual terms."


def by_name(classes):
    return {each.name: each for each in classes}


def made_up(draw, count):
    return sorted({"".join(draw.sample(SYLLABLES, 3)).title() for _ in range(count)})


def write_site(folder):
    """Pages with a menu and a footer, about teas, of which some are green, and about ports, which only tables name."""
    draw = random.Random(0)
    names = made_up(draw, 80)
    draw.shuffle(names)
    teas, ports = names[:36], [f"{name}mouth" for name in names[36:60]]
    folder.mkdir()
    for page in range(12):
        green, others, harbours = draw.sample(teas[:9], 3), draw.sample(teas[9:], 6), draw.sample(ports, 8)
        menu = "".join(f'<li><a href="/{n}">{item}</a></li>' for n, item in enumerate(MENU))
        rows = "".join(f"<tr><td>{port}</td><td>{draw.randint(2, 90)}</td></tr>" for port in harbours)
        brewing = " ".join(f"Steep a cup of {tea} for {draw.randint(2, 9)} minutes." for tea in (*green, *others))
        (folder / f"{page}.html").write_text(
            f"<title>Notes {page}</title><nav><ul>{menu}</ul></nav>"
            f"<p>We stock teas such as {', '.join(others[:-1])} and {others[-1]}.</p>"
            f"<p>Try green teas such as {green[0]}, {green[1]} and {green[2]}.</p><p>{brewing}</p>"
            f"<h2>Ports</h2><table><tr><th>Port</th><th>Days</th></tr>{rows}</table><p>{FOOTER}</p>"
        )
    return set(teas), set(ports)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    teas, ports = write_site(folder / "pages")
    space = Workspace(folder / "work")
    space.index(folder / "pages", workers=1)
    return space, teas, ports


def test_a_tiny_folder_gives_its_classes_with_their_names(valley):
    found = by_name(valley.discover())
    assert set(found["cheeses"].members) >= CHEESES
    assert {"Foxglove Dry", "Windfall Sharp"} <= set(found["ciders"].members) - set(found["cheeses"].members)
    assert {"Mossgill", "Brackwater"} <= set(found["villages"].members)
    assert not CHEESES & {member for name in ("villages", "breeds", "ciders") for member in found[name].members}
    assert all(each.size >= len(each.members) >= 3 for each in found.values())


def test_statements_and_columns_both_name_classes(site):
    space, teas, ports = site
    found = by_name(space.discover())
    for name, members in ("teas", teas), ("ports", ports):
        assert set(found[name].members) <= members and len(found[name].members) >= 20
        assert len(members) / 1.5 <= found[name].size <= len(members)


def test_a_table_alone_gives_a_class_for_each_column(workspace):
    makers = ["Honda", "Toyota", "Ford", "Fiat", "Volvo", "Renault", "Skoda", "Hyundai"]
    countries = ["Japan", "Brazil", "Canada", "Italy", "Sweden", "France", "Poland", "Kenya"]
    rows = "".join(f"<tr><td>{maker}<td>{country}" for maker, country in zip(makers, countries, strict=True))
    Path("sales.html").write_text(f"<table><tr><th>Maker<th>Country{rows}</table>")
    workspace.index("sales.html", language="en")
    found = {each.name: sorted(each.members) for each in workspace.discover(2)}
    assert found == {"makers": sorted(makers), "countries": sorted(countries)}


def test_a_narrower_class_has_the_wider_one_as_its_parent(site):
    found = by_name(site[0].discover())
    assert (found["green teas"].parent, found["teas"].parent, found["ports"].parent) == ("teas", None, None)


def test_menus_and_footers_are_in_no_class_and_are_no_terms(site):
    space, teas, _ = site
    furniture = {*MENU, "Quillon Trading", "Marrow Holdings", "Tessel Group"}
    assert furniture & {row.name for row in space.names()} >= {"Gift Cards", "Quillon Trading"}
    assert not furniture & {member for each in space.discover(None) for member in each.members}
    terms = {row.name for row in space.terms()}
    assert not furniture & terms and len(teas & terms) > 30


def test_no_two_classes_are_much_the_same(site):
    classes = site[0].discover(None)
    assert len({each.name.casefold() for each in classes}) == len(classes)
    for at, one in enumerate(classes):
        for other in classes[:at]:
            assert len({*one.members} & {*other.members}) <= 0.7 * max(len(one.members), len(other.members))


def test_a_limit_keeps_the_first_classes_and_their_parents_among_them(site):
    space = site[0]
    names = [each.name for each in space.discover(None)]
    for limit in range(len(names) + 1):
        classes = space.discover(limit)
        assert [each.name for each in classes] == names[:limit]
        assert {each.parent for each in classes} <= {None, *names[:limit]}
    with pytest.raises(UsageError, match="negative"):
        space.discover(-1)


def test_the_order_of_files_makes_no_difference(site, tmp_path):
    space = site[0]
    pages = sorted((space.folder.parent / "pages").iterdir(), reverse=True)
    other = Workspace(tmp_path / "other")
    for part in pages[5:], pages[:5]:
        other.index(part, workers=1)
    assert other.discover(None) == space.discover(None)
    assert other.terms() == space.terms()


@pytest.mark.parametrize(
    ("language", "sentence", "classes"),
    [
        (
            "de",
            "Wir kennen {} wie {}, {} und {}.",
            {"Städte": "Berlin Hamburg München Köln Dresden Bremen", "Tiere": "Fuchs Hase Igel Dachs Biber Otter"},
        ),
        (
            "zh",
            "我们喜欢{1}、{2}、{3}等{0}。",
            {"城市": "北京 上海 广州 深圳 南京 杭州", "水果": "苹果 香蕉 葡萄 西瓜 橙子 草莓"},
        ),
        (
            "fr",
            "On aime les {} comme {}, {} et {}.",
            {"villes": "Paris Lyon Nantes Lille Rennes Dijon", "peintres": "Monet Degas Renoir Matisse Gauguin Manet"},
        ),
    ],
)
def test_other_languages(workspace, language, sentence, classes):
    draw = random.Random(0)
    texts = [
        sentence.format(name, *draw.sample(names.split(), 3)) for name, names in classes.items() for _ in range(10)
    ]
    workspace.index_texts(texts, language=language)
    found = by_name(workspace.discover())
    for name, names in classes.items():
        assert len(set(found[name].members[:6]) & set(names.split())) >= 5


def test_a_query_log_gives_classes_that_can_be_harvested(workspace):
    cities = ["paris", "london", "berlin", "madrid", "rome", "vienna", "lisbon", "dublin", "oslo", "prague"]
    foods = ["rice", "salmon", "lentils", "pasta", "broccoli", "chicken", "quinoa", "asparagus", "tofu", "shrimp"]
    queries = [each.format(city) for city in cities for each in ("flights to {}", "hotels in {}", "{} weather")]
    queries += [each.format(food) for food in foods for each in ("how to cook {}", "calories in {}", "fried {} recipe")]
    Path("log.txt").write_text("\n".join(queries))
    workspace.index(queries="log.txt")
    for names in cities, foods:
        found = max(workspace.discover(), key=lambda each: len(set(each.members[:10]) & set(names)))
        assert len(set(found.members[:10]) & set(names)) >= 8
    assert len({row.name for row in workspace.harvest(found, save=False).accepted} & set(foods)) >= 8


@pytest.mark.parametrize("text", ["1 2 3", "Hello.", "Ann, Bob and Cy.", "Ann met Bob in Rome. " * 9, "of the and"])
def test_too_little_text_gives_few_classes_or_none(workspace, cli, text):
    workspace.index_texts([text], language="en")
    assert all(member in text for each in workspace.discover() for member in each.members)
    assert cli("discover").status == cli("discover", "--names").status == cli("discover", "-f", "skos").status == 0


def test_an_empty_workspace_is_an_error_and_is_not_made(workspace):
    with pytest.raises(WorkspaceError, match="harvester index"):
        workspace.discover()
    assert not workspace.folder.exists()


def test_the_result_is_kept_until_the_index_changes(workspace, examples, monkeypatch):
    shutil.copytree(examples / "valley", "pages")
    Path("boats.txt").write_text("We hire boats such as Marlin Star, Petrel Queen, Skua Belle and Tern Dancer. " * 2)
    workspace.index(["pages", "boats.txt"], workers=1)
    runs, discover = [], discovering.discover_classes
    monkeypatch.setattr(discovering, "discover_classes", lambda index: runs.append(1) or discover(index))
    first = workspace.discover()
    workspace.index("pages")
    assert (Workspace().discover(), len(runs)) == (first, 1)
    assert "boats" in by_name(first)

    (kept,) = workspace.folder.glob("index/discovered-*")
    kept.write_bytes(kept.read_bytes()[:-9])
    assert (workspace.discover(), len(runs), workspace.check()) == (first, 2, [])

    workspace.forget("boats.txt")
    assert not list(workspace.folder.glob("index/discovered-*"))
    assert "boats" not in by_name(workspace.discover())


def test_a_harvest_starts_from_a_discovered_class(valley, cli):
    found = valley.discovered("Ciders")
    assert cli("harvest", "ciders", "--discovered", "--not", "Pellam").status == 0
    spec = valley.load("ciders").spec
    assert (spec.seeds, spec.negatives) == (found.seeds, ("Pellam",))
    assert "Did you mean 'ciders'?" in cli("harvest", "cidres", "--discovered").err
    assert cli("harvest", "--discovered", "--seed", "Pellam").status == 2


def test_the_command_prints_classes_or_terms(valley, cli):
    header, *rows = (line.split("\t") for line in cli("discover", "-n", 3, "--members", 2).out.splitlines())
    assert header == ["name", "size", "parent", "members"]
    assert [(row[0], row[3]) for row in rows] == [
        (each.name, "; ".join(each.members[:2])) for each in valley.discover(3)
    ]
    assert json.loads(cli("discover", "--json").out)[0]["members"] == list(valley.discover()[0].members)
    terms = json.loads(cli("discover", "--names", "-n", 10, "--json").out)
    assert len(terms) == 10 and {"Wexcombe", "Tarn Blue"} <= {term["name"] for term in terms}
    for wrong in ["-o", "classes.csv"], ["-f", "solr"], ["--names", "-o", "names.ttl"]:
        assert cli("discover", *wrong).status == 2


def test_what_it_printed_is_not_read_as_a_document(valley, cli):
    Path("saved").mkdir()
    for name, options in ("a.tsv", []), ("b.tsv", ["--names"]), ("c.json", ["--json"]), ("d.ttl", ["-f", "skos"]):
        Path("saved", name).write_text(cli("discover", *options).out, "utf-8")
    Path("saved/note.txt").write_text("A note about Pellam.")
    assert Workspace("other").index("saved", workers=1).documents == 1


def test_the_tree_exports_to_skos_and_graphml(site, tmp_path):
    space, text = site[0], StringIO()
    classes = space.discover()
    expected = {(member, each.name) for each in classes for member in each.members}
    expected |= {(each.name, each.parent) for each in classes if each.parent}
    space.export_discovered(text, "skos")
    skos = Graph().parse(data=text.getvalue(), format="turtle")
    pairs = skos.subject_objects(SKOS.broader)
    assert {tuple(str(skos.value(node, SKOS.prefLabel)) for node in pair) for pair in pairs} == expected
    assert len(list(skos.objects(None, SKOS.hasTopConcept))) == sum(not each.parent for each in classes)

    for _ in range(2):  # an earlier export is replaced
        assert space.export_discovered(tmp_path / "tree.graphml").rows == len(classes)
    graph = networkx.read_graphml(tmp_path / "tree.graphml")
    assert {tuple(graph.nodes[node]["label"] for node in edge) for edge in graph.edges} == expected


def test_the_page_on_discovery_runs(workspace, examples, cli):
    shutil.copytree(examples, "examples")
    page = (examples.parent / "docs/discovery.md").read_text("utf-8")
    commands, code = (re.findall(rf"^```{kind}\n(.*?)^```", page, re.M | re.S)[0] for kind in ("sh", "python"))
    assert {cli(*line.split()[1:]).status for line in commands.splitlines()} == {0}
    exec(code, {})
    assert Path("classes.ttl").exists() and Path("classes.graphml").exists()


def test_help_leads_with_six_commands_and_lists_every_one_once(cli):
    sections = [part.splitlines() for part in cli("--help").out.partition("\nOptions:")[0].split("\n\n")[2:]]
    listed = [[line.split()[0] for line in lines[1:] if line[2] != " "] for lines in sections]
    assert listed[0] == ["index", "discover", "harvest", "serve", "why", "export"]
    assert sorted(name for group in listed for name in group) == sorted(COMMANDS)
