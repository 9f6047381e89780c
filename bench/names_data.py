"""The open labelled sets that train the name detector, as passages with marked spans. docs/training.md lists them."""

from __future__ import annotations

import json
import random
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from pathlib import Path
from typing import NamedTuple

from bench.data import labelled_set

PERSON, PLACE, ORGANISATION, THING = range(4)
UNSURE = -1  # the text may or may not be a name
NO_NAME = -2

_LONGEST_PASSAGE = 300  # characters, after which it is cut at the next sentence
_LONGEST_NAME = 12  # words
_LONGEST_SKILL = 4  # words; longer ones are descriptions
# The sets disagree about these openings of a name.
_ARTICLE = re.compile(r"the (?=\S)", re.I)
_ADDRESS = re.compile(r"(?:(?:Mr|Mrs|Ms|Dr|Prof|Professor|President|Senator|Gov|Sen|Rev|Gen|Capt)\.? )+(?=\w)", re.I)
_KINDS = {
    NO_NAME: "TIME|NUM|QUANTITY|UNIT|PROCESS|PURPOSE",
    UNSURE: ".*deriv|.*part|Value|Version|.*_Block|Keyboard_IP|PHYSICAL_QUALITY|COLOR|TASTE|PART|other-currency",
    PERSON: "person.*|PER|OtherPER|researcher|scientist|politician|musicalartist|User_Name"
    "|Artist|Athlete|Politician|SportsManager|Scientist|Cleric",
    PLACE: "location.*|building.*|LOC|OtherLOC|country|HumanSettlement|Facility|Station",
    ORGANISATION: "[Oo]rgani[sz]ation.*|ORG|university|band|politicalparty|corporation|group"
    "|.*GRP|.*Corp|.*Manufacturer",
}


class Mark(NamedTuple):
    start: int  # in characters
    end: int
    kind: int


class Passage(NamedTuple):
    text: str
    names: Sequence[Mark]
    nouns: Sequence[Mark] | None = None  # all its noun phrases, where they are known


@dataclass(frozen=True)
class Source:
    """A labelled set. Each marks only some types, so it comes with the chance that it leaves a name's word unmarked."""

    language: str = "en"
    misses_capitalised: float = 0.1
    misses_other: float = 0.5
    weight: float = 1.0  # multiplies its share of the training batches


_SOME_TYPES = Source(misses_capitalised=1.0)
_SOME_TERMS = Source(misses_capitalised=0.9, misses_other=0.6)
SOURCES = {
    "encyclopedia": _SOME_TYPES,
    "encyclopedia-2": _SOME_TYPES,
    "drug-abstracts": _SOME_TERMS,
    "genes": Source(misses_capitalised=0.9, misses_other=0.7, weight=0.6),
    "anatomy": Source(misses_capitalised=0.9, misses_other=0.7, weight=0.4),
    "job-ads": _SOME_TERMS,
    "forum": Source(misses_capitalised=0.5),
    "ingredient-lists": Source(misses_capitalised=0.5, misses_other=0.2),
    "ai": Source(),
    "music": Source(),
    "politics": Source(),
    "science": Source(),
    "german": Source("de", misses_capitalised=0.4, misses_other=0.2),
    "short-english": Source(weight=1.3),
    "short-german": Source("de", weight=0.6),
    "short-chinese": Source("zh", misses_capitalised=0.9, misses_other=0.7, weight=0.8),
    "redocred": Source(),
    "wikigold": Source(),
    "uner-ewt": Source(misses_capitalised=0.5),
    "wnut17": Source(misses_capitalised=0.5, weight=0.6),
    "gum-open": Source(misses_capitalised=0.8, weight=2.5),
}


def read_source(name: str) -> list[Passage]:
    match name:
        case "gum-open":
            return [each for path in sorted(labelled_set(f"{name}/dep").iterdir()) for each in _parsed_sentences(path)]
        case "redocred":
            return [each for path in sorted(labelled_set(name).glob("*.json")) for each in _docred_sentences(path)]
        case "uner-ewt":
            return _tagged_sentences(labelled_set(name).glob("*.iob2"), word_column=1)
        case "wikigold" | "wnut17":
            return _tagged_sentences(path for path in labelled_set(name).iterdir() if path.name != "LICENSE")
    documents = map(json.loads, labelled_set(f"open/{name}.jsonl").read_bytes().splitlines())
    return [passage for document in documents for passage in _passages(document["text"], document["spans"])]


def _mark(text: str, start: int, end: int, label: str) -> Mark:
    kind = next((kind for kind, labels in _KINDS.items() if re.fullmatch(labels, label)), THING)
    if kind >= 0 and len(text[start:end].split()) > (_LONGEST_SKILL if label == "knowledge" else _LONGEST_NAME):
        kind = UNSURE
    if label == "location-GPE" and "," in text[start:end]:  # a town and its state, run together
        kind = UNSURE
    opening = (_ADDRESS if kind == PERSON else _ARTICLE).match(text[start:end])
    return Mark(start + (opening.end() if opening else 0), end, kind)


def _passages(text: str, spans: Iterable[tuple[int, int, str]]) -> Iterator[Passage]:
    marks = [_mark(text, *span) for span in spans]
    marks += [Mark(*placeholder.span(), UNSURE) for placeholder in re.finditer(r"<[A-Z]+>", text)]
    cuts = [0]
    for gap in re.finditer(r"\n|(?<=[a-z)][.?!]) (?=[A-Z])", text):
        is_due = gap[0] == "\n" or gap.start() - cuts[-1] > _LONGEST_PASSAGE
        if is_due and not any(mark.start <= gap.start() < mark.end for mark in marks):
            cuts.append(gap.end())
    for first, last in pairwise([*cuts, len(text)]):
        if text[first:last].strip():
            own = [Mark(start - first, end - first, kind) for start, end, kind in marks if first <= start < last]
            yield Passage(text[first:last], own)


def _joined(words: Sequence[str]) -> tuple[str, list[int]]:
    """Tokens as running text, and where each starts."""
    text, starts, is_quoting = "", [], False
    for word in words:
        closes = word in (*",.;:!?)]%-/", "'s", "n't", "'") or (word == '"' and is_quoting)
        follows_opening = not text or text[-1] in "([$-/" or (text[-1] == '"' and is_quoting)
        text += "" if closes or follows_opening else " "
        is_quoting ^= word == '"'
        starts.append(len(text))
        text += word
    return text, starts


def _from_tokens(words: Sequence[str], spans: Iterable[tuple[int, int, str]]) -> Passage:
    text, starts = _joined(words)
    return Passage(text, [_mark(text, starts[a], starts[b - 1] + len(words[b - 1]), label) for a, b, label in spans])


def _rows_of_sentences(path: Path) -> Iterator[list[list[str]]]:
    lines = [line for line in path.read_text("utf-8").split("\n") if not line.startswith(("# ", "-DOCSTART-"))]
    for is_sentence, rows in groupby(map(str.split, lines), bool):
        if is_sentence:
            yield list(rows)


def _tagged_sentences(paths: Iterable[Path], word_column: int = 0) -> list[Passage]:
    passages = []
    for rows in (rows for path in sorted(paths) for rows in _rows_of_sentences(path)):
        spans: list[tuple[int, int, str]] = []
        for at, tag in enumerate(row[word_column + 1] for row in rows):
            if tag[0] == "I" and spans and spans[-1][1:] == (at, tag[2:]):
                spans[-1] = spans[-1][0], at + 1, tag[2:]
            elif tag != "O":
                spans.append((at, at + 1, tag[2:]))
        passages.append(_from_tokens([row[word_column] for row in rows], spans))
    return passages


def _docred_sentences(path: Path) -> Iterator[Passage]:
    for document in json.loads(path.read_text("utf-8")):
        mentions = [mention for entity in document["vertexSet"] for mention in entity]
        for number, words in enumerate(document["sents"]):
            yield _from_tokens(words, sorted({(*m["pos"], m["type"]) for m in mentions if m["sent_id"] == number}))


def _parsed_sentences(path: Path) -> Iterator[Passage]:
    """Each noun with the words that modify it directly. A coin decides whether a modifier belongs to the term."""
    coin = random.Random(0)
    for rows in _rows_of_sentences(path):
        rows = [row for row in rows if row[0].isdigit()]
        words, tags, relations = ([row[column] for row in rows] for column in (1, 3, 7))
        heads = [int(row[6]) - 1 for row in rows]
        phrases, end = [], len(rows)
        while end:
            start = end - 1
            if tags[start] in ("NOUN", "PROPN"):
                while start and tags[start - 1] != "NUM":
                    is_modifier = start <= heads[start - 1] < end and (
                        (relations[start - 1] == "compound" and (tags[start] == "PROPN" or coin.random() < 0.8))
                        or words[start - 1] == "-"
                        or words[start] == "-"
                        or (relations[start - 1] == "amod" and (tags[start] == "PROPN" or coin.random() < 0.6))
                    )
                    if not is_modifier and not (relations[start] == "flat" and tags[start - 1] == "PROPN"):
                        break
                    start -= 1
                phrases.append((start, end, ""))
            end = start
        text, nouns, _ = _from_tokens(words, phrases)
        yield Passage(text, [], nouns)
