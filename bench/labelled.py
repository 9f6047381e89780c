"""The public labelled sets, as blocks. Only those marked open may train a shipped model."""

from __future__ import annotations

import json
import random
import re
import textwrap
import tomllib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from xml.etree import ElementTree
from xml.sax.saxutils import escape

import numpy as np

from bench.data import corpus_index, labelled_set, work_folder
from harvester.sequence.states import UNKNOWN, Span
from harvester.taggers.choices import Format
from harvester.taggers.clusters import Clusters, learn_clusters
from harvester.taggers.formats import read_labelled, read_text, spans_of_labels
from harvester.taggers.lexicons import Lexicon
from harvester.taggers.text import Block
from harvester.text.language import load_language

ENGLISH = load_language("en")
_OPEN_SPELLINGS = 60_000  # that the shipped model has clusters for
LABELS = Path(__file__).with_name("labels")


@cache
def conll(split: str) -> list[Block]:
    return read_labelled(labelled_set("conll2003") / f"eng.{split}", ENGLISH, encoding="utf-8")


def cora(kind: str) -> list[Block]:
    """In a fixed random order. The marks for the end of a header are no fields, and go."""
    text = read_text(labelled_set("cora-fields") / f"tagged_{kind}.txt", "utf-8").replace("<</sep>,>", ",")
    records = re.sub(r"<(intro|page)>.*", "", text).splitlines()
    random.Random(0).shuffle(records)
    return _inline(records)


def field_lexicons() -> dict[str, Lexicon]:
    lists = tomllib.loads((LABELS / "field-words.toml").read_text("utf-8"))
    return {name: Lexicon.of(words.split(", "), ENGLISH) for name, words in lists.items()}


def addresses(split: str) -> list[Block]:
    """Without the us50 files, which count a street's type and direction as part of its name, unlike the rest."""
    records = [
        " ".join(f"<{part.tag}>{escape(part.text or '')}</{part.tag}>" for part in address)
        for address in ElementTree.parse(labelled_set("usaddress") / split / "labeled.xml").getroot()
    ]
    return _inline([re.sub(r"</(\w+)> <\1>", " ", record) for record in records])


def _inline(records: list[str]) -> list[Block]:
    with TemporaryDirectory() as scratch:
        path = Path(scratch) / "records.txt"
        path.write_text("\n".join(records), "utf-8")
        return read_labelled(path, ENGLISH, Format.INLINE, "utf-8")


def reports() -> dict[str, Block]:
    """Open. The labels are model-labelled: see labels/README.md."""
    blocks = {}
    for path in sorted(LABELS.glob("*.tsv")):
        runs = [line.split("\t") for line in path.read_text("utf-8").splitlines()]
        lines = read_text(labelled_set("usda-reports") / f"{path.stem}.txt", "cp437").removesuffix("\n").split("\n")
        blocks[path.stem] = Block(lines, [Span(int(first) - 1, int(last), label) for first, last, label in runs])
    return blocks


@dataclass(frozen=True)
class _Style:
    bar: str = ":"
    has_leaders: bool = True
    width: int = 200
    dropped: frozenset[str] = frozenset()  # kinds of line
    has_frame: bool = True  # rules other than the one under the header
    has_words: bool = False  # in place of figures

    @classmethod
    def drawn(cls, draw: random.Random) -> _Style:
        dropped = frozenset(part for part in ("title", "footnote", "subheader", "section") if draw.random() < 0.5)
        bar, width = draw.choice("  |"), draw.choice([45, 60, 200, 200])
        return cls(bar, draw.random() < 0.3, width, dropped, draw.random() < 0.5, draw.random() < 0.4)


def restyled(report: Block, seed: int) -> Block:
    """The report as other programs might draw it: these few all hold figures, and part their columns with colons."""
    draw, style = random.Random(seed), _Style()
    words = [word for line in report.tokens for word in line.split() if word.isalpha() and len(word) > 2]

    def reworded(figure: re.Match[str]) -> str:
        room = len(figure[0]) - 2
        return f"  {draw.choice(words)[:room]:{room}}"

    lines, labels = [], [""]
    for start, end, label, _ in report.spans:
        style = _Style.drawn(draw) if label == "title" else style
        if label in style.dropped or (label == "rule" and not style.has_frame and labels[-1] != "header"):
            continue
        is_in_grid = label not in ("title", "footnote", "other")
        kept = 1 if label == "header" and style.has_words else draw.randint(2, 12)
        run = report.tokens[start:end]
        if label in ("footnote", "other") and len(run) > 2:
            run = textwrap.wrap(" ".join(" ".join(run).split()), draw.randint(55, 120))
        for line in run[-kept:] if is_in_grid else run[:kept]:
            if is_in_grid:
                line = line[: style.width].replace(":", style.bar)
                line = line if style.has_leaders else re.sub(r"\.{2,}", lambda dots: " " * len(dots[0]), line)
            if style.has_words and label in ("data", "header"):
                line = re.sub(r" {2,}[-\d(][\w.,)/-]*", reworded, line)
            if line.strip() or label in ("blank", "other"):
                lines.append(line)
                labels.append(label)
    return Block(lines, spans_of_labels(labels[1:]))


def open_entities() -> dict[str, list[Block]]:
    """Open. People, organisations, places and other names, as CoNLL-2003 has them."""
    web = [block for path in sorted(labelled_set("uner-ewt").glob("*.iob2")) for block in read_labelled(path, ENGLISH)]
    return {
        "wikigold": read_labelled(labelled_set("wikigold") / "wikigold.conll.txt", ENGLISH),
        "redocred": list(_redocred()),
        "uner-ewt": [_without_other_names(block) for block in web],
    }


def _without_other_names(block: Block) -> Block:
    """This set does not mark other names, so its unmarked capitals in mid-sentence are unknown."""
    marked = {at for span in block.spans for at in range(span.start, span.end)}
    unsure = [
        at for at, token in enumerate(block.tokens) if at and at not in marked and token.istitle() and token != "I"
    ]
    return replace(block, spans=[*block.spans, *(Span(at, at + 1, UNKNOWN) for at in unsure)])


def _redocred() -> Iterator[Block]:
    pages = [page for path in sorted(labelled_set("redocred").glob("*.json")) for page in json.loads(path.read_bytes())]
    for number, page in enumerate(pages):
        mentions = sorted({(m["sent_id"], *m["pos"], m["type"]) for entity in page["vertexSet"] for m in entity})
        for at, tokens in enumerate(page["sents"]):
            spans: list[Span] = []
            for sentence, start, end, label in mentions:
                if sentence == at and label not in ("TIME", "NUM") and (not spans or start >= spans[-1].end):
                    spans.append(Span(start + (tokens[start] == "the" and end - start > 1), end, label))
            yield _rejoin_hyphens(Block(tokens, spans, document=number))


def _rejoin_hyphens(block: Block) -> Block:
    """The set splits words at hyphens, which our tokeniser does not, unless a name begins or ends there."""
    edges = {edge for span in block.spans for edge in span[:2]}
    tokens: list[str] = []
    places = []
    for at, token in enumerate(block.tokens):
        hyphen = at if token == "-" else at - 1 if at and block.tokens[at - 1] == "-" else 0
        is_joined = 0 < hyphen < len(block.tokens) - 1 and not edges & {hyphen, hyphen + 1}
        places.append(len(tokens))
        tokens.append(tokens.pop() + token if is_joined else token)
    places.append(len(tokens))
    return replace(block, tokens=tokens, spans=[Span(places[s.start], places[s.end], s.label) for s in block.spans])


def corpus_clusters() -> Clusters:
    """From the general and news corpora. The news is of 1987, nine years before that of CoNLL-2003."""
    return _cached("clusters", lambda: learn_clusters([corpus_index("general"), corpus_index("news")]))


def open_clusters() -> Clusters:
    """Open: from the Wikipedia pages under CC BY-SA alone."""
    return _cached("open-clusters", lambda: learn_clusters([corpus_index("general/wikipedia")], _OPEN_SPELLINGS))


def _cached(name: str, learn: Callable[[], Clusters]) -> Clusters:
    path = work_folder() / f"{name}.npz"
    if not path.exists():
        clusters = learn()
        np.savez(path, spellings=clusters.spellings, numbers=clusters.numbers)
    return Clusters(**np.load(path))
