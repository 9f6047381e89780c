"""Wrong aliases and labels can be deleted, and an alias that is split off stands on its own evidence."""

from io import StringIO

import pytest

from harvester import HarvesterError
from harvester.model.harvest import RelatedClass

FIRMS = (
    "Firms such as Norvik Mills, Altair and Brisco grew. Firms such as Norvik Mills and Altair merged. "
    "Norvik Mills is a firm. Altair competes with Brisco, Norvik Mills Ltd and the weather."
)


def exported(workspace, name, format):
    workspace.export(name, out := StringIO(), format)
    return out.getvalue()


def test_a_deleted_alias_stays_out_wherever_a_rerun_puts_it(workspace, store):
    teas = store(["Earl Grey|Earl|Earl Gray", "Assam"])
    assert teas.unalias("earl").aliases == ("Earl Gray",)
    for rows in (["Earl Grey|Earl", "Assam"], ["Earl|Earl Grey", "Assam"], ["Earl", "Earl Grey"]):
        store(rows)
        assert "Earl" not in exported(workspace, "teas", "gate").splitlines()
        assert teas.find("Earl Grey").accepted
    store(["Earl Grey", "Assam|Earl"])
    assert teas.find("Earl") is None
    assert str(teas.undo()) == "delete the alias Earl of Earl Grey"
    assert teas.find("Earl").name == "Assam"


def test_only_an_alias_can_be_deleted(store):
    teas = store(["Earl Grey|Earl"])
    with pytest.raises(HarvesterError, match="row's own name"):
        teas.unalias("Earl Grey")
    with pytest.raises(HarvesterError, match="No row is named"):
        teas.unalias("Assam")
    assert not teas.history()


def test_a_split_alias_has_the_confidence_that_it_would_have_had_alone(workspace):
    workspace.index_texts([FIRMS])
    whole = workspace.harvest("firms").candidates
    whole = next(row for row in whole if "Norvik Mills Ltd" in row.aliases)
    rest, part = workspace["firms"].split("Norvik Mills Ltd")
    assert rest.accepted and not part.accepted
    assert part.confidence < whole.confidence / 2 and part.rank > rest.rank
    workspace.rerank("firms")
    assert workspace["firms"].find("Norvik Mills Ltd").confidence == pytest.approx(part.confidence, abs=0.01)


def test_a_dropped_subclass_or_rival_leaves_exports_until_it_is_undone(workspace, store):
    related = {"subclasses": [RelatedClass("coffees", ("Assam",))], "rivals": [RelatedClass("snacks", ("scones",))]}
    teas = store(["Assam", "Sencha"], **related)
    assert "coffees" in exported(workspace, "teas", "skos")
    assert (teas.unlabel("Coffees"), teas.unlabel("snacks")) == ("coffees", "snacks")
    store(["Assam", "Sencha"], **related)
    assert not any("coffees" in exported(workspace, "teas", format) for format in ("skos", "graphml", "html"))
    assert workspace.load("teas").rivals == []
    teas.undo()
    assert workspace.load("teas").rivals == related["rivals"]
    with pytest.raises(HarvesterError, match="It has: snacks"):
        teas.unlabel("biscuits")
    with pytest.raises(HarvesterError, match="name that you gave"):
        teas.unlabel("teas")


def test_a_dropped_name_is_neither_exported_nor_inferred_again(workspace):
    workspace.index_texts(["We sell gliders such as Ash, Bo and Cy.\n\nDart is a glider."])
    assert workspace.harvest(seeds=["Ash", "Bo"]).name == "gliders"
    workspace["gliders"].unlabel("gliders")
    assert '"label": "ASH_BO"' in exported(workspace, "gliders", "spacy")
    again = workspace.rerank("gliders")
    assert (again.inferred_name, {row.name for row in again.accepted}) == (None, {"Ash", "Bo", "Cy"})
