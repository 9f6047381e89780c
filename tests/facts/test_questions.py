"""Questions get quoted answers, or none."""

import random

import pytest

from harvester import UsageError
from harvester.facts.answering import answer


def first(reply):
    return reply.answers[0].text if reply.answers else None


@pytest.mark.parametrize(
    ("question", "kind", "expected"),
    [
        ("Who is the keeper of Corrin Point?", "factoid", "Ivo Brandt"),
        ("what is Puffin Ledge's height", "factoid", "17 m"),
        ("Can you tell me the height of Puffin Ledge?", "factoid", "17 m"),
        ("What height does Puffin Ledge have?", "factoid", "17 m"),
        ("Who designed Gannet Head?", "factoid", "Hector Munro"),
        ("When was Gannet Head rebuilt?", "factoid", "1931"),
        ("What is a skerry?", "definition", "a rocky islet too small to live on"),
        ("Define Corrin Point", "definition", "a small harbour lighthouse of cast iron"),
    ],
)
def test_answers_quote_their_source(coast, question, kind, expected):
    [reply] = answer(coast, question)
    assert (reply.kind, first(reply)) == (kind, expected)
    quote = reply.answers[0].evidence[0]
    assert quote.text[quote.start : quote.end] == expected and "lighthouses" in quote.source


def test_a_list_holds_the_members_that_meet_the_condition(coast):
    [reply] = answer(coast, "Which lighthouses sound a foghorn?")
    assert (reply.kind, {value.text for value in reply.answers}) == ("list", {"Gannet Head", "Widow Rock"})
    assert all("sounds a foghorn" in value.evidence[0].text for value in reply.answers)


@pytest.mark.parametrize(
    "question",
    [
        "Who painted the Blue Heron?",
        "When was Widow Rock demolished?",
        "Who designed Zorblat Tower?",
        "Which lighthouses do not sound a foghorn?",
        "Which lighthouses export cheese?",
        "What is a zorblat?",
        "Who was Hector Munro?",
        "what is it",
    ],
)
def test_it_says_when_it_does_not_know(coast, question):
    assert [reply.answers for reply in answer(coast, question)] == [[]]


@pytest.mark.parametrize(
    ("question", "parts"),
    [
        (
            "Who built Ulsta Mill, and when was she born?",
            {"Who built Ulsta Mill?": "Ada Lorne", "When was Ada Lorne born?": "1841"},
        ),
        (
            "When and where was Ada Lorne born?",
            {"When was Ada Lorne born?": "1841", "Where was Ada Lorne born?": "Bergen"},
        ),
        (
            "What is the height of the spire of Varne?",
            {"What is the spire of Varne?": "Old Tam", "What is the height of Old Tam?": "52 m"},
        ),
    ],
)
def test_compound_questions_are_split(index_of, question, parts):
    index = index_of(
        "Ulsta Mill was built by Ada Lorne.",
        "Ada Lorne was born in Bergen in 1841.",
        "The spire of Varne is Old Tam. The height of Old Tam is 52 m.",
    )
    assert {reply.question: first(reply) for reply in answer(index, question)} == parts


@pytest.mark.parametrize(
    ("question", "reason"),
    [
        ("Why was Gannet Head rebuilt?", "explanation"),
        ("How do I reach Gannet Head?", "explanation"),
        ("Is Gannet Head a lighthouse?", "a yes or a no"),
        ("Which lighthouse is taller than Gannet Head?", "comparison"),
        ("Which is the best lighthouse?", "opinion"),
        ("Who will keep Widow Rock?", "forecast"),
        ("What is 34 plus 21?", "calculation"),
        ("granite foghorn tickets", "does not ask"),
    ],
)
def test_it_cannot_tell_what_it_does_not_understand(coast, question, reason):
    [reply] = answer(coast, question)
    assert (reply.kind, reply.answers, reply.guesses) == ("unknown", [], []) and reason in reply.reason


def test_a_part_that_depends_on_a_missing_answer_gets_none(index_of):
    replies = answer(
        index_of("Ada Lorne was born in Bergen in 1841."), "Who built Zorblat Mill, and when was she born?"
    )
    assert [reply.answers for reply in replies] == [[], []]


def test_a_caption_is_not_taken_for_the_definition(index_of):
    page = "<html><title>Kelp</title><p>The bay up north is the home of kelp.<p>Kelp (or tangle) is a brown seaweed."
    assert first(answer(index_of(page), "What is kelp?")[0]) == "a brown seaweed"


def test_any_words_get_a_reply(coast):
    words = [
        "what",
        "is",
        "the",
        "of",
        "'s",
        "and",
        "(",
        '"',
        ".",
        "how many",
        "Gannet Head",
        "it",
        "1931",
        "$",
        "北京",
    ]
    draw = random.Random(0)
    for _ in range(60):
        assert answer(coast, " ".join([draw.choice(["what is", "who", "when"]), *draw.choices(words, k=4)]))


def test_a_log_alone_answers_nothing(index_of):
    assert answer(index_of(queries=["who built ulsta mill"]), "Who built Ulsta Mill?")[0].answers == []


@pytest.mark.parametrize("question", ["", " ?! ", "why " * 200])
def test_empty_and_overlong_questions_are_refused(coast, question):
    with pytest.raises(UsageError):
        answer(coast, question)


def test_other_languages_are_refused(index_of):
    with pytest.raises(UsageError, match="English"):
        answer(index_of("El faro es alto.", language="es"), "¿Qué es el faro?")
