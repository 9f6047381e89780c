"""The tokeniser and the plain-text reader."""

import textwrap
import unicodedata

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from harvester.index.batch import build_tables
from harvester.index.corpus import Corpus
from harvester.model.document import Document, Layout, Link, Passage, Role, Siblings
from harvester.readers.plain import parse_plain
from harvester.text.folding import fold_name, visible
from harvester.text.language import load_language
from harvester.text.tokens import name_phrase, split_name
from harvester.text.vocabulary import Vocabulary, tokenise

ENGLISH = load_language("en")
AWKWARD = st.lists(
    st.sampled_from([*"aB1 .,;:'’\"()[]&+#!-–\n\u00a0\u0301\u00ad北İß", " and ", " The ", " of ", "'s "])
).map("".join)
TEXTS = st.lists(
    st.text(st.characters(exclude_characters="\x00", exclude_categories=["Cs"])) | AWKWARD, min_size=1, max_size=4
)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(TEXTS)
def test_tokens_give_the_text_back(passages):
    tables = build_tables([Document("any", list(map(Passage, passages)))], [1], Vocabulary(ENGLISH))
    corpus = Corpus([tables])
    seen = [" ".join(visible(text).split()) for text in passages]
    assert corpus.texts(*corpus.bounds(np.arange(len(passages)))) == seen


@settings(derandomize=True, max_examples=150, deadline=None)
@given(TEXTS, st.sampled_from([Layout.LIST, Layout.LINES]), st.sampled_from(Role))
def test_no_name_crosses_a_passage(texts, layout, role):
    document = Document("any", [Passage(text, role) for text in texts], [Siblings(layout, list(range(len(texts))))])
    document.links = [Link(number, text[1:5]) for number, text in enumerate(texts)]
    tables = build_tables([document], [1], Vocabulary(ENGLISH))
    breaks = set((tables["passages.start"] + tables["passages.length"]).tolist())
    for start, length in zip(tables["items.start"].tolist(), tables["items.length"].tolist(), strict=True):
        assert length > 0
        assert breaks.isdisjoint(range(start, start + length))


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Dog", "dogs"),
        ("cherry", "Cherries"),
        ("Straße", "STRASSE"),
        ("L’Oréal", "l'oréal"),
        ("U.S.", "US"),
        ("the Nile", "Nile"),
        ("peach", "peaches"),
    ],
)
def test_spellings_of_one_name(one, other):
    assert name_phrase(one, ENGLISH) == name_phrase(other, ENGLISH)


@pytest.mark.parametrize(
    ("one", "other"), [("C", "C++"), ("C#", "C++"), ("NET", ".NET"), ("мой", "мои"), ("glass", "glas")]
)
def test_spellings_of_two_names(one, other):
    assert name_phrase(one, ENGLISH) != name_phrase(other, ENGLISH)


def test_folding_keeps_what_tells_names_apart():
    assert fold_name("united_states") == fold_name("UNITED  STATES")
    assert len({fold_name(name) for name in ("C", "C++", "C#")}) == 3


PARAGRAPH = (
    "The marsh holds birds such as the Grey Heron, the Little Egret and the Water Rail, which Ann Lee counts each "
    "spring from the North Hide. She has done so since 1998, and her notes fill many books in the Town Library."
)


@pytest.mark.parametrize("width", [30, 45, 60, 72, 100])
def test_wrapped_prose_is_rejoined(width):
    document = parse_plain(
        f"Marsh Notes\n\n{textwrap.fill(PARAGRAPH, width)}\n\n{textwrap.fill(PARAGRAPH, width)}\n", "notes"
    )
    assert [(passage.text, passage.role) for passage in document.passages] == [
        ("Marsh Notes", Role.TITLE),
        *[(PARAGRAPH, Role.PROSE)] * 2,
    ]


@pytest.mark.parametrize("bullet", ["", "* ", "- ", "1. "])
@pytest.mark.parametrize(
    "names",
    [["Grey Heron", "Little Egret", "water rail"], ["rook", "jay"], ["Acme Inc.", "Bolt Ltd.", "Cog Co.", "Dyno Inc."]],
)
def test_one_name_a_line_stays_a_list(bullet, names):
    document = parse_plain("\n".join(bullet + name for name in names), "list")
    assert [[document.passages[number].text for number in siblings.members] for siblings in document.siblings] == [
        names
    ]


def test_spaced_columns_become_a_table():
    document = parse_plain("Grey Heron     94 cm\nLittle Egret   60 cm\nWater Rail     26 cm\n", "sizes")
    assert [document.passages[row[0][0]].text for row in document.tables[0].rows] == [
        "Grey Heron",
        "Little Egret",
        "Water Rail",
    ]


@settings(derandomize=True, max_examples=100, deadline=None)
@given(TEXTS, TEXTS)
def test_what_a_vocabulary_has_seen_changes_nothing(earlier, passages):
    vocabulary = Vocabulary(ENGLISH)
    vocabulary.tokenise([*earlier, passages[0]])
    used, fresh = vocabulary.tokenise(passages), tokenise(passages, ENGLISH)
    assert (used.words.tolist(), used.traits.tolist()) == (fresh.words.tolist(), fresh.traits.tolist())
    typed = [form for text in passages for form in [*split_name(text, ENGLISH), "\x00"]]
    assert [used.spellings[form] for form in used.forms] == typed


def test_accents_saved_apart_do_not_change_how_lines_join():
    text = textwrap.fill("Éléonore préférée a été décrétée à Créteil. " + "The Old Mill Closed In The Spring. " * 9, 44)
    assert parse_plain(unicodedata.normalize("NFD", text), "a").passages == parse_plain(text, "a").passages
