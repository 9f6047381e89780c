"""Relations grow from a few pairs."""

import pytest

from harvester import Candidate, ClassSpec, Harvest, UsageError
from harvester.facts.pairs import grow_relation
from harvester.model.harvest import Stop

RIVERS = {"Arle": "Tolvey", "Brenn": "Ulsta", "Corve": "Varne", "Dunn": "Port Hallin", "Esk": "Skarra"}
SEEDS = list(RIVERS.items())[:3]


def grow(index, seeds=SEEDS, name=None):
    """With the subjects given, so that only the pairing is under test."""
    members = [Candidate(river, 0.95, True, seed=river in dict(seeds)) for river in RIVERS]
    return grow_relation(index, seeds, name, lambda spec: Harvest("rivers", ClassSpec(), members, Stop.NOTHING_NEW))


def accepted(relation):
    return {pair.subject: pair.value for pair in relation.accepted}


def test_the_whole_loop_on_the_examples(coast):
    relation = grow_relation(coast, ["Gannet Head: Skarra", "Corrin Point: Tolvey", "Widow Rock: Ulsta"])
    assert relation.name == "island"
    assert accepted(relation).items() >= {("Puffin Ledge", "Brannock"), ("Cinder Reef", "Hallin")}
    assert {pattern.extractor for pattern in relation.patterns} >= {"column", "pattern"}
    assert relation.to_frame()["seed"].sum() == 3


def test_the_seeds_choose_among_columns(index_of, html_table):
    rows = [[river, f"Mount {river}", town] for river, town in RIVERS.items()]
    relation = grow(index_of(html_table(["River", "Source", "Mouth"], *rows)))
    assert (relation.name, accepted(relation)) == ("mouth", RIVERS)


@pytest.mark.parametrize("wording", ["The {0} meets the sea at {1}.", "We saw {1}, where ships enter the {0}."])
def test_patterns_are_learned_in_both_orders(index_of, wording):
    relation = grow(index_of(*(wording.format(*pair) for pair in RIVERS.items()), "The Esk is far from Varne."))
    assert accepted(relation) == RIVERS
    assert all(pair.value in pair.evidence[0].text for pair in relation.pairs)


def test_rows_whose_columns_have_run_together(index_of):
    rows = [f"{river[:2].upper()} {river} {town} Oban" for river, town in RIVERS.items()]
    towns = "".join(f"<li>{town}" for town in RIVERS.values())
    assert accepted(grow(index_of(f"<ul><li>{'<li>'.join(rows)}</ul>", f"<ul>{towns}</ul>"))).items() >= RIVERS.items()


def test_a_name_binds_the_rule_templates(index_of):
    index = index_of("The port of the Arle is Tolvey.", "Ulsta is the port of the Brenn.", "Esk's port is Skarra.")
    assert "Skarra" not in [pair.value for pair in grow(index).pairs]
    assert "Skarra" in [pair.value for pair in grow(index, name="port").pairs]


def test_a_source_that_contradicts_the_seeds_is_not_believed(index_of, html_table):
    rows = zip(RIVERS, ["Tolvey", "Oban", "Leith", "Wick", "Ayr"], strict=True)
    assert not accepted(grow(index_of(html_table(["River", "Town"], *rows)))).keys() & {"Dunn", "Esk"}


def test_seeds_that_share_a_subject_allow_several_values(index_of):
    pairs = [*RIVERS.items(), ("Arle", "Oban"), ("Esk", "Wick")]
    index = index_of(*(f"The {river} flows past {town}." for river, town in pairs))
    assert {(pair.subject, pair.value) for pair in grow(index, [*SEEDS, pairs[-2]]).accepted} == set(pairs)


def test_unseen_pairs_are_reported(coast):
    relation = grow_relation(coast, {"Gannet Head": "Atlantis", "Nowhere": "Tolvey"})
    assert not relation.pairs and len(relation.notes) == 2 and "'Atlantis'" in relation.notes[0]


@pytest.mark.parametrize("seeds", [[], "A: B", ["A: B", "A: C"], ["A: B", "C"], ["A: B", "C: "], [("A", 1), ("B", 2)]])
def test_bad_pairs_are_refused(coast, seeds):
    with pytest.raises(UsageError):
        grow_relation(coast, seeds)
