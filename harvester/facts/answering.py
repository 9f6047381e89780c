"""Answers a question: splits it into simple ones, and sends each to the method that suits it."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from harvester.facts.definitions import find_definitions
from harvester.facts.factoids import find_factoids
from harvester.facts.lists import find_members
from harvester.facts.questions import find, question_words, read_question, split_question
from harvester.facts.results import Reply, Value
from harvester.facts.table import find_facts
from harvester.index import Index
from harvester.model.harvest import Harvest
from harvester.model.request import ClassSpec
from harvester.text.folding import fold_name
from harvester.text.readings import LONGEST_NAME
from harvester.text.tokens import to_phrase

LIST, FACTOID, DEFINITION, UNKNOWN = "list", "factoid", "definition", "unknown"
LEAST_SURE = 0.25  # below this an answer is only a guess
_SHOWN = 5
_DEFINITIONS = 3
_PAGE_DEFINITION = 0.5  # only the opening of a term's own page is surer
_NAME = re.compile(r"(?<= )[A-Z][\w-]*(?: (?:of |the )*[A-Z][\w-]*)*")


def answer(index: Index, text: str, harvest: Callable[[ClassSpec], Harvest] | None = None) -> list[Reply]:
    """A reply for each simple question, in the order in which they were answered."""
    words, replies = question_words(index.language), list[Reply]()
    ask = partial(_answer_simple, index, harvest=harvest or partial(_harvest, index))
    for part in split_question(text, index.language):
        if replies:
            if (resolved := _resolve_pronouns(index, part, replies[-1])) is None:
                replies.append(Reply(_as_asked(part), FACTOID, []))
                continue
            part = resolved
        if match := find(words["nested"], part):
            inner = ask(words["inner_question"].format(match["inner"]).rstrip("?"))
            if inner.answers:
                replies.append(inner)
                part = part[: match.start("inner")] + inner.answers[0].text
        replies.append(ask(part))
    return replies


def _as_asked(text: str) -> str:
    return f"{text[0].upper()}{text[1:]}?"


def _harvest(index: Index, spec: ClassSpec) -> Harvest:
    from harvester.loop import run_harvest

    return run_harvest(index, spec)


def _resolve_pronouns(index: Index, text: str, earlier: Reply) -> str | None:
    """A pronoun means the earlier answer if that is the right kind of thing, or else the name that was asked about.

    None if it stands for an answer that was not found.
    """
    words, kind = question_words(index.language), read_question(earlier.question, index.language).type
    for key, kinds in ("personal_pronouns", ("person",)), ("other_pronouns", ("place", "group", "thing")):
        if match := find(words[key], text):
            is_answer = earlier.kind == FACTOID and kind in kinds
            names = [value.text for value in earlier.answers] if is_answer else _NAME.findall(earlier.question)
            if is_answer and not names:
                return None
            if names:
                name = words["possessive"].format(names[0]) if match["possessive"] else names[0]
                text = text[: match.start()] + name + text[match.end() :]
    return text


def _answer_simple(index: Index, text: str, harvest: Callable[[ClassSpec], Harvest]) -> Reply:
    words = question_words(index.language)
    if reason := next((reason for pattern, reason in words["not_understood"] if find(pattern, text)), ""):
        return Reply(_as_asked(text), UNKNOWN, [], reason=reason)
    if not find(words["asking"], text):
        values = _look_up(index, words["inner_question"].format(text).rstrip("?"))
        return Reply(
            _as_asked(text), FACTOID if values else UNKNOWN, values, reason="" if values else words["no_question"]
        )
    question = read_question(text, index.language)
    if not question.keywords or not index.documents.size("tokens"):
        kind, values = FACTOID, []
    elif (definitions := _define(index, text)) is not None:
        kind, values = DEFINITION, definitions
    elif question.is_negated:  # the words would find the very things that are not wanted
        kind, values = LIST if question.is_list else FACTOID, []
    elif values := _look_up(index, text):
        kind, values = FACTOID, _merged(values, find_factoids(index, question, _SHOWN))
    elif question.is_list and (values := find_members(index, question, harvest(ClassSpec(question.focus)).candidates)):
        kind = LIST
    else:  # a plural may have been a verb, as in "What tower stands there?"
        kind, values = FACTOID, find_factoids(index, question, _SHOWN)
    sure = [value for value in values if value.confidence >= LEAST_SURE]
    return Reply(_as_asked(text), kind, sure, values[len(sure) :][:_SHOWN])


def _define(index: Index, text: str) -> list[Value] | None:
    """None if the question may be asking for something other than a definition."""
    words = question_words(index.language)
    for match in filter(None, (find(pattern, text) for pattern in words["definitions"])):
        term = match["term"].strip("\"'“”")
        values = find_definitions(index, term, _DEFINITIONS)
        # "What is the X?" mostly asks for a name, unless X has a page.
        is_definite = (match.groupdict().get("article") or "").strip().lower() == words["definite_article"]
        is_term = len(term.split()) == 1 or all(word[0].isupper() and word.isalpha() for word in term.split())
        if values and values[0].confidence > _PAGE_DEFINITION:
            return values[:1]
        if not is_definite and (is_term or (values and values[0].confidence >= LEAST_SURE)):
            return values
    return None


def _look_up(index: Index, text: str) -> list[Value]:
    """The cell that "What is the A of X?" asks for."""
    for match in filter(None, (find(pattern, text) for pattern in question_words(index.language)["attributes"])):
        subject, attribute = match["subject"], match["attribute"].strip()
        if 0 < len(to_phrase(attribute, index.language)) <= LONGEST_NAME and (
            values := find_facts(index, [[subject]], [attribute])[subject, attribute]
        ):
            return values
    return []


def _merged(cells: list[Value], quoted: list[Value]) -> list[Value]:
    """The two methods may read the same sentence, so agreement keeps the better confidence and does not add."""
    found: dict[str, Value] = {}
    stated = {fold_name(value.text) for value in cells}
    quoted = [  # a passage's other names are right only if the cell is wrong
        value
        if fold_name(value.text) in stated
        else replace(value, confidence=round(value.confidence * (1 - cells[0].confidence), 4))
        for value in quoted
    ]
    for value in sorted([*cells, *quoted], key=lambda value: -value.confidence):
        best = found.setdefault(fold_name(value.text), value)
        evidence = {(quote.source, quote.text): quote for quote in reversed((*best.evidence, *value.evidence))}
        found[fold_name(value.text)] = replace(best, evidence=tuple(reversed(evidence.values()))[:3])
    return list(found.values())[:_SHOWN]
