"""A tagger learned from a harvest, and what it does to the list."""

import random
from dataclasses import replace

import pytest

from harvester.index import Index
from harvester.index.update import add_documents
from harvester.model.document import Document, Passage
from harvester.model.harvest import Candidate, Harvest, Stop
from harvester.model.request import ClassSpec, Feedback
from harvester.refining import class_tagger, refine

BOATS = ["Petrel", "Sea Pink", "Tern", "Grey Gull", "Marigold", "Osprey", "North Star", "Curlew", "Blue Moon", "Wren"]
TOWNS = ["Saltby", "Wick", "Old Quay", "Harwell", "Dunmore", "East Ness", "Kelby", "Torrin", "Ambry", "Port Ellen"]
OF_BOATS = [
    "We sailed {} across the bay.",
    "The crew of {} hoisted sail.",
    "They moored {} at dusk.",
    "Aboard {} all was calm.",
]
OF_TOWNS = [
    "We drove to {} for bread.",
    "The mayor of {} spoke well.",
    "They live in {} these days.",
    "Near {} the road ends.",
]


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    draw, folder = random.Random(0), tmp_path_factory.mktemp("index")
    lines = [line.format(name) for name in [*BOATS, "Halcyon", "Puffin", "Silver Heron"] for line in OF_BOATS * 3]
    lines += [line.format(name) for name in [*TOWNS, "Marsden"] for line in OF_TOWNS * 3]
    draw.shuffle(lines)
    pages = [Document(f"log{at}", [Passage(" ".join(lines[at : at + 4]))]) for at in range(0, len(lines), 4)]
    add_documents(folder, "logs", pages)
    return Index(folder)


@pytest.fixture(scope="module")
def harvest(index):
    """It lacks Puffin, ranks the town Marsden above the boat Halcyon, and has Silver Heron cut short."""
    rows = dict.fromkeys(BOATS, 0.9) | {"Heron": 0.7, "Marsden": 0.45, "Halcyon": 0.35} | dict.fromkeys(TOWNS, 0.02)
    candidates = [Candidate(name, p, p > 0.4, seed=name == "Petrel", hits=index.hits(name)) for name, p in rows.items()]
    return Harvest("boats", ClassSpec("boats", seeds=("Petrel",)), candidates, Stop.NOTHING_NEW)


@pytest.fixture(scope="module")
def refined(index, harvest):
    return {row.name: row for row in refine(index, harvest).candidates}


def test_the_tagger_judges_by_context(refined):
    assert refined["Halcyon"].scores["tagger"] > 0.7 > 0.2 > refined["Marsden"].scores["tagger"]
    assert refined["Halcyon"].confidence > refined["Marsden"].confidence
    assert not refined["Marsden"].accepted
    confidences = [row.confidence for row in refined.values()]
    assert confidences == sorted(confidences, reverse=True)


def test_an_unlisted_member_is_proposed_with_evidence(refined):
    row = refined["Puffin"]
    assert row.extractors == ("tagger",)
    assert row.confidence > max(refined[town].confidence for town in TOWNS)
    assert {(quote.extractor, quote.text[quote.start : quote.end]) for quote in row.evidence} == {("tagger", "Puffin")}


def test_a_cut_off_name_is_mended(refined):
    assert "Heron" not in refined
    assert refined["Silver Heron"].aliases == ("Heron",)
    assert refined["Silver Heron"].confidence > 0.55


def test_seeds_and_marks_stand(index, harvest):
    result = refine(index, harvest, Feedback(accepted=("Marsden",), rejected=("halcyon", "Puffin")))
    confidences = {row.name: row.confidence for row in result.candidates}
    assert [confidences.get(name) for name in ("Petrel", "Marsden", "Halcyon", "Puffin")] == [1, 1, 0, None]


def test_refining_repeats_exactly(index, harvest, refined):
    assert refine(index, harvest).candidates == list(refined.values())


@pytest.mark.parametrize("rows", [0, 2])
def test_too_few_members_leave_the_list_as_it_was(index, harvest, rows):
    thin = replace(harvest, candidates=harvest.candidates[:rows])
    result = refine(index, thin)
    assert result.candidates == thin.candidates
    assert "not refined" in result.notes[0]


def test_known_and_new_members_are_marked_in_other_text(index, harvest):
    tagger = class_tagger(index, harvest, Feedback(rejected=("Dodo",)))
    text = "I painted Sea Pink and saw a tern. We sailed Kittiwake across the bay. "
    text += "We drove to Lydd. They moored Dodo at dusk."
    [mentions], [nothing] = tagger.tag(text), tagger.tag("")
    assert [(mention.text, mention.label) for mention in mentions] == [("Sea Pink", "boats"), ("Kittiwake", "boats")]
    assert (mentions[0].confidence, nothing) == (0.9, [])


def second_list(harvest, confidences):
    """Stands for a harvest with more seeds, and keeps the seeds that it was given."""

    def again(seeds):
        again.seeds = seeds
        rows = dict.fromkeys(seeds, 1.0) | {name: p for name, p in confidences.items() if name not in seeds}
        return replace(harvest, candidates=[Candidate(name, p, p > 0.5) for name, p in rows.items()])

    return again


def test_what_the_tagger_finds_becomes_a_seed_with_no_vote_on_itself(index, harvest, refined):
    again = second_list(harvest, dict.fromkeys(BOATS, 0.9))
    result = {row.name: row for row in refine(index, harvest, again=again).candidates}
    assert "Silver Heron" in again.seeds
    assert not {"Petrel", "Marsden", *TOWNS} & set(again.seeds)
    assert all(result[name].confidence == refined[name].confidence for name in again.seeds)
    assert [name for name, row in result.items() if row.seed] == ["Petrel"]


def test_the_second_list_brings_rows_but_neither_lengthens_the_class_nor_overrules_the_user(index, harvest):
    feedback = Feedback(accepted=("Marsden",), rejected=("Wick", "Dodo"))
    again = second_list(harvest, dict.fromkeys([*BOATS, *TOWNS, "Kittiwake", "Dodo"], 0.9))
    result = refine(index, harvest, feedback, again)
    confidences = {row.name: row.confidence for row in result.candidates}
    assert [confidences.get(name) for name in ("Kittiwake", "Marsden", "Wick", "Dodo")] == [0.45, 1, 0, None]
    assert len(result.accepted) == len(refine(index, harvest, feedback).accepted)
