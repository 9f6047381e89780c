"""The labelled coreference sets, and their splits."""

from __future__ import annotations

import argparse
import csv
import json
import re
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from bench.data import labelled_set, parse_with_data
from harvester.coref.conll import ConllDocument, Span, read_conll
from harvester.coref.discourse import split_text
from harvester.coref.syntax import Kind, Role, Tag
from harvester.text.language import load_language

_TAGS = {
    "NN": "NOUN", "NNS": "NOUNS", "NNP": "NAME", "NNPS": "NAMES", "PRP": "PRONOUN", "PRP$": "POSSESSOR",
    "DT PDT": "DETERMINER", "JJ JJR JJS": "ADJECTIVE", "CD": "NUMBER", "IN": "PREPOSITION", "TO": "TO",
    "CC": "CONJUNCTION", "POS": "POSSESSIVE", "VB": "INFINITIVE", "VBD VBZ VBP MD": "FINITE", "VBG": "GERUND",
    "VBN": "PARTICIPLE", "RB RBR RBS RP": "ADVERB", "WDT WP WP$ WRB": "RELATIVE", ",": "COMMA", ".": "STOP",
    "-LRB-": "OPENING", "-RRB-": "CLOSING", "`` ''": "QUOTE", ": HYPH": "DASH",
}  # fmt: skip
_KINDS = {
    "person PER": "PERSON", "place LOC GPE FAC": "PLACE", "organization ORG": "ORGANISATION", "time TIME": "TIME",
    "object substance plant animal VEH": "OBJECT", "event": "EVENT", "abstract MISC NUM": "ABSTRACT",
}  # fmt: skip
_ROLES = {
    "nsubj": "SUBJECT", "obj iobj": "OBJECT", "obl": "OBLIQUE", "nmod": "MODIFIER", "nmod:poss": "POSSESSOR",
    "compound amod": "COMPOUND", "appos": "APPOSITION", "root xcomp ccomp": "PREDICATE", "conj": "CONJUNCT",
}  # fmt: skip
TAGS, KINDS, ROLES = (
    {label: enum[name] for labels, name in table.items() for label in labels.split()}
    for table, enum in ((_TAGS, Tag), (_KINDS, Kind), (_ROLES, Role))
)


@dataclass
class Labelled:
    sentences: list[list[str]]
    clusters: dict[Span, int] = field(default_factory=dict)
    kinds: dict[Span, int] = field(default_factory=dict)  # of every mention, in a cluster or not
    entities: dict[Span, int] = field(default_factory=dict)  # GUM's own chains, which link generic mentions too
    names: set[Span] = field(default_factory=set)
    tags: list[int] = field(default_factory=list)
    roles: dict[Span, int] = field(default_factory=dict)


@dataclass
class Snippet:
    """A pronoun, and two names that it may stand for."""

    sentences: list[list[str]]
    pronoun: int
    names: list[tuple[Span, bool]]


def chosen_split(description: str | None) -> str:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--dev", action="store_true", help="score the development split: tune with this")
    return "dev" if parse_with_data(parser).dev else "test"


def conll(path: Path) -> list[ConllDocument]:
    return list(read_conll(path.read_text("utf-8").split("\n")))


def litbank(split: str) -> list[Labelled]:
    """Development is that of the first published fold. Test is that fold's and the sixth's, and training the rest."""
    root = labelled_set("litbank")

    def listed(fold: int, part: str) -> set[str]:
        return {Path(line).stem for line in (root / f"splits/{fold}/{part}.ids").read_text().split()}

    test = listed(0, "test") | listed(5, "test")
    documents = []
    for name in sorted({"dev": listed(0, "dev") - test, "test": test, "train": listed(0, "train") - test}[split]):
        [read] = conll(root / f"conll/{name}.conll")
        document, firsts = Labelled(read.sentences, read.clusters), _firsts(read.sentences)
        for line in (root / f"tsv/{name}.ann").read_text("utf-8").splitlines():
            if (row := line.split("\t"))[0] == "MENTION":
                span = firsts[int(row[2])] + int(row[3]), firsts[int(row[4])] + int(row[5]) + 1
                document.kinds[span] = KINDS[row[7]]
                document.names |= {span} if row[8] == "PROP" else set()
        documents.append(document)
    return documents


def _firsts(sentences: list[list[str]]) -> list[int]:
    firsts = [0]
    for sentence in sentences:
        firsts.append(firsts[-1] + len(sentence))
    return firsts


def gum(split: str) -> list[Labelled]:
    """No figure is reported on GUM, so its test documents are trained on."""
    root = labelled_set("gum-open")
    development = (root / "splits.md").read_text("utf-8").split("## dev")[1].split("##")[0].split()
    paths = [path for path in sorted(root.glob("dep/*.conllu")) if (path.stem in development) == (split == "dev")]
    return [_gum_document(path, conll(root / f"ontogum/{path.stem}.conll")[0]) for path in paths]


def _gum_document(path: Path, chains: ConllDocument) -> Labelled:
    """Hyphenated words are joined, as the tokeniser leaves them."""
    document, places, opened = Labelled([]), [], defaultdict(list)

    for block in path.read_text("utf-8").strip().split("\n\n"):
        rows = [row for line in block.splitlines() if (row := line.split("\t"))[0].isdecimal()]
        glued = ["SpaceAfter=No" in row[9] for row in rows]
        joins = [0 < n < len(rows) - 1 and row[1] == "-" and glued[n - 1] and glued[n] for n, row in enumerate(rows)]
        sentence: list[str] = []
        for n, (_, word, _, universal, tag, *_, notes) in enumerate(rows):
            tag = Tag.OF if word == "of" else Tag.SUBORDINATOR if universal == "SCONJ" else TAGS.get(tag, Tag.OTHER)
            if joins[n] or (n and joins[n - 1]):
                sentence[-1] += word
                document.tags[-1] = Tag.ADJECTIVE if tag in (Tag.PARTICIPLE, Tag.GERUND) else tag
            else:
                sentence.append(word)
                document.tags.append(tag)
            places.append(len(document.tags) - 1)
            marks = entity[1] if (entity := re.search(r"Entity=([^|]*)", notes)) else ""
            for number, kind, closes, closed in re.findall(r"\((\d+)-(\w+)[^()]*(\))?|(\d+)\)", marks):
                if number:
                    opened[number].append((n, KINDS[kind]))
                if closes or closed:
                    first, kind = opened[number or closed].pop()
                    span = places[first - n - 1], places[-1] + 1
                    relation = next(
                        (r[7] for r in rows[first : n + 1] if not first < int(r[6]) <= n + 1 and r[7] != "punct"), ""
                    )
                    role = ROLES.get(relation, ROLES.get(relation.split(":")[0], Role.OTHER))
                    document.kinds.setdefault(span, kind)
                    if document.roles.setdefault(span, role) not in (Role.APPOSITION, Role.PREDICATE):
                        document.entities[span] = int(number or closed)

        document.sentences.append(sentence)
    document.clusters = {(places[a], places[b - 1] + 1): cluster for (a, b), cluster in chains.clusters.items()}
    return document


def redocred() -> list[Labelled]:
    documents = []
    for path in sorted(labelled_set("redocred").glob("*.json")):
        for read in json.loads(path.read_text("utf-8")):
            document, firsts = Labelled(read["sents"]), _firsts(read["sents"])
            for cluster, entity in enumerate(read["vertexSet"]):
                for mention in entity:
                    start, end = (firsts[mention["sent_id"]] + place for place in mention["pos"])
                    document.kinds[start, end] = KINDS[mention["type"]]
                    if mention["type"] not in ("TIME", "NUM"):
                        document.clusters[start, end] = cluster
            documents.append(document)
    return documents


def gap(split: str) -> list[Snippet]:
    with (labelled_set("gap") / f"gap-{split}.tsv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    snippets = []
    for row, (sentences, offsets) in zip(rows, split_text([row["Text"] for row in rows], load_language()), strict=True):
        spans = []
        for column in ("Pronoun", "A", "B"):
            start = int(row[f"{column}-offset"])
            covered = [n for n, (a, b) in enumerate(offsets) if a < start + len(row[column]) and b > start]
            spans.append((covered[0], covered[-1] + 1))
        truths = [row[f"{column}-coref"] == "TRUE" for column in "AB"]
        snippets.append(Snippet(sentences, spans[0][0], list(zip(spans[1:], truths, strict=True))))
    return snippets


def wikicoref(split: str, system: str = "key") -> list[ConllDocument]:
    """The set has no split of its own. Every fifth article is for development; none is trained on."""
    documents = sorted(
        conll(labelled_set("wikicoref") / f"{system}-OntoNotesScheme"), key=lambda document: document.name
    )
    return [document for n, document in enumerate(documents) if split == "all" or (n % 5 == 0) == (split == "dev")]
