"""The harvests on which the sweep is trained: open and closed classes, in corpora of every size.

Size alone must not tell the two apart. So closed classes are also sought in small corpora, open ones in small samples
and planted in the large corpus, and some classes where they do not occur.
"""

from __future__ import annotations

import json
import random
import re
import tomllib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from msgspec.structs import replace

from bench.data import data_path, work_folder
from bench.names_train import FOLDS
from bench.sweep_manuals import MANUALS, listed_members, manual_pages
from bench.sweep_samples import Decline
from harvester.index import Index
from harvester.index.search import Matches
from harvester.index.update import update_index
from harvester.model.request import ClassSpec
from harvester.text.folding import fold_name
from harvester.text.tokens import to_phrase
from harvester.training.gold import GoldClass, read_records

CLASSES = Path(__file__).with_name("classes")
LABELS: dict[str, dict[str, list[str]]] = tomllib.loads((CLASSES / "open-labels.toml").read_text("utf-8"))
MODES = ("both", "seeds", "name")
PLANTED = "planted"  # the general corpus, with these among its pages:
_PLANTS = ("encyclopedia", "politics", "drug-abstracts")
# Classes of each of these sizes are sought there, so that not every open class of a large corpus seems to be huge.
_PLANTED_SIZES, _PLANTED_CLASSES = (range(700, 10**6), range(140, 700)), 9  # at most so many of each corpus and size
# Classes that are also sought in a large corpus of another origin. Only names that their own corpus holds are judged.
_ABROAD = {
    "news": {"encyclopedia": ("companies", "places", "politicians"), "encyclopedia-2": ("people",)},
    "medical": {
        "drug-abstracts": ("chemicals", "diseases"),
        "genes": ("genes",),
        "anatomy": ("anatomical structures",),
    },
    PLANTED: {
        "short-english": ("cities", "people", "athletes", "films", "bands", "sports clubs", "companies"),
        "music": ("bands", "musicians", "albums"),
    },
}
# Corpora that are also sampled, and the documents in each sample.
_SAMPLES = {
    "encyclopedia": (400, 3000),
    "drug-abstracts": (15, 150),
    "job-ads": (10,),
    "music": (150,),
    "politics": (150,),
    "forum": (200,),
    "german": (600,),
    "ingredient-lists": (100,),
}
_HOSTS = (
    "encyclopedia",
    "encyclopedia-2",
    "politics",
    "short-english",
    "science",
    "drug-abstracts",
)  # of closed classes
_OPEN_ENDED, _BOUNDED = "open-ended", "bounded"
_OPEN_GROUPS, _LARGEST_CLOSED = ("open", "other open", "samples", "abroad", PLANTED, _OPEN_ENDED), 1000
_FEWEST_MEMBERS, _HOSTED, _ABSENT = 10, 14, 3
RESPELLED, _FEW_NAMES, _WORD = "respelled", 10, re.compile(r"[^\W\d_]{3,}")
_CIPHER = str.maketrans("aeioubcdfghklmnprtvAEIOUBCDFGHKLMNPRTV", "ouaeidgtvkfpnrmblchOUAEIDGTVKFPNRMBLCH")
_SEEDS, _SEED_SETS, _COMMONEST = 3, 3, 25


class Case(NamedTuple):
    gold: GoldClass
    mode: str
    spec: ClassSpec
    fold: int
    group: str  # under which it is reported
    labelled_in: str = ""  # the corpus whose names alone can be judged, if it is not the whole
    decline: Decline | None = None  # stands in for gold

    @property
    def size(self) -> int:
        return self.decline.members if self.decline else len(self.gold.members)

    @property
    def origin(self) -> str:
        """The group, without what training adds after a comma."""
        return self.group.partition(",")[0]

    @property
    def has_gold(self) -> bool:
        return self.origin not in (_OPEN_ENDED, _BOUNDED)

    @property
    def is_open(self) -> bool:
        """Whether the class is of a kind that has no end, however few members this corpus holds."""
        return self.origin in _OPEN_GROUPS or len(self.gold.members) > _LARGEST_CLOSED


def corpus_fold(corpus: str) -> int | None:
    """That of the name detector which never saw it, if there is one. None where the classes choose the fold."""
    name = corpus.partition("@")[0]
    if name in MANUALS:
        return int(MANUALS[name]["fold"])
    return next((fold for fold, held_out in enumerate(FOLDS) if name in held_out), 0 if name in LABELS else None)


def closed_classes() -> list[GoldClass]:
    return [gold for name in ("training", "training-queries") for gold in read_records(CLASSES / f"{name}.jsonl")]


def family_folds(given: Mapping[str, Sequence[GoldClass]]) -> dict[str, int]:
    golds = [*(gold for each in given.values() for gold in each), *closed_classes()]
    families = dict.fromkeys(gold.family or gold.name for gold in golds)
    return {family: number % len(FOLDS) for number, family in enumerate(families)}


def training_cases(given: Mapping[str, Sequence[GoldClass]]) -> Iterator[Case]:
    """`given` are further classes, by the group under which they are reported. Each is sought in every mode."""
    closed, known, folds = closed_classes(), [gold for golds in given.values() for gold in golds], family_folds(given)
    draw = random.Random(0)

    def case(gold: GoldClass, mode: str, group: str, seeds: Sequence[str] = (), labelled_in: str = "") -> Case:
        fold = corpus_fold(labelled_in or gold.corpus)
        seeds = () if mode == "name" else seeds or gold.draw_seeds(draw)
        spec = ClassSpec(None if mode == "seeds" else gold.name, seeds=tuple(seeds))
        fold = folds[gold.family or gold.name] if fold is None else fold
        gold = replace(gold, corpus=PLANTED) if gold.corpus == "general" else gold
        return Case(gold, mode, spec, fold, group, labelled_in)

    for group, golds in given.items():
        for gold in golds:
            yield from (
                case(gold, mode, group, gold.seed_sets[n % len(gold.seed_sets)]) for n, mode in enumerate(MODES)
            )
    yield from (case(gold, MODES[number % 3], "other closed") for number, gold in enumerate(closed))
    for gold in read_records(CLASSES / "training-terms.jsonl"):
        yield from (case(gold, mode, "other term") for mode in MODES)
    for gold in (gold for manual in MANUALS for gold in manual_classes(manual)):
        yield from (case(gold, mode, "manuals", gold.seed_sets[number]) for number, mode in enumerate(MODES))
    for host, guests in _ABROAD.items():
        for corpus, names in guests.items():
            for gold in (_abroad(gold, host) for gold in labelled_classes(corpus) if gold.name in names):
                yield from (case(gold, mode, "abroad", labelled_in=corpus) for mode in MODES)
    taken = {(gold.corpus, gold.name) for gold in known}
    for corpus in LABELS:
        golds = labelled_classes(corpus)
        for number, gold in enumerate(gold for gold in golds if (corpus, gold.name) not in taken):
            yield from (case(gold, mode, "other open") for mode in ("both", MODES[1 + number % 2]))
        for sizes in _PLANTED_SIZES if corpus in _PLANTS else ():
            for number, gold in enumerate([gold for gold in golds if len(gold.members) in sizes][:_PLANTED_CLASSES]):
                for mode in ("both", MODES[1 + number % 2])[: 1 + (number % 3 < 2)]:
                    yield case(replace(gold, corpus=PLANTED), mode, PLANTED, labelled_in=corpus)
    for corpus, sizes in _SAMPLES.items():
        for size in sizes:
            for number, gold in enumerate(labelled_classes(f"{corpus}@{size}")[:12]):
                yield case(gold, MODES[number % 3], "samples")
    for corpus in (*_HOSTS, "music", "forum", "anatomy", "ingredient-lists", "job-ads", "drug-abstracts@150"):
        guests = [gold for gold in closed if folds[gold.family or gold.name] == corpus_fold(corpus)]
        held = [_held(gold, corpus) for gold in guests if gold.corpus != "queries"]
        hosted = [gold for gold in held if len(gold.members) >= _FEWEST_MEMBERS and corpus in _HOSTS]
        for number, gold in enumerate(draw.sample(hosted, min(len(hosted), _HOSTED))):
            yield case(gold, MODES[number % 2], "hosted")
        absent = [gold for gold in held if not gold.members]
        yield from (case(gold, "name", "absent") for gold in draw.sample(absent, min(len(absent), _ABSENT)))
    yield from goldless_cases(_OPEN_ENDED, known)
    yield from goldless_cases(_BOUNDED, known)


def goldless_cases(group: str, known: Sequence[GoldClass]) -> Iterator[Case]:
    """Classes of the large corpora. One shares its fold with a `known` class of the same name."""
    folds = {gold.name: fold for gold in known if (fold := corpus_fold(gold.corpus)) is not None}
    for corpus, classes in tomllib.loads((CLASSES / f"{group}.toml").read_text("utf-8")).items():
        for number, (name, given) in enumerate(classes.items()):
            seeds, fold = given["seeds"], folds.get(name, number % len(FOLDS))
            gold = GoldClass(name, PLANTED if corpus == "general" else corpus, [[seed] for seed in seeds], [], [])
            specs = {
                "both": ClassSpec(name, seeds=tuple(seeds[:_SEEDS])),
                "seeds": ClassSpec(seeds=tuple(seeds[-_SEEDS:])),
                "name": ClassSpec(name),
            }
            decline = Decline.fitted(given["right"]) if "right" in given else None
            for mode in ("both", MODES[1 + number % 2]):
                yield Case(gold, mode, specs[mode], fold, group, decline=decline)


def labelled_classes(corpus: str) -> list[GoldClass]:
    """A spelling is a member where most of its labels say so, and neutral where only some do."""
    labels, spelled = span_labels(corpus)
    golds = []
    for name, own in LABELS[corpus.partition("@")[0]].items():
        counts = {folded: count for folded, seen in labels.items() if (count := sum(seen[label] for label in own))}
        members = sorted((each for each in counts if 2 * counts[each] > labels[each].total()), key=lambda m: -counts[m])
        if len(members) >= _FEWEST_MEMBERS:
            neutral = [spelled[each] for each in sorted(counts.keys() - set(members))]
            golds.append(_gold(name, corpus, [[spelled[member]] for member in members], neutral))
    return golds


def manual_classes(manual: str) -> Iterator[GoldClass]:
    """Cut to the members that the indexed pages hold."""
    index = open_index(manual)
    for name, listing in MANUALS[manual]["classes"].items():
        members = listed_members(manual, name)
        hits = Matches(index.main, [to_phrase(member, index.language) for member in members]).counts.sum(axis=1)
        held = [[members[row]] for row in np.argsort(-hits, kind="stable") if hits[row]]
        near = [member for other in listing.get("near", ()) for member in listed_members(manual, other)]
        if len(held) >= _FEWEST_MEMBERS:
            yield _gold(name, manual, held, near)


def span_labels(corpus: str) -> tuple[dict[str, Counter[str]], dict[str, str]]:
    """The labels of each folded spelling, and how it was first written."""
    labels: dict[str, Counter[str]] = defaultdict(Counter)
    spelled: dict[str, str] = {}
    for document in _documents(corpus):
        for start, end, label in document["spans"]:
            labels[folded := fold_name(name := document["text"][start:end])][label] += 1
            spelled.setdefault(folded, name)
    return labels, spelled


def _gold(name: str, corpus: str, members: list[list[str]], neutral: list[str], family: str = "") -> GoldClass:
    """The commonest members come first, and the seeds are among them."""
    draw, common = random.Random(f"{corpus}/{name}"), members[: min(_COMMONEST, len(members) // 2)]
    seed_sets = [[member[0] for member in draw.sample(common, min(_SEEDS, len(common)))] for _ in range(_SEED_SETS)]
    return GoldClass(name, corpus, members, neutral, seed_sets, family)


def _held(gold: GoldClass, corpus: str) -> GoldClass:
    """A class on another corpus, cut to the members that it holds."""
    text = _text(corpus)
    counts = [
        text.count(f" {member[0] if corpus != 'short-english' else member[0].lower()} ") for member in gold.members
    ]
    ranked = sorted(zip(counts, gold.members, strict=True), key=lambda pair: -pair[0])
    neutral = [*gold.neutral, *(spelling for count, member in ranked if not count for spelling in member)]
    return _gold(gold.name, corpus, [member for count, member in ranked if count], neutral, gold.family or gold.name)


def _abroad(gold: GoldClass, host: str) -> GoldClass:
    """A class cut to the members that the lexicon of a large corpus holds too."""
    own, other = open_index(gold.corpus).lexicon, open_index(host).lexicon
    shared = set(map(fold_name, own.texts(np.flatnonzero(other.rows_of(own.keys) >= 0))))
    return _gold(gold.name, host, [member for member in gold.members if fold_name(member[0]) in shared], gold.neutral)


@cache
def _text(corpus: str) -> str:
    return " ".join(document["text"] for document in _documents(corpus)).translate(str.maketrans(",.;()", "     "))


def respelled(text: str, corpus: str) -> str:
    return _WORD.sub(
        lambda word: word[0].translate(_CIPHER) if word[0].lower() in _own_words(corpus) else word[0], text
    )


@cache
def _own_words(corpus: str) -> frozenset[str]:
    """Those that stand mostly in labelled names, and in few of them. "Park" and "syndrome" are not among them."""
    everywhere, inside, names = Counter[str](), Counter[str](), defaultdict(set)
    for document in _documents(corpus):
        everywhere.update(_WORD.findall(text := document["text"].lower()))
        for start, end, _ in document["spans"]:
            for word in _WORD.findall(text[start:end]):
                inside[word] += 1
                names[word].add(text[start:end])
    return frozenset(word for word in inside if 2 * inside[word] > everywhere[word] and len(names[word]) <= _FEW_NAMES)


def _documents(corpus: str) -> Iterable[dict[str, Any]]:
    """`NAME@COUNT` is a sample. `NAME@respelled` has new spellings of the same length for its rare names."""
    name, _, count = corpus.partition("@")
    if count == RESPELLED:
        return (document | {"text": respelled(document["text"], name)} for document in _documents(name))
    lines = data_path(f"labelled/open/{name}.jsonl").read_text("utf-8").split("\n")[:-1]
    return map(json.loads, random.Random(corpus).sample(lines, int(count)) if count else lines)


@cache
def open_index(corpus: str) -> Index:
    """Built on first use."""
    folder = work_folder() / f"sweep-{corpus}"
    if not (folder / "index" / "manifest.json").exists():
        if "@" in corpus:
            folder.mkdir(exist_ok=True)
            texts = "".join(json.dumps({"text": document["text"]}) + "\n" for document in _documents(corpus))
            (folder / "sample.jsonl").write_text(texts, "utf-8")
            sources = [folder / "sample.jsonl"]
        elif corpus in MANUALS:
            sources = manual_pages(corpus)
        else:
            sources = [data_path(name) for name in (("general", *_PLANTS) if corpus == PLANTED else (corpus,))]
        documents, logs = ([], sources) if corpus.endswith("queries") else (sources, [])
        update_index(folder / "index", documents, logs)
    return Index(folder / "index")
