"""The rule language, the loop that runs it, and a second language."""

import contextlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from harvester import Workspace
from harvester.model.errors import RuleError, UsageError
from harvester.model.harvest import Stop
from harvester.model.rules import load_templates, parse_template
from harvester.text.language import language_codes, load_language

SUCH_AS = {
    "predicate": "Class1",
    "pattern": "NP1 [,] such as NP2",
    "constraints": ["head(NP1) = plural(label(Class1))", "properNoun(head(NP2))"],
    "bindings": "instanceOf(Class1, head(NP2))",
    "keywords": "plural(label(Class1)) such as",
}


def test_binding_gives_rules_queries_and_discriminators():
    template = parse_template(SUCH_AS)
    assert template.queries("kite maker", "kite makers") == ["kite makers such as"]
    assert template.discriminators("kite maker", "kite makers") == ["kite makers such as", "kite makers , such as"]
    assert template.describe("kite maker", "kite makers") == "kite makers such as _"


@pytest.mark.parametrize("code", language_codes())
def test_the_shipped_rules_load(code):
    assert all(load_templates(path) for path in load_language(code).rule_files)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"pattern": "NP1 such as"}, "two different noun phrases"),
        ({"pattern": "NP1 [as] NP2"}, "not optional"),
        ({"pattern": "NP1 [such as NP2"}, "cannot read '\\[such'"),
        ({"pattern": "NP1 " + "a|b " * 20 + "NP2"}, "wordings"),
        ({"constraints": []}, "must name the class"),
        ({"constraints": ["shiny(NP2)"]}, "unknown constraint"),
        ({"bindings": "instanceOf(Class1, NP1)"}, "should read"),
        ({"keywords": "such as"}, "keywords must hold"),
        ({"precision": 7}, "at most 1"),
        ({"patern": "x"}, "unknown key 'patern'"),
    ],
)
def test_a_broken_rule_names_its_fault(change, message):
    with pytest.raises(RuleError, match=message):
        parse_template(SUCH_AS | change)


PIECES = st.lists(
    st.sampled_from(["NP1", "NP2", "[NP1]", "NP2|a", "[", "]", "|", "[,]", "a|an", "as", "label(Class1)", "("])
).map(" ".join)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(
    st.dictionaries(
        st.sampled_from([*SUCH_AS, "precision"]), PIECES | st.text() | st.lists(PIECES) | st.floats(), max_size=2
    )
)
def test_any_rule_parses_or_is_refused(change):
    with contextlib.suppress(RuleError):
        template = parse_template(SUCH_AS | change)
        assert all("kite" in query for query in template.queries("kite", "kites"))
        assert all(wording.between for wording in template.wordings)


@pytest.fixture
def harvest(tmp_path):
    def run(text, *arguments, language=None, **options):
        (tmp_path / "notes.txt").write_text(text, "utf-8")
        workspace = Workspace(tmp_path / "work")
        workspace.index([tmp_path / "notes.txt"], language=language)
        return workspace.harvest(*arguments, save=False, **options)

    return run


def names(harvest):
    return {row.name for row in harvest.accepted}


def test_a_user_adds_a_rule_without_code(harvest, tmp_path):
    text = "We praise kite makers à la Windrose and Skylark. We shun kite makers à la mode."
    assert names(harvest(text, "kite makers")) == set()
    rules = tmp_path / "mine.toml"
    rules.write_text(
        '[[rule]]\npattern = "NP1 à la NP2"\n'
        'constraints = ["head(NP1) = plural(label(Class))", "properNoun(head(NP2))"]\n',
        "utf-8",
    )
    assert names(harvest(text, "kite makers", rules=[rules])) == {"Windrose", "Skylark"}
    rules.write_text("[[rule]\n")
    with pytest.raises(RuleError, match=r"mine\.toml is not valid TOML"):
        harvest(text, "kite makers", rules=[rules])


CHAIN = "We sell gliders such as Ash, Bo and Cy.\n\nThey flew Bo, Cy and Di.\n\nThey flew Cy, Di and Ed."


def test_later_rounds_build_on_earlier_ones_and_say_why_they_stop(harvest):
    short = harvest(CHAIN, "gliders", rounds=1)
    assert (names(short), short.stop) == ({"Ash", "Bo", "Cy"}, Stop.BUDGET)
    assert "gliders such as" in short.rounds[0].queries
    long = harvest(CHAIN, "gliders", rounds=9)
    assert [row.name for row in long.candidates if row.confidence > 0.5][3:] == ["Di", "Ed"]
    assert long.stop in (Stop.QUERIES_SPENT, Stop.NOTHING_NEW)
    assert harvest(CHAIN, "submarines", rounds=9).stop == Stop.QUERIES_SPENT


def test_seeds_alone_name_their_class(harvest):
    result = harvest("We sell gliders such as Ash, Bo and Cy.\n\nDart is a glider.", None, ["Ash", "Bo"])
    assert (result.name, result.inferred_name, names(result)) == ("gliders", "gliders", {"Ash", "Bo", "Cy", "Dart"})


def test_subclasses_bring_their_members(harvest):
    text = (
        "We honour scientists such as physicists and chemists.\n\nThey cite scientists such as Abel, Bohm and Cori.\n\n"
        "They cite physicists such as Dirk and Enns.\n\nFerr is a chemist."
    )
    result = harvest(text, "scientists")
    assert names(result) == {"Abel", "Bohm", "Cori", "Dirk", "Enns", "Ferr"}
    assert {each.name: set(each.members) for each in result.subclasses} == {
        "physicists": {"Dirk", "Enns"},
        "chemists": {"Ferr"},
    }


def test_a_name_s_modifier_is_honoured(harvest):
    text = "We saw Alpine lakes such as Arn and Bled.\n\nThey saw salt lakes such as Eyre and Frome."
    assert names(harvest(text, "Alpine lakes")) == {"Arn", "Bled"}


def test_requests_that_cannot_work_are_refused(harvest):
    with pytest.raises(UsageError, match="'Zzz' does not occur"):
        harvest(CHAIN, None, ["Zzz"])
    with pytest.raises(UsageError, match="no part 'magic'"):
        harvest(CHAIN, "gliders", without=["magic"])


def test_spanish(harvest):
    text = (
        "Visitamos ciudades como Toledo, Ávila y Jerez de la Frontera.\n\nSoria es una ciudad tranquila.\n\n"
        "Lugo y otras ciudades tienen muralla.\n\nHay ríos como el Ebro.\n\nNo ciudades como Nada."
    )
    assert names(harvest(text, "ciudades", language="es")) == {
        "Toledo",
        "Ávila",
        "Jerez de la Frontera",
        "Soria",
        "Lugo",
    }
