"""Facts, relations and answers do not depend on how the index is divided."""

import pytest

from harvester import Workspace
from harvester.index import Index
from harvester.index.update import update_index

QUESTIONS = [
    "Which lighthouses sound a foghorn?",
    "What is the height of Gannet Head?",
    "Who designed Gannet Head, and when was it rebuilt?",
    "What is Gannet Head?",
]


@pytest.fixture(scope="module")
def both(tmp_path_factory, examples):
    """The same pages in one segment, and in one for each page."""
    whole, divided = (Workspace(tmp_path_factory.mktemp("layout")) for _ in range(2))
    whole.index(examples / "lighthouses")
    for page in sorted((examples / "lighthouses").iterdir()):
        update_index(divided.folder / "index", [page], [], segment_tokens=1)
    assert len(Index(divided.folder / "index").documents.segments) > 2
    for workspace in whole, divided:
        workspace.harvest("lighthouses", ["Gannet Head", "Corrin Point"])
    return whole, divided


def test_facts(both):
    whole, divided = (sorted(fact[:5] for fact in workspace.facts("lighthouses").facts()) for workspace in both)
    assert divided == whole
    assert ("Gannet Head", "height", "34 m") in [fact[:3] for fact in divided]


def test_relate(both):
    seeds = {"Gannet Head": "Skarra", "Corrin Point": "Tolvey", "Widow Rock": "Ulsta"}
    whole, divided = ({(pair.subject, pair.value) for pair in each.relate(seeds).accepted} for each in both)
    assert divided == whole
    assert ("Puffin Ledge", "Brannock") in divided


@pytest.mark.parametrize("question", QUESTIONS)
def test_ask(both, question):
    whole, divided = ([[value.text for value in reply.answers] for reply in each.ask(question)] for each in both)
    assert divided == whole
    assert all(divided)
