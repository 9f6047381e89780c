from xml.sax.saxutils import escape

import numpy as np
import pytest

from harvester.coref.pages import page_identifiers
from harvester.coref.senses import Senses
from harvester.index import Index
from harvester.index.search import Matches
from harvester.index.update import update_index
from harvester.text.tokens import to_phrase

WIKI = "https://wiki.example/wiki/"
PAGES = {
    "Puma (cat)": "The Puma is a wild cat that hunts deer in mountain forest. [[Category:Cats]]",
    "Puma Motors": "Puma Motors builds a sports car with a fast engine in its factory. [[Category:Makers]]",
    "Puma": "Puma may refer to:\n* [[Puma (cat)]], a [[Lynx]] relative\n* [[Puma Motors]]",
    "PM Cars": "#REDIRECT [[Puma Motors]]",
    "Lynx": "The lynx is a cat of the north. A lynx is shy, and one lynx or another lynx hides, as a lynx will.",
    "Trail": "On the trail a [[Puma (cat)|Puma]] hunts deer and other prey at night.",
    "Race": "In the race a [[PM Cars|Puma]] lost a wheel, and its engine failed.",
    "Concert": "On the stage [[Puma (band)|Puma]] played guitar and drums for an hour.",
    "Woods": "Deep in the forest a wild Puma hunts its prey, mostly deer.",
    "Garage": "The factory gave the Puma a new engine and a spare wheel.",
    "Festival": "At noon Puma took the stage with guitar and drums.",
}


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    folder, pages = tmp_path_factory.mktemp("wiki"), ""
    for title, text in PAGES.items():
        pages += f"<page><title>{title}</title><ns>0</ns><revision><text>{escape(text)}</text></revision></page>"
    (folder / "wiki.xml").write_text(f"<mediawiki><siteinfo><base>{WIKI}Main</base></siteinfo>{pages}</mediawiki>")
    update_index(folder / "index", [folder / "wiki.xml"], [])
    return Index(folder / "index")


@pytest.fixture(scope="module")
def senses(index):
    return Senses(index)


def mentions(index, *titles):
    corpus = index.documents
    positions = Matches(corpus, [to_phrase("Puma", index.language)]).sample(100).rows
    on_page = {corpus.source(corpus.document_at(positions)[n]).split("#")[1]: at for n, at in enumerate(positions)}
    return np.array([on_page[title] for title in titles])


def test_a_name_gets_its_page_past_redirects_but_no_disambiguation_page(index):
    found = page_identifiers(index, ["lynx", "PM Cars", "Puma", "Atlantis", ""])
    assert found == [f"{WIKI}Lynx", f"{WIKI}Puma_Motors", None, None, None]


def test_the_dictionary_holds_titles_redirects_lists_of_senses_and_anchors(senses):
    def titles(name):
        return {senses.dictionary.pages[page].title for page in senses.evidence.senses(name)}

    assert titles("Puma") == {"Puma (cat)", "Puma Motors", "Puma (band)"}
    assert titles("PM Cars") == {"Puma Motors"}
    assert (titles("lynx"), titles("puma motors")) == ({"Lynx"}, set())


def test_context_chooses_the_sense_even_of_a_page_that_is_not_indexed(index, senses):
    pages = senses.resolve(["Puma", "Puma", "Puma", "Ocelot"], mentions(index, "Woods", "Garage", "Festival", "Woods"))
    assert [page and page.title for page in pages] == ["Puma (cat)", "Puma Motors", "Puma (band)", None]


def test_mentions_of_other_senses_are_marked(index, senses):
    positions = mentions(index, "Race", "Woods", "Garage", "Concert")
    pages, other = senses.other_senses(["Puma"], np.zeros(4, int), positions, np.arange(4) == 0)
    assert (pages, other.tolist()) == ([f"{WIKI}Puma_Motors"], [False, True, False, True])


def test_without_links_nothing_is_marked(tmp_path):
    (tmp_path / "note.txt").write_text("A Puma ran by, and then another Puma ran by.")
    update_index(tmp_path / "index", [tmp_path / "note.txt"], [])
    senses = Senses(Index(tmp_path / "index"))
    pages, other = senses.other_senses(["Puma"], np.zeros(2, int), np.array([1, 8]), np.array([False, True]))
    assert (pages, other.tolist()) == ([None], [False, False])
    assert page_identifiers(Index(tmp_path / "missing"), ["Puma"]) == [None]
