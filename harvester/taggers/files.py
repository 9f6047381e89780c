"""Trains and scores taggers on files of labelled text."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from harvester.model.errors import UsageError
from harvester.sequence.states import UNKNOWN, Span
from harvester.taggers.choices import Format, Kind, Task
from harvester.taggers.clusters import Clusters
from harvester.taggers.features import Features
from harvester.taggers.formats import read_labelled, read_text
from harvester.taggers.lexicons import Lexicon
from harvester.taggers.scoring import Scores, score_spans
from harvester.taggers.tagger import ChainTagger, Tagger
from harvester.taggers.text import Block, cut_words, has_paragraphs, split_blocks, split_records
from harvester.text.language import Language, language_codes, load_language


def train_on_files(
    paths: Sequence[str | Path],
    kind: Kind = Kind.CRF,
    *,
    task: Task | None = None,
    format: Format | None = None,
    lexicons: Mapping[str, Iterable[str]] | None = None,
    clusters: Clusters | None = None,
    induce: bool = False,
    unlabelled: Sequence[str | Path] = (),
    language: str = "en",
    encoding: str | None = None,
) -> ChainTagger:
    from harvester.taggers.training import guess_task, train_tagger

    if language not in language_codes():
        raise UsageError(
            f"There are no rules for the language {language!r}. Choose from: {', '.join(language_codes())}."
        )
    if unlabelled and kind != Kind.HMM:
        raise UsageError("Only an HMM learns from unlabelled text. For a CRF, index that text and add --clusters.")
    if lexicons and kind == Kind.HMM:
        raise UsageError("Only a CRF can use lexicons. Choose --kind crf, or leave out --lexicon and --class.")
    rules = load_language(language)
    blocks = _read_all(paths, rules, Format.LINES if task == Task.LINES else format, encoding)
    task = task or (Task.LINES if format == Format.LINES else guess_task(blocks))
    for path in unlabelled:
        text = read_text(Path(path), encoding)
        if task == Task.LINES:
            more = [Block(text.split("\n"))]
        else:
            strings = [text] if task == Task.NAMES else split_records(text, has_paragraphs(text))
            more = split_blocks(cut_words(strings, rules, sentences=task == Task.NAMES).text)
        blocks += [replace(block, spans=[Span(0, len(block.tokens), UNKNOWN)]) for block in more]
    lists = {name: Lexicon.of(names, rules) for name, names in (lexicons or {}).items()}
    return train_tagger(blocks, Features(task, rules, clusters, lists), kind, induce=induce)


def score_on_files(
    tagger: Tagger, paths: Sequence[str | Path], *, format: Format | None = None, encoding: str | None = None
) -> Scores:
    features = tagger.features
    blocks = _read_all(paths, features.language, Format.LINES if features.task == Task.LINES else format, encoding)
    return score_spans(blocks, tagger.label(blocks))


def _read_all(
    paths: Sequence[str | Path], language: Language, format: Format | None, encoding: str | None
) -> list[Block]:
    blocks: list[Block] = []
    for path in map(Path, paths):
        first = blocks[-1].document + 1 if blocks else 0
        blocks += [replace(b, document=first + b.document) for b in read_labelled(path, language, format, encoding)]
    return blocks
