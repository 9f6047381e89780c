import pytest
from reader_kit import save, workbook

from harvester.model.errors import SourceError
from harvester.readers.names import Entry, read_entries, read_names

NAMES = ["NA", "None", "007", "Korea, Republic of", "São Tomé", "=SUM(A1)"]
TURTLE = """@prefix skos: <http://www.w3.org/2004/02/skos/core#> . @prefix : <http://example.org/> .
:scheme a skos:ConceptScheme ; skos:prefLabel "Scheme" .
:cheese skos:prefLabel "Cheese"@en .
:b skos:prefLabel "Emmentaler"@de, "Emmental"@en ; skos:altLabel "Swiss"@en ; skos:broader :cheese .
:a skos:prefLabel "Brie"@en ; skos:broader :cheese ."""
RDF_XML = """<?xml version="1.0"?>{doctype}<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"
xmlns:s="http://www.w3.org/2004/02/skos/core#"><s:Concept rdf:about="urn:a"><s:prefLabel>{label}</s:prefLabel>
</s:Concept></rdf:RDF>"""


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "\n".join(NAMES)),
        ("a.txt", ("# Seeds\r\n\r\n" + " \r\n".join(NAMES * 2)).encode("utf-16")),
        ("a.csv", "Name\n" + "\n".join(f'"{name}"' for name in NAMES).replace("=", "'=")),
        ("a.csv", "My list;\n;\nLand;People\n" + "".join(f"{name};1.000\n" for name in NAMES) + "Total;6.000"),
        ("a.csv", "My list\n\nname\n" + "\n".join(NAMES)),
        ("a.tsv", "id\tnote\tLABEL\n" + "".join(f"1\tsome words\t{name}\n" for name in NAMES)),
        ("a.xlsx", workbook(List=[["name"], *([name.replace("=", "'=")] for name in NAMES)], Notes=[["Not these"]])),
        ("a.json", str(NAMES).replace("'", '"')),
    ],
)
def test_names_stay_text_however_they_are_saved(tmp_path, name, content):
    assert read_names(save(tmp_path, name, content)) == NAMES


@pytest.mark.parametrize(
    "names", [["1,2-dichloroethane", "1,3-butadiene"], ["Paris, Texas"], ["007"], ["Total", "Shell"]]
)
def test_a_plain_list_is_not_taken_for_a_table(tmp_path, names):
    assert read_names(save(tmp_path, "a.txt", "\n".join(names))) == names


@pytest.mark.parametrize(
    "content",
    [
        'kind,kindLabel,kindAltLabel\nhttp://www.wikidata.org/entity/Q1,Blue Brie,"Bleu, BB"\nhttp://x/Q2,Q2,\n',
        '"s","label","alias"\n"http://x/B","Blue Brie@en","Bleu"\n"http://x/B","Blue Brie@en","BB"\n',
        "uri,aliases\nhttp://dbpedia.org/resource/Blue_Brie_(cheese),Bleu|BB\n",
        "synset,lemmas,definition\nbrie.n.01,\"['Blue_Brie', 'Bleu', 'BB']\",a soft cheese\n",
        "synset,synonyms\nBlue_Brie.n.01,Bleu; BB\n",
        '{"name": "Blue Brie", "aliases": ["Bleu", "BB"], "evidence": [{"text": "x"}]}',
    ],
)
def test_knowledge_base_lists_give_names_and_spellings(tmp_path, content):
    name = "a.jsonl" if content.startswith("{") else "a.csv"
    assert read_entries(save(tmp_path, name, content)) == [Entry("Blue Brie", ("Bleu", "BB"))]


@pytest.mark.parametrize("content", ["name;Grade\nBrie;2,5\nFeta;0\nEdam;\n", "Brie\t2.500\nFeta\t0\nEdam\n"])
def test_grades_are_numbers(tmp_path, content):
    assert [entry.grade for entry in read_entries(save(tmp_path, "a.csv", content))] == [2.5, 0, None]


def test_skos_gives_concepts_but_not_their_scheme_or_class(tmp_path):
    assert read_entries(save(tmp_path, "a.ttl", TURTLE)) == [Entry("Brie"), Entry("Emmental", ("Emmentaler", "Swiss"))]
    assert read_names(save(tmp_path, "a.xml", RDF_XML.format(doctype="", label="Brie"))) == ["Brie"]


def test_skos_reads_no_other_file(tmp_path):
    doctype = f'<!DOCTYPE r [<!ENTITY e SYSTEM "{save(tmp_path, "private.txt", "private").as_uri()}">]>'
    with pytest.raises(SourceError, match="Entity 'e' not defined"):
        read_names(save(tmp_path, "a.rdf", RDF_XML.format(doctype=doctype, label="Brie&e;")))


def test_skos_expands_its_own_entities_within_limits(tmp_path):
    entities = '<!ENTITY e0 "ha">' + "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    vocabulary = RDF_XML.format(doctype=f"<!DOCTYPE r [{entities}]>", label="&e1;")
    assert read_names(save(tmp_path, "a.rdf", vocabulary)) == ["ha" * 10]
    with pytest.raises(SourceError, match="past a limit"):
        read_names(save(tmp_path, "a.rdf", vocabulary.replace(">&e1;<", ">&e9;<")))


def test_a_column_is_chosen_by_heading_or_number(tmp_path):
    path = save(tmp_path, "a.csv", "land,capital,people\nPeru,Lima,34\n")
    with pytest.raises(SourceError, match="--column one of: 'land', 'capital'"):
        read_names(path)
    assert read_names(path, "Capital") == read_names(path, "2") == ["Lima"]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.txt", "\n\n", "lists none"),
        ("a.csv", "item\nhttp://www.wikidata.org/entity/Q1\nhttp://www.wikidata.org/entity/Q2\n", "column of labels"),
        ("a.ttl", "@prefix x <", "not valid RDF"),
        ("a.pdf", "%PDF-1.4", "not a list"),
    ],
)
def test_a_file_without_names_says_why(tmp_path, name, content, cause):
    with pytest.raises(SourceError, match=cause):
        read_names(save(tmp_path, name, content))
