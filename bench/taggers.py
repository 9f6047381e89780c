"""Measures the taggers, or retrains the shipped ones: python -m bench.taggers PART... [--dev]

The parts are names, induction, fields, lines, speed and ship. With --dev no test split is read: tune with that.
"""

from __future__ import annotations

import argparse
import time
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from bench import labelled
from bench.cases import unpack
from bench.labelled import ENGLISH, conll, corpus_clusters
from bench.tagger_baselines import Classifiers, StringFeatures, look_up
from harvester.sequence.observations import Observations, around
from harvester.sequence.states import Span
from harvester.taggers.choices import Kind, Task
from harvester.taggers.features import Features
from harvester.taggers.scoring import count_by_label, score_spans, token_labels
from harvester.taggers.tagger import SHIPPED, Tagger
from harvester.taggers.text import Block, Gap, cut_words, join_blocks
from harvester.taggers.training import train_tagger

_LINES = Features(Task.LINES, ENGLISH)
_ENTITY_CREDIT = (
    "CC BY-SA 4.0. Trained on WikiGold (Balasuriya, Ringland, Nothman, Murphy and Curran 2009), Re-DocRED (Tan, Xu, "
    "Bing, Ng and Aljunied 2022, revising Yao et al. 2019) and Universal NER English-EWT (Mayhew et al. 2024). Word "
    "clusters from pages by Wikipedia contributors, collected by Pasupat and Liang (2015)."
)
_REPORT_CREDIT = (
    "Trained on three public-domain reports of the USDA (National Agricultural Statistics Service, and World "
    "Agricultural Outlook Board). Their lines are model-labelled."
)


def _f1(blocks: Sequence[Block], found: Iterable[Sequence[Span]]) -> str:
    return f"{score_spans(blocks, found).overall.f1 or 0:.2%}"


def _on_conll(name: str, tagger: Tagger, dev: bool) -> None:
    splits = ["testa"] if dev else ["testa", "testb"]
    print(name, *(f"{split} F1 {_f1(conll(split), tagger.label(conll(split)))}" for split in splits), sep="\t")


def names(dev: bool) -> None:
    train, test = conll("train"), conll("testa" if dev else "testb")
    plain = Features(Task.NAMES, ENGLISH)
    print("look-up", _f1(test, look_up(train, test)), sep="\t")
    classifiers = Classifiers(train, test, plain)
    print("sliding window", _f1(test, classifiers.sliding_window()), sep="\t")
    print("boundary classifier", _f1(test, classifiers.boundary()), sep="\t")
    for kind in Kind:
        _on_conll(kind, train_tagger(train, plain, kind), dev)
        _on_conll(f"{kind}, clusters", train_tagger(train, replace(plain, clusters=corpus_clusters()), kind), dev)
    _on_conll("shipped model, from open data", Tagger.load("entities"), dev)


class _Atoms(Features):
    """Induction's usual starting point: nearby words and shapes, with no conjunction or other mention built in."""

    def templates(self, seen: Observations) -> list[str]:
        return [*around("word shape", -2, -1, 0, 1, 2), "suffix3"]

    atoms = templates


def induction(dev: bool) -> None:
    for name, features in (
        ("crf, words and shapes only", _Atoms(Task.NAMES, ENGLISH)),
        ("crf", Features(Task.NAMES, ENGLISH)),
        ("crf, clusters", Features(Task.NAMES, ENGLISH, corpus_clusters())),
    ):
        for induce in False, True:
            tagger = train_tagger(conll("train"), features, induce=induce)
            _on_conll(name + ", induced" * induce, tagger, dev)


def mean_field_f1(blocks: Sequence[Block], found: Iterable[Sequence[Span]]) -> float:
    """The measure of the published figures: each field's F1 over space-separated words, averaged over fields."""
    wanted, given = (
        {
            (label, (number, at))
            for number, (block, spans) in enumerate(zip(blocks, each, strict=True))
            for at, label in enumerate(token_labels(spans, len(block.tokens)))
            if label and block.gaps[at] != Gap.NONE
        }
        for each in ([block.spans for block in blocks], found)
    )
    return float(np.mean([counts.f1 for counts in count_by_label(wanted, given).values() if counts.wanted]))


def fields(dev: bool) -> None:
    """Development figures are cross-validated on the training records."""
    sets = {"addresses": (labelled.addresses("training"), [] if dev else labelled.addresses("test"))}
    for name, size in ("references", 350), ("headers", 500):
        sets[name] = labelled.cora(name)[:size], labelled.cora(name)[size:]
    features = Features(Task.FIELDS, ENGLISH, corpus_clusters(), labelled.field_lexicons())
    for name, (train, test) in sets.items():
        folds = (
            [([b for at, b in enumerate(train) if at % 3 != k], train[k::3]) for k in range(3)]
            if dev
            else [(train, test)]
        )
        for kind in Kind:
            judged = [block for _, held in folds for block in held]
            found = [spans for own, held in folds for spans in train_tagger(own, features, kind).label(held)]
            figures = f"mean field F1 {mean_field_f1(judged, found):.2%}", f"exact segments F1 {_f1(judged, found)}"
            print(name, kind, *figures, f"tokens {score_spans(judged, found).token_accuracy:.2%}", sep="\t")


def _train_lines(reports: Iterable[Block], kind: Kind = Kind.CRF) -> Tagger:
    blocks = [
        block for report in reports for block in (report, *(labelled.restyled(report, seed) for seed in range(4)))
    ]
    return train_tagger(blocks, _LINES, kind)


def lines(dev: bool) -> None:
    reports = labelled.reports()
    for kind in Kind:
        for name, report in reports.items():
            tagger = _train_lines((other for other in reports.values() if other is not report), kind)
            [found] = tagger.label([report])
            truth, guesses = (np.array(token_labels(spans, len(report.tokens))) for spans in (report.spans, found))
            right, written = truth == guesses, ~np.isin(truth, ["blank", "rule"])
            print(
                name,
                kind,
                f"lines {right.mean():.2%}",
                f"without blanks and rules {right[written].mean():.2%}",
                sep="\t",
            )


def speed(dev: bool) -> None:
    """Raw articles to labels. Ours also gives confidences and offsets."""
    import pycrfsuite

    tagger, articles, tokens = Tagger.load("entities"), [], 0
    for path in sorted((Path(unpack()) / "general" / "articles").iterdir()):
        articles.append(path.read_text("utf-8"))
        if (tokens := tokens + len(articles[-1].split())) > (1_000_000 if dev else 4_400_000):
            break
    began = time.process_time()
    mentions = sum(map(len, tagger.tag(articles)))
    ours = time.process_time() - began

    with TemporaryDirectory() as scratch:
        write, states = StringFeatures(tagger.features), tagger.chain.states
        text, spans = join_blocks(labelled.open_entities()["wikigold"])
        tags = np.array(states.names)[states.allowed(spans, len(text.forms)).argmax(axis=1)]
        trainer, theirs = (
            pycrfsuite.Trainer("l2sgd", {"max_iterations": 2, "calibration.samples": 100}, False),
            pycrfsuite.Tagger(),
        )
        for items, own in zip(write(text), np.split(tags, text.starts[1:-1]), strict=True):
            trainer.append(items, own.tolist())
        trainer.train(f"{scratch}/model")
        theirs.open(f"{scratch}/model")
        began, tokens = time.process_time(), 0
        for at in range(0, len(articles), 10):
            text = cut_words(articles[at : at + 10], ENGLISH, sentences=True).text
            tokens += sum(len(theirs.tag(items)) for items in write(text))
        other = time.process_time() - began
    print(
        f"{tokens:,} tokens, {mentions:,} names",
        f"ours {tokens / ours:,.0f}/s",
        f"python-crfsuite {tokens / other:,.0f}/s",
        f"{other / ours:.1f} times",
        sep="\t",
    )


def ship(dev: bool) -> None:
    tagger = _train_lines(labelled.reports().values())
    replace(tagger, credit=_REPORT_CREDIT).save(SHIPPED["report-lines"])
    blocks = [
        replace(block, document=block.document + 100_000 * number)
        for number, own in enumerate(labelled.open_entities().values())
        for block in own
    ]
    tagger = train_tagger(blocks, Features(Task.NAMES, ENGLISH, labelled.open_clusters()), least_weight=0.42)
    replace(tagger, credit=_ENTITY_CREDIT).save(SHIPPED["entities"])
    for name, path in SHIPPED.items():
        print(name, f"{path.stat().st_size:,} bytes", sep="\t")


def main() -> None:
    parts = {part.__name__: part for part in (names, induction, fields, lines, speed, ship)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="+", choices=parts)
    parser.add_argument("--dev", action="store_true")
    arguments = parser.parse_args()
    for name in arguments.parts:
        parts[name](arguments.dev)


if __name__ == "__main__":
    main()
