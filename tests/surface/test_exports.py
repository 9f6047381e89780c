"""Each format, read back by the tool that it is for or by that tool's rules."""

import csv
import io
import json
import re
from dataclasses import replace

import networkx
import pytest
import rdflib
from rdflib.namespace import SKOS

from harvester import HarvesterError, UsageError
from harvester.exporters import FORMATS
from harvester.model.harvest import RelatedClass

AWKWARD = [
    *["C", "C++", "C#", ".NET", "AT&T", "Yahoo!", "McDonald's", "L’Oréal", "St. Louis", "3M", "Coca-Cola", "İzmir"],
    *["Straße", "Москва", "北京", "NA", "None", "null", "007", "=SUM(A1)", "<script>", "Alien: Covenant", "#1 Hit"],
    *['The "Best" Tea', "back\\slash", "Korea, Republic of", "a => b", "+44", "x;=1+1", "]]>", "＠home"],
]


@pytest.fixture
def export(workspace):
    def run(kind, classes="teas", **options):
        out = io.StringIO()
        workspace.export(classes, out, kind, **options)
        return out.getvalue()

    return run


@pytest.fixture
def awkward(store):
    subclasses = [RelatedClass("green <teas>", ("sencha",))]
    return store(["Sencha|Sen Tea", *AWKWARD], name="teas", subclasses=subclasses)


def test_txt_and_jsonl_keep_every_name_as_it_is(awkward, export):
    assert export("txt").splitlines() == ["Sencha", *AWKWARD]
    rows = [json.loads(line) for line in export("jsonl").splitlines()]
    assert [row["name"] for row in rows] == ["Sencha", *AWKWARD]
    assert (rows[0]["aliases"], rows[0]["accepted"], rows[0]["id"]) == (["Sen Tea"], True, awkward.find("Sencha").id)
    assert rows[0]["evidence"][1].items() >= {"source": "notes.txt", "text": "We like Sen Tea."}.items()


@pytest.mark.parametrize(("kind", "delimiter"), [("csv", ","), ("tsv", "\t")])
def test_tables_keep_formulas_as_text(awkward, export, kind, delimiter):
    rows = list(csv.DictReader(io.StringIO(export(kind)), delimiter=delimiter))
    guarded = {"=SUM(A1)", "+44", "＠home"}
    assert [row["name"] for row in rows[1:]] == [f"'{name}" if name in guarded else name for name in AWKWARD]
    assert (rows[0]["aliases"], rows[0]["evidence"], rows[0]["accepted"]) == ("Sen Tea", "We like Sencha.", "true")


def test_a_table_quotes_a_list_item_with_its_siblings(valley, export):
    valley.harvest("cheeses", ["Tarn Blue", "Wexcombe"], rounds=1, without=["rules", "patterns", "wrappers"])
    assert "(listed with " in export("csv", "cheeses")


def test_csv_opens_no_cell_at_a_semicolon(awkward, export):
    assert '\n"x;=1+1",' in export("csv")


def test_spacy_finds_every_spelling(awkward, workspace, tmp_path):
    import spacy

    workspace.export("teas", tmp_path / "patterns.jsonl", "spacy")
    nlp = spacy.blank("en")
    nlp.add_pipe("entity_ruler").from_disk(tmp_path / "patterns.jsonl")
    for name in ["Sen Tea", *AWKWARD]:
        found = [(entity.text, entity.label_, entity.ent_id_) for entity in nlp(f"we like {name} a lot").ents]
        assert found == [(name, "TEAS", awkward.find(name).id)]


def test_rdflib_reads_skos_with_the_hierarchy(awkward, export):
    graph = rdflib.Graph().parse(data=export("skos"), format="turtle")
    concept = {str(graph.value(node, SKOS.prefLabel)): node for node in graph.subjects(SKOS.inScheme)}
    assert set(concept) == {"teas", "green <teas>", "Sencha", *AWKWARD}
    assert graph.value(concept["Sencha"], SKOS.altLabel) == rdflib.Literal("Sen Tea", lang="en")
    chain = [concept["Sencha"], concept["green <teas>"], concept["teas"]]
    assert list(graph.transitive_objects(concept["Sencha"], SKOS.broader)) == chain
    assert graph.value(concept["007"], SKOS.broader) == concept["teas"]


def test_networkx_reads_graphml(awkward, export):
    awkward.mark("bell\x07", "accept")
    awkward.mark("NA", "reject")
    graph = networkx.parse_graphml(export("graphml", all=True))
    node = {label: key for key, label in graph.nodes(data="label")}
    assert set(node) == {"teas", "green <teas>", "Sencha", "bell\ufffd", *AWKWARD}
    assert set(graph.successors(node["Sencha"])) == {node["teas"], node["green <teas>"]}
    assert graph.edges[node["NA"], node["teas"]]["relation"] == "candidate_for"
    assert graph.nodes[node["Sencha"]]["accepted"] is True


def test_solr_lines_parse_to_each_members_spellings(awkward, export):
    lines = [line for line in export("solr").splitlines() if not line.startswith("#")]
    assert not any("=>" in re.sub(r"\\.", "", line) for line in lines)
    terms = [[re.sub(r"\\(.)", r"\1", term).strip() for term in re.findall(r"(?:\\.|[^,])+", line)] for line in lines]
    assert terms == [["Sencha", "Sen Tea"], *([name] for name in AWKWARD if name != "]]>")]


def test_gate_gets_a_list_for_each_class_and_is_told_what_it_cannot_hold(awkward, store, workspace, tmp_path):
    store(["Mocha"], name="coffee: dark")
    report = workspace.export(None, tmp_path / "gazetteer", "gate")
    assert (tmp_path / "gazetteer/lists.def").read_text() == "coffee_dark.lst:coffee_dark\nteas.lst:teas\n"
    entries = (tmp_path / "gazetteer/teas.lst").read_text("utf-8").splitlines()
    assert entries == ["Sencha", "Sen Tea", *(name for name in AWKWARD if name != "Alien: Covenant")]
    assert "'Alien: Covenant'" in report.notes[0]
    with pytest.raises(UsageError, match="Give a folder"):
        workspace.export(None, io.StringIO(), "gate")


def test_conll_labels_the_corpus_sentences(store, workspace, export):
    workspace.index_texts(["We drank Earl Grey after Mocha. It rained all day.", "They sell oolongs, too."])
    store(["Earl Grey", "oolong"])
    store(["Mocha"], name="coffees")
    start, *sentences = export("conll", None).strip().split("\n\n")
    assert start == "-DOCSTART- -X- -X- O"
    rows = [[line.split(" ") for line in sentence.splitlines()] for sentence in sentences]
    assert sorted(" ".join(f"{word}/{tag}" for word, _, _, tag in sentence) for sentence in rows) == [
        "They/O sell/O oolongs/B-TEAS ,/O too/O ./O",
        "We/O drank/O Earl/B-TEAS Grey/I-TEAS after/O Mocha/B-COFFEES ./O",
    ]


def test_all_adds_candidates_but_rejects_only_where_a_format_can_say_so(store, export):
    store(["Assam", "biscuits", "Sencha"], 2).mark("biscuits", "reject")
    assert export("txt") == "Assam\n"
    assert export("txt", all=True) == "Assam\nSencha\n"
    rows = map(json.loads, export("jsonl", all=True).splitlines())
    assert [(row["accepted"], row["mark"]) for row in rows] == [(True, None), (False, None), (False, "reject")]


def test_the_format_follows_the_suffix_and_a_wrong_one_lists_the_choices(store, workspace, tmp_path):
    store(["Assam"])
    workspace.export("teas", "out.TTL")
    assert "skos:prefLabel" in (tmp_path / "out.TTL").read_text()
    with pytest.raises(UsageError, match=r"Did you mean 'skos'\? Choose from: txt"):
        workspace.export("teas", "out", "skso")
    with pytest.raises(UsageError, match=r"ends in \.xlsx"):
        workspace.export("teas", "out.xlsx")


def test_a_failed_export_leaves_the_old_file(store, workspace, tmp_path, monkeypatch):
    def fill_the_disk(export, out):
        out.write("half")
        raise OSError(28, "No space left on device")

    store(["Assam"])
    (tmp_path / "out.txt").write_text("old")
    monkeypatch.setitem(FORMATS, "txt", replace(FORMATS["txt"], write=fill_the_disk))
    with pytest.raises(HarvesterError, match="No space left"):
        workspace.export("teas", "out.txt")
    assert (tmp_path / "out.txt").read_text() == "old"
    assert sorted(path.name for path in tmp_path.iterdir()) == [".harvester", "out.txt"]


def test_a_replaced_file_keeps_its_link_and_permissions(store, workspace, tmp_path):
    store(["Assam"])
    (tmp_path / "real.txt").touch(0o600)
    (tmp_path / "link.txt").symlink_to("real.txt")
    workspace.export("teas", "link.txt")
    assert ((tmp_path / "real.txt").read_text(), (tmp_path / "real.txt").stat().st_mode & 0o777) == ("Assam\n", 0o600)


def test_a_log_comes_back_with_its_own_columns_untouched(store, workspace, tmp_path):
    store(["Earl Grey|Earl Gray", "biscuits"], 1)
    lines = [
        "Weekly report",
        "Query;Impressions;CTR",
        '"buy earl gray";"1.200";4,40%',
        "=earl grey;007",
        "biscuits;#N/A;1%",
    ]
    (tmp_path / "log.csv").write_text("\r\n".join(lines), "utf-16")
    report = workspace.annotate("teas", "log.csv", "out.csv")
    added = ["", ";member;template", ";Earl Grey;buy _", ";;Earl Grey;'=_", ";;"]
    written = (tmp_path / "out.csv").read_text("utf-8").splitlines()
    assert written == [line + cells for line, cells in zip(lines, added, strict=True)]
    assert (report.queries, report.matched) == (3, 2)
    with pytest.raises(UsageError, match="would replace the input"):
        workspace.annotate("teas", "log.csv", "log.csv")
