"""What `tag` prints. Workers write the lines, so that one process need not write them for all."""

from __future__ import annotations

import json
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from itertools import chain, islice
from pathlib import Path

from harvester.cli.output import piped, print_table, say
from harvester.model.document import Skipped
from harvester.readers import ReadOptions
from harvester.taggers.batch import Batch
from harvester.taggers.chunks import Conll
from harvester.taggers.corpus import Job
from harvester.taggers.inputs import STANDARD_INPUT, read_inputs
from harvester.taggers.tagger import Tagger
from harvester.workers import Workers

_SKIPS_NAMED = 100
_COLUMNS = ["source", "block", "start", "end", "label", "confidence", "text"]
_to_json = json.JSONEncoder(ensure_ascii=False).encode


def print_tagged(
    tagger: Tagger,
    paths: Sequence[Path],
    layout: Callable[[Batch], str] | None,
    options: ReadOptions,
    min_confidence: float,
    workers: Workers,
) -> None:
    """Without a layout, a CoNLL file given alone gains a column, and anything else becomes a table."""
    chunks = read_inputs(paths, tagger.features.task, options)
    first = list(islice(chunks, 1))
    names = ["stdin" if path == STANDARD_INPUT else str(path) for path in paths]
    if layout is None:
        layout = Batch.conll if [each.source for each in first if isinstance(each, Conll)] == names else _rows
    skips = 0

    def on_skip(skipped: Skipped) -> None:
        nonlocal skips
        if (skips := skips + 1) <= _SKIPS_NAMED:
            say(f"Skipped {skipped.source}: {skipped.reason}", "yellow")

    texts = Job(layout, options, min_confidence).run(tagger, chain(first, chunks), workers, on_skip)
    with closing(texts):
        if layout is _rows:
            _print_rows(texts)
        else:
            sys.stdout.writelines(texts)
    if skips > _SKIPS_NAMED:
        say(f"Skipped {skips - _SKIPS_NAMED:,} more.", "yellow")


def span_lines(batch: Batch) -> str:
    spans = (
        {"source": source, "block": number, **mention._asdict(), "confidence": round(mention.confidence, 3)}
        for source, number, _, mentions in batch.blocks()
        for mention in mentions
    )
    return "".join(f"{_to_json(span)}\n" for span in spans)


def record_lines(batch: Batch) -> str:
    lines = []
    for source, number, text, mentions in batch.blocks():
        fields = defaultdict(list)
        for mention in mentions:
            fields[mention.label].append(mention.text)
        lines.append(_to_json({"source": source, "block": number, "text": text, "fields": fields}) + "\n")
    return "".join(lines)


def _rows(batch: Batch) -> str:
    return "".join(
        f"{piped(source)}\t{number}\t{start}\t{end}\t{piped(label)}\t{round(confidence, 3)}\t{piped(text)}\n"
        for source, number, _, mentions in batch.blocks()
        for start, end, text, label, confidence in mentions
    )


def _print_rows(texts: Iterator[str]) -> None:
    """Columns can be aligned only within a batch, so a terminal gets a table for each."""
    for number, text in enumerate(texts):
        if sys.stdout.isatty():
            print_table(_COLUMNS, (row.split("\t") for row in text.splitlines()))
        else:
            sys.stdout.write(text if number else "\t".join(_COLUMNS) + "\n" + text)
