"""Coreference and senses, as `refine` uses them."""

import io
import json
from xml.sax.saxutils import escape

import numpy as np
import pytest
import rdflib

from harvester.index import Index
from harvester.index.update import update_index
from harvester.model.harvest import Candidate, Harvest, Stop
from harvester.model.request import ClassSpec, Feedback
from harvester.refining import refine
from harvester.refining.meanings import find_meanings
from harvester.taggers.occurrences import sample_occurrences

WIKI = "https://wiki.example/wiki/"
PAGES = {
    "Puma (cat)": "The Puma is a wild cat that hunts deer in mountain forest.",
    "Puma Motors": "Puma Motors builds a sports car with a fast engine in its factory.",
    "Volvo": "Volvo builds a safe car.",
    "Fiat": "Fiat builds a small car.",
    "Show": "We met car makers such as [[Volvo]], [[Fiat]], [[Lancia]] and [[PM Cars|Puma]] at the show.",
    "PM Cars": "#REDIRECT [[Puma Motors]]",
    "Race": "In the race a [[Puma Motors|Puma]] lost a wheel, and its engine failed.",
    "Trail": "On the trail a [[Puma (cat)|Puma]] hunts deer and other prey at night.",
    "Woods": "Deep in the forest a wild Puma hunts its prey, mostly deer.",
}


def indexed(folder, text):
    (folder / "news.txt").write_text(text)
    update_index(folder / "index", [folder / "news.txt"], [])
    return Index(folder / "index")


def listing(*rows, name="car makers"):
    return Harvest(name, ClassSpec(name), list(rows), Stop.NOTHING_NEW)


@pytest.mark.parametrize(
    "later",
    ["The company is a car maker.", "It is a Swedish car maker.", "The car maker hired welders."],
)
def test_a_later_mention_counts_for_a_name_that_the_harvest_missed(workspace, tmp_path, later):
    text = f"Saab opened a plant. {later}"
    (tmp_path / "news.txt").write_text(text)
    workspace.index(tmp_path / "news.txt")
    assert "Saab" not in [row.name for row in workspace.harvest("car makers").accepted]
    assert "Saab" in [row.name for row in workspace.harvest("car makers", refine=True).accepted]
    [quote] = [quote for quote in workspace.why("car makers", "Saab").evidence if quote.extractor == "coreference"]
    assert (quote.text, quote.text[quote.start : quote.end]) == (text, "Saab")


def test_a_low_name_rises_and_only_the_two_sentences_are_quoted(tmp_path):
    index = indexed(
        tmp_path, "Saab opened a plant. The work began early.\n\nThe company is a car maker. Sales are good."
    )
    saab, other = refine(index, listing(Candidate("welders", 0.2, False), Candidate("Saab", 0.05, False))).candidates
    assert (saab.name, saab.accepted, other.confidence, other.accepted) == ("Saab", True, 0.2, False)
    assert [quote.text for quote in saab.evidence] == ["Saab opened a plant. … The company is a car maker."]


@pytest.mark.parametrize(
    "later",
    [
        "The company is not a car maker.",
        "The company is a bank.",
        "The company sued a car maker.",
        "The owner of the company is a car maker.",
    ],
)
def test_other_statements_count_for_nothing(tmp_path, later):
    assert refine(indexed(tmp_path, f"Saab opened a plant. {later}"), listing()).candidates == []


@pytest.mark.parametrize(
    ("opening", "name"), [("Prices were low. Last year Saab", "Saab"), ("The Bank of Orsa", "Bank of Orsa")]
)
def test_a_new_name_has_its_own_edges(tmp_path, opening, name):
    [row] = refine(indexed(tmp_path, f"{opening} opened a plant. The company is a car maker."), listing()).candidates
    [quote] = row.evidence
    assert row.name == quote.text[quote.start : quote.end] == name


def test_rejections_mutes_and_qualified_labels_are_respected(tmp_path):
    index = indexed(tmp_path, "Saab opened a plant. The company is a car maker.")
    [row] = refine(index, listing()).candidates
    assert refine(index, listing(), Feedback(rejected=("saab",))).candidates == []
    assert refine(index, listing(), Feedback(muted=frozenset([row.evidence[0].pattern]))).candidates == []
    assert refine(index, listing(name="car makers of Japan")).candidates == []


@pytest.fixture
def wiki(tmp_path):
    pages = "".join(
        f"<page><title>{title}</title><ns>0</ns><revision><text>{escape(text)}</text></revision></page>"
        for title, text in PAGES.items()
    )
    (tmp_path / "wiki.xml").write_text(f"<mediawiki><siteinfo><base>{WIKI}Main</base></siteinfo>{pages}</mediawiki>")
    return tmp_path / "wiki.xml"


def test_mentions_of_another_sense_are_neither_quoted_nor_voted_on(wiki, tmp_path):
    update_index(tmp_path / "index", [wiki], [])
    index = Index(tmp_path / "index")
    puma = Candidate("Puma", 0.9, True, load_evidence=lambda: index.quote("Puma", 20))
    harvest = listing(*(Candidate(name, 0.9, True) for name in ("Volvo", "Fiat", "Lancia")), puma)
    [refined] = [row for row in refine(index, harvest).candidates if row.name == "Puma"]
    before, after = ({quote.source.split("#")[1] for quote in row.evidence} for row in (puma, refined))
    assert before - after >= {"Trail", "Woods"}
    assert after >= {"Show", "Race"}
    assert refined.page == f"{WIKI}Puma_Motors"

    seen = sample_occurrences(index, ["Puma"], np.array([20]), find_meanings(index, harvest).other_spans)
    documents = index.documents.document_at(seen.windows.positions[seen.starts])
    assert {index.documents.source(document).split("#")[1] for document in documents} == after


def test_a_members_page_is_stored_shown_and_exported(wiki, workspace, cli):
    workspace.index(wiki)
    pages = {row.name: row.page for row in workspace.harvest("car makers", seeds=["Volvo", "Lancia"]).candidates}
    assert (pages["Volvo"], pages["Lancia"]) == (f"{WIKI}Volvo", None)
    assert f"Page: {WIKI}Volvo" in cli("why", "car makers", "Volvo").out

    rows = map(json.loads, cli("export", "car makers", "--format", "jsonl").out.splitlines())
    assert {row["name"]: row["page"] for row in rows}.items() >= {"Volvo": f"{WIKI}Volvo", "Lancia": None}.items()
    graph = rdflib.Graph().parse(io.StringIO(cli("export", "car makers", "--format", "skos").out), format="turtle")
    concept = graph.value(None, rdflib.FOAF.isPrimaryTopicOf, rdflib.URIRef(f"{WIKI}Volvo"))
    assert str(graph.value(concept, rdflib.SKOS.prefLabel)) == "Volvo"
