"""How many cells of a table of facts are right, and how many are filled: python -m bench.facts_cells

bench/facts-data/README.md says how the labels were made. Values with no verdict count as wrong, and go to stderr.
"""

from __future__ import annotations

import random
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from selectolax.lexbor import LexborHTMLParser

from bench.cases import Gold, open_index, score, unpack, yardstick
from bench.facts_pairs import DATA
from bench.figures import at_least, note
from bench.tables import print_table
from harvester.facts.providers import RULE
from harvester.facts.related import find_relations
from harvester.facts.results import FactTable, Value
from harvester.facts.table import find_facts

_RIGHT, _FILLED = 0.9, 0.8  # the targets
_RELATED = {"country-capital": ("countries", "capital-cities"), "state-capital": ("us-states", "us-state-capitals")}
_PAGES, _LABELS = 25, 8  # of each class of HTML pages


@dataclass
class Tally:
    filled: int = 0
    right: int = 0
    stated: int = 0
    found: int = 0  # of the stated cells, those that are filled and right

    def add(self, *, is_filled: bool, is_right: bool, is_stated: bool) -> None:
        self.filled += is_filled
        self.right += is_filled and is_right
        self.stated += is_stated
        self.found += is_stated and is_filled and is_right

    def row(self, name: str, least_filled: float | None = _FILLED) -> tuple[object, ...]:
        right = at_least(self.right / self.filled, _RIGHT, ".2f") if self.filled else "no data"
        found = at_least(self.found / self.stated, least_filled, ".2f") if self.stated else "no data"
        return name, self.filled, right, self.stated, found


def members_of(class_id: str) -> list[list[str]]:
    """The yardstick's list, so that a change to harvesting changes nothing here."""
    return next(gold["members"] for gold in yardstick() if gold["id"] == class_id)


def best(table: FactTable, member: str, attribute: str) -> Value | None:
    return next(iter(table[member, attribute]), None)


def has_verdict_right(gold: Gold, cell: list[str], value: Value) -> bool:
    if cell not in gold["right"] and cell not in gold["wrong"]:
        note("no verdict", gold["id"], *cell, value.evidence[0].text[:300])
    return cell in gold["right"]


def measure_sample(gold: Gold, tally: Tally) -> None:
    """The labelled attributes and the ten that are discovered, for the sampled members."""
    index, members = open_index("general"), gold.get("members") or members_of(gold["id"])
    asked, discovered = find_facts(index, members, gold["attributes"]), find_facts(index, members)
    labelled = {name.lower() for name in gold["attributes"]}
    columns = [(asked, name) for name in gold["attributes"]]
    columns += [(discovered, each.name) for each in discovered.attributes if each.name.lower() not in labelled]
    for member, stated in gold["stated"].items():
        for table, name in columns:
            value, is_right = best(table, member, name), False
            if value:
                is_right = value.text == stated.get(name) or has_verdict_right(gold, [member, name, value.text], value)
            elif name in stated:
                note("blank", gold["id"], member, name)
            tally.add(is_filled=bool(value), is_right=is_right, is_stated=name in stated)


def html_infoboxes() -> Iterator[dict[str, dict[str, str]]]:
    """Classes of pages whose infoboxes open with the same two labels. Their rows are read from the markup."""
    classes: dict[tuple[str, ...], dict[str, dict[str, str]]] = defaultdict(dict)
    for path in sorted((unpack() / "general" / "wikipedia").iterdir()):
        tree = LexborHTMLParser(path.read_text("utf-8", "replace")[:40_000])
        tree.strip_tags(["sup", "style"])
        rows = ([*row.iter()] for row in tree.css("table.infobox tr"))
        pairs = [
            [" ".join(cell.text(separator=" ").split()) for cell in row]
            for row in rows
            if [cell.tag for cell in row] == ["th", "td"]
        ]
        fields = dict(reversed([(label, text) for label, text in pairs if re.fullmatch("[A-Za-z ]+", label) and text]))
        if title := tree.css_first("title"):
            classes[tuple(reversed(fields))[:2]][re.sub(r" \(.*\)$", "", title.text())] = fields
    for labels, pages in sorted(classes.items()):
        if len(labels) == 2 and len(pages) >= 10:
            yield dict(random.Random(0).sample(sorted(pages.items()), min(_PAGES, len(pages))))


def measure_html(pages: dict[str, dict[str, str]], tally: Tally) -> None:
    """A value is right if the row has its words in that order. Cells without a row are not judged."""
    labels = sorted({label for fields in pages.values() for label in fields})
    labels = sorted(labels, key=lambda label: -sum(label in fields for fields in pages.values()))[:_LABELS]
    table = find_facts(open_index("general"), [[title] for title in pages], labels)
    for title, fields in pages.items():
        for label in filter(fields.__contains__, labels):
            value, words = best(table, title, label), iter(_words(fields[label]))
            is_right = bool(value and all(word in words for word in _words(value.text)))
            if not is_right:
                note("html", title, label, value and value.text, fields[label][:80])
            tally.add(is_filled=bool(value), is_right=is_right, is_stated=True)


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W\d]+|\d+", text.lower())


def measure_prose(gold: Gold, tally: Tally) -> None:
    """Only the cells that sentences fill. `stated` are those that a sample of sentences gives."""
    members = gold.get("members") or members_of(gold["id"])
    table = find_facts(open_index(gold.get("corpus", "news")), members, gold["attributes"])
    for member in table.members:
        for name in gold["attributes"]:
            value, stated = best(table, member, name), gold["stated"].get(member, {}).get(name)
            if value and value.evidence[0].extractor != RULE:
                continue
            is_right = bool(
                value and (value.text == stated or has_verdict_right(gold, [member, name, value.text], value))
            )
            if stated and not value:
                note("blank", gold["id"], member, name)
            tally.add(is_filled=bool(value), is_right=is_right, is_stated=bool(stated))


def measure_relation(gold: Gold, classes: tuple[str, str], tally: Tally) -> None:
    """The column "capital" between two classes. `stated` are the known pairs of which both sides are members."""
    members, others = map(members_of, classes)
    table = find_relations(open_index("general"), members, others, ["capital"])
    values = {score.fold(name) for spellings in others for name in spellings[:1]}
    known = {score.fold(name): set(map(score.fold, right)) for names, right in gold["pairs"] for name in names}
    for member in table.members:
        if right := known.get(score.fold(member)):
            value = best(table, member, "capital")
            is_right = bool(value and score.fold(value.text) in right)
            tally.add(is_filled=bool(value), is_right=is_right, is_stated=bool(right & values))


def main() -> None:
    tallies: dict[str, Tally] = defaultdict(Tally)
    for gold in score.read_jsonl(DATA / "cells.jsonl"):
        measure_sample(gold, tallies[f"sampled members, {gold['split']}"])
    for pages in html_infoboxes():
        measure_html(pages, tallies["HTML infoboxes, development"])
    for gold in score.read_jsonl(DATA / "pairs.jsonl"):
        if classes := _RELATED.get(gold["id"]):
            measure_relation(gold, classes, tallies[f"{classes[0]} `--to` {classes[1]}"])
    rows = [tally.row(name) for name, tally in tallies.items()]
    tallies.clear()
    for gold in score.read_jsonl(DATA / "prose.jsonl"):
        measure_prose(gold, tallies[f"prose, {gold['split']}"])
    rows += [tally.row(name, None) for name, tally in tallies.items()]
    print_table(("cells", "filled", f"right (target {_RIGHT})", "stated", f"filled and right (target {_FILLED})"), rows)


if __name__ == "__main__":
    main()
