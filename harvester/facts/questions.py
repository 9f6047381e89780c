"""Reads a question: what kind of answer it wants, and which words to look for."""

from __future__ import annotations

import re
from dataclasses import dataclass
from itertools import takewhile
from typing import Any

from harvester.facts.wording import read_words
from harvester.model.errors import UsageError
from harvester.text import traits as t
from harvester.text.folding import fold_word
from harvester.text.language import Language
from harvester.text.spelling import describe
from harvester.text.tokens import Phrase, split_name, to_phrase

LONGEST_QUESTION = 500  # characters
_SHORTEST_STEM = 4


def question_words(language: Language) -> dict[str, Any]:
    if not (words := read_words(language, "questions")):
        raise UsageError(f"Questions cannot be asked of an index in '{language.code}'. Use an English one.")
    return words


def find(pattern: str, text: str) -> re.Match[str] | None:
    return re.search(pattern, text, re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Question:
    text: str
    words: Phrase
    keywords: list[Phrase]  # each content word's forms, its own first
    type: str  # of the answer
    focus: str  # the kind of thing asked for, as "green teas" in "Which green teas keep well?"
    is_list: bool
    is_negated: bool
    is_specific: bool  # it has more to look for than the kind of answer, unlike "What order?"
    units: Phrase


def split_question(text: str, language: Language) -> list[str]:
    """The simple questions in a compound one, without their question marks."""
    words = question_words(language)
    if len(text) > LONGEST_QUESTION:
        raise UsageError(f"The question has {len(text):,} characters, and the limit is {LONGEST_QUESTION}. Shorten it.")
    parts = [part.strip(" ?.!") for part in re.split(words["divider"], " ".join(text.split()), flags=re.IGNORECASE)]
    parts = [re.sub(words["courtesy"], "", part, flags=re.IGNORECASE) for part in parts]
    parts = [part for part in parts if any(map(str.isalnum, part))]
    if not parts:
        raise UsageError("The question is empty. Ask one in words, such as 'Who built the harbour?'")
    for at in reversed(range(len(parts) - 1)):
        if find(words["bare"], parts[at]):
            parts[at] += " " + parts[at + 1].partition(" ")[2]
    return parts


def read_question(text: str, language: Language) -> Question:
    words = question_words(language)
    forms = split_name(text, language)
    described = [describe(form, language) for form in forms]
    fillers = to_phrase(words["fillers"], language)
    keywords = {
        word: _forms_of(form, language) if at == 0 or not bits & t.CAPITAL else (word,)
        for at, (form, (word, bits)) in enumerate(zip(forms, described, strict=True))
        if (not bits & (t.STOP | t.PUNCTUATION) or (at and bits & t.UPPER)) and word not in fillers
    }
    kind = next((name for pattern, name in words["types"] if find(pattern, text)), "thing")
    focus = _focus(match["rest"], language) if (match := find(words["focus"], text)) else []
    head = describe(focus[-1], language)[1] if focus else 0
    units = " ".join(units for pattern, units in words["units"].items() if find(pattern, text))
    return Question(
        text=text,
        words=tuple(word for word, _ in described),
        keywords=list(keywords.values()),
        type=kind,
        focus=" ".join(focus),
        is_list=bool(head & t.PLURAL) and not head & t.CAPITAL and kind not in ("count", "measure"),
        is_negated=any(bits & t.NEGATOR and not bits & t.CAPITAL for _, bits in described),
        is_specific=len(keywords) > 1 or (bool(keywords) and not focus and kind != "thing"),
        units=to_phrase(units, language),
    )


def _focus(rest: str, language: Language) -> list[str]:
    """The first run of nouns, which a plural ends unless it is the verb of a singular, as in "mill grinds the"."""
    forms = split_name(rest, language)
    bits = [describe(form, language)[1] for form in forms]
    run = list(takewhile(lambda each: not each & (t.STOP | t.PUNCTUATION | t.VERB | t.WEAK), bits))
    for at, each in enumerate(run):
        if each & t.PLURAL and not each & t.CAPITAL:
            is_verb = 0 < at < len(bits) - 1 and bits[at + 1] & (t.ARTICLE | t.CAPITAL)
            return forms[: at if is_verb else at + 1]
    common = [at for at, each in enumerate(run) if not each & (t.CAPITAL | t.NUMBER)]
    return forms[: common[-1] + 1] if common else []


def _forms_of(form: str, language: Language) -> Phrase:
    table, word = question_words(language)["forms"], fold_word(form)
    stem = next(word.removesuffix(ending) for ending in table["endings"] if word.endswith(ending))
    forms = [word, *(stem + ending for ending in table["endings"] if len(stem) >= _SHORTEST_STEM)]
    forms += [other for family in table["families"] if word in family.split() for other in family.split()]
    return tuple(dict.fromkeys(describe(each, language)[0] for each in forms))
