import re
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from harvester.coref.documents import LONGEST_TEXT, Resolver
from harvester.coref.options import Decoder
from harvester.model.errors import SourceError, UsageError

STORY = "Dr. Anna Müller joined General Motors in 1990. She left GM after Müller's café closed."


def chains(text, decoder=Decoder.BEST_FIRST):
    [entities] = Resolver(decoder=decoder).resolve([text])
    return [[mention.text for mention in entity] for entity in entities]


def test_names_acronyms_and_pronouns():
    assert chains(STORY) == [["Dr. Anna Müller", "She", "Müller"], ["General Motors", "GM"]]


def test_pronouns_agree_in_gender():
    found = chains("Mary thanked Peter. He was in Oslo, and she was glad.")
    assert sorted(found) == [["Mary", "she"], ["Peter", "He"]]


@pytest.mark.parametrize("decoder", Decoder)
def test_two_people_are_never_joined_through_their_surname(decoder):
    found = chains("Jordan arrived. Michael Jordan spoke. Jordan left. Peter Jordan sang. Jordan smiled.", decoder)
    assert found
    assert not any({"Michael Jordan", "Peter Jordan"} <= set(chain) for chain in found)


def test_later_mentions_count_for_the_name():
    texts = [
        "Saab was founded in 1945. The weather was bad.",
        "Ann Lee joined Saab in 1990.\n\nThe company is a car maker.",
    ]
    [found] = Resolver().later_mentions(texts, {"Saab", "Volvo"})
    assert (found.name, found.text_number) == ("Saab", 1)
    assert texts[1][found.mention.start : found.mention.end] == "The company"


def test_a_document_is_resolved_alike_among_others():
    texts = ['"I am Tom Müller, he said', STORY, "", "She met GM."]
    resolver = Resolver()
    assert list(resolver.resolve(texts, singletons=True)) == [
        next(resolver.resolve(text, singletons=True)) for text in texts
    ]


@settings(derandomize=True, max_examples=80, deadline=None)
@given(
    st.lists(
        st.sampled_from([*"\0\n \"“”().,'&北", "``", "--", "he", "It", "I'm", "Ann ", " and ", "Lee's", " the firm "])
    )
)
def test_offsets_are_right_in_any_text(pieces):
    text = "".join(pieces)
    [entities] = Resolver().resolve([text], singletons=True)
    spans = [(mention.start, mention.end) for entity in entities for mention in entity]
    assert all(0 <= start < end <= len(text) and not text[start].isspace() for start, end in spans)


def test_given_mentions_are_all_kept():
    sentences = [["Ann", "saw", "a", "dog", "."], ["She", "ran", "."]]
    assert Resolver().resolve_tokens([sentences], [[(0, 1), (2, 4), (5, 6)]]) == [{(0, 1): 0, (5, 6): 0, (2, 4): 1}]
    assert Resolver().resolve_tokens([sentences], [[]]) == [{}]


def test_a_long_document_keeps_one_chain_for_a_name():
    assert max(map(len, chains("Ann Lee sang. " * 5000))) == 5000


def test_a_document_past_the_limit_is_refused():
    with pytest.raises(SourceError, match="Split it"):
        chains("a" * (LONGEST_TEXT + 1))


def test_the_shared_core_loads_without_scipy():
    code = "import sys, harvester.coref.clustering, harvester.coref.names, harvester.coref.pages; print(*sys.modules)"
    assert "scipy" not in subprocess.check_output([sys.executable, "-c", code], text=True).split()


def test_one_string_is_one_text():
    assert list(Resolver().resolve(STORY)) == list(Resolver().resolve([STORY]))
    assert [found.mention.text for found in Resolver().later_mentions(STORY, "General Motors")] == ["GM"]


def test_an_unknown_decoder_is_refused():
    with pytest.raises(UsageError, match="best-first, correlation"):
        Resolver(decoder="corelation")


def test_the_manual_runs(examples, capsys):
    manual = (examples.parent / "docs/coreference.md").read_text("utf-8")
    exec("".join(re.findall(r"^```python\n(.*?)^```", manual, re.M | re.S)), {})
    assert capsys.readouterr().out.splitlines() == ["Saab The company", "[0 0 1]"]
