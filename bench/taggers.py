"""Measures the taggers, or retrains the shipped ones: python -m bench.taggers PART... [--dev] [--data FOLDER]

The parts are names, induction, fields, lines, speed and ship. With --dev no test split is read: tune with that.
"""

from __future__ import annotations

import argparse
import time
from collections.abc import Iterable, Sequence
from dataclasses import replace
from tempfile import TemporaryDirectory

import numpy as np

from bench import labelled
from bench.data import data_path, parse_with_data
from bench.figures import at_least, extent, marked, note
from bench.labelled import ENGLISH, conll, corpus_clusters
from bench.tables import print_table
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
_NAME_TARGETS = {Kind.CRF: {"testa": 91, "testb": 87}, Kind.HMM: {"testb": 75}}
_ENTITY_CREDIT = (
    "CC BY-SA 4.0. Trained on WikiGold (Balasuriya, Ringland, Nothman, Murphy and Curran 2009), Re-DocRED (Tan, Xu, "
    "Bing, Ng and Aljunied 2022, revising Yao et al. 2019) and Universal NER English-EWT (Mayhew et al. 2024). Word "
    "clusters from pages by Wikipedia contributors, collected by Pasupat and Liang (2015)."
)
_REPORT_CREDIT = (
    "Trained on three public-domain reports of the USDA (National Agricultural Statistics Service, and World "
    "Agricultural Outlook Board). Their lines are model-labelled."
)


def _splits(dev: bool) -> list[str]:
    return ["testa"] if dev else ["testa", "testb"]


def _f1(split: str, found: Iterable[Sequence[Span]]) -> float:
    return 100 * (score_spans(conll(split), found).overall.f1 or 0)


def _on_conll(tagger: Tagger, dev: bool) -> dict[str, float]:
    return {split: _f1(split, tagger.label(conll(split))) for split in _splits(dev)}


def names(dev: bool) -> None:
    *others, last = _splits(dev)
    train, plain = conll("train"), Features(Task.NAMES, ENGLISH)
    classifiers = Classifiers(train, conll(last), plain)
    baselines = {
        "look-up": look_up(train, conll(last)),
        "sliding window": classifiers.sliding_window(),
        "boundary classifier": classifiers.boundary(),
    }
    rows = [(name, *[""] * len(others), f"{_f1(last, found):.1f}", "") for name, found in baselines.items()]

    def add(name: str, tagger: Tagger, targets: dict[str, int]) -> None:
        cells = [at_least(f1, targets.get(split), ".1f") for split, f1 in _on_conll(tagger, dev).items()]
        rows.append((name, *cells, " and ".join(map(str, targets.values()))))
        note(*rows[-1])

    for kind in Kind.HMM, Kind.CRF:
        for suffix, features in ("", plain), (" with clusters", replace(plain, clusters=corpus_clusters())):
            add(kind.name + suffix, train_tagger(train, features, kind), _NAME_TARGETS[kind])
    add("the shipped `entities` model, trained on open data", Tagger.load("entities"), {})
    print_table(("CoNLL-2003 entity F1", *_splits(dev), "target"), rows)


class _Atoms(Features):
    """Induction's usual starting point: nearby words and shapes, with no conjunction or other mention built in."""

    def templates(self, seen: Observations) -> list[str]:
        return [*around("word shape", -2, -1, 0, 1, 2), "suffix3"]

    atoms = templates


def induction(dev: bool) -> None:
    def gains(features: Features) -> list[float]:
        before, after = (_on_conll(train_tagger(conll("train"), features, induce=on), dev) for on in (False, True))
        note("without induction", before, "with it", after)
        return [after[split] - before[split] for split in before]

    full, rows = Features(Task.NAMES, ENGLISH), []
    for name, variants in (
        ("words and shapes alone", [_Atoms(Task.NAMES, ENGLISH)]),
        ("the full features, with and without clusters", [full, replace(full, clusters=corpus_clusters())]),
    ):
        by_split = zip(*map(gains, variants), strict=True)
        rows.append((name, *(marked(extent(each, "+.1f"), met=min(each) > 0) for each in by_split), "a gain"))
    print_table(("F1 gained by feature induction over", *_splits(dev), "target"), rows)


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
    headers, references = labelled.cora("headers"), labelled.cora("references")
    features, rows = Features(Task.FIELDS, ENGLISH, corpus_clusters(), labelled.field_lexicons()), []
    for name, train, test, target in (
        ("Cora headers", headers[:500], headers[500:], 93.9),
        ("Cora references", references[:350], references[350:], 91),
        ("US addresses", labelled.addresses("training"), [] if dev else labelled.addresses("test"), None),
    ):
        folds = (
            [([b for at, b in enumerate(train) if at % 3 != k], train[k::3]) for k in range(3)]
            if dev
            else [(train, test)]
        )
        judged, f1 = [block for _, held in folds for block in held], {}
        for kind in Kind:
            found = [spans for own, held in folds for spans in train_tagger(own, features, kind).label(held)]
            f1[kind] = 100 * mean_field_f1(judged, found)
        cells = at_least(f1[Kind.CRF], target, ".1f"), str(target or ""), f"{f1[Kind.HMM]:.1f}"
        rows.append((name, len(train), len(judged), *cells))
    print_table(("mean field F1", "records for training", "for testing", "CRF", "target", "HMM"), rows)


def _train_lines(reports: Iterable[Block], kind: Kind = Kind.CRF) -> Tagger:
    blocks = [
        block for report in reports for block in (report, *(labelled.restyled(report, seed) for seed in range(4)))
    ]
    return train_tagger(blocks, _LINES, kind)


def lines(dev: bool) -> None:
    reports, rows = labelled.reports().values(), []
    for kind, target in (Kind.CRF, 95), (Kind.HMM, None):
        right = []
        for report in reports:
            [found] = _train_lines((other for other in reports if other is not report), kind).label([report])
            truth, guesses = (np.array(token_labels(spans, len(report.tokens))) for spans in (report.spans, found))
            right.append(100 * (truth == guesses))
        each = ", ".join(f"{own.mean():.1f}" for own in right)
        rows.append((kind.name, each, at_least(np.concatenate(right).mean(), target, ".1f"), target or ""))
    print_table(("report lines labelled rightly, %", "each report, left out in turn", "all lines", "target"), rows)


def speed(dev: bool) -> None:
    """Raw articles to labels. Ours also gives confidences and offsets."""
    import pycrfsuite

    tagger, articles, tokens = Tagger.load("entities"), [], 0
    for path in sorted(data_path("general/articles").iterdir()):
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
    note(f"{mentions:,} names", f"python-crfsuite: {tokens / other:,.0f} tokens a second")
    print(
        f"On {tokens / 1e6:.1f} million tokens of raw text the CRF tags {round(tokens / ours, -3):,.0f} tokens a second"
    )
    print(f"on one core, {at_least(other / ours, 10, '.1f')} times as many as python-crfsuite (target 10).")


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
    arguments = parse_with_data(parser)
    for name in arguments.parts:
        parts[name](arguments.dev)


if __name__ == "__main__":
    main()
