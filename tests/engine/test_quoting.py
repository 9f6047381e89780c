"""Text comes back from the index as it was written, however many spans are read at once."""

import random

import numpy as np
import pytest

from harvester import Workspace
from harvester.index import Index
from harvester.index.quoting import quote_spans
from harvester.index.search import Matches
from harvester.text.tokens import to_phrase

SENTENCES = [
    "Ørnvik (the port) ships kelp, salt and “rope”.",
    "Nobody in Tessaly's mills buys kelp.",
    "Kelp is 海藻 to some.",
    "Dried (kelp) keeps.",
]


@pytest.fixture(scope="module")
def pages():
    draw = random.Random(0)
    return [" ".join(draw.sample(SENTENCES, 3)) for _ in range(12)]


@pytest.fixture(scope="module")
def index(tmp_path_factory, pages):
    workspace = Workspace(tmp_path_factory.mktemp("quoting"))
    workspace.index_texts(pages)
    return Index(workspace.folder / "index")


def test_very_many_spans_are_read_whole_and_empty_ones_keep_their_places(index, pages):
    corpus = index.documents
    starts, ends = corpus.bounds(np.arange(corpus.size("passages")))
    written = corpus.texts(starts, ends)
    assert set(written) == set(pages)
    chosen = np.random.default_rng(0).integers(0, len(starts), 8_000)
    is_empty = np.arange(len(chosen)) % 5 == 0
    texts = corpus.texts(starts[chosen], np.where(is_empty, starts[chosen], ends[chosen]))
    assert texts == ["" if empty else written[row] for row, empty in zip(chosen, is_empty, strict=True)]


def test_a_quotation_is_its_sentence_and_marks_the_name(index):
    starts = Matches(index.documents, [to_phrase("kelp", index.language)]).every().rows
    quotes = quote_spans(index.documents, starts, starts + 1, "mention", [""] * len(starts))
    assert {quote.text for quote in quotes} == set(SENTENCES)
    assert {quote.text[quote.start : quote.end] for quote in quotes} == {"kelp", "Kelp"}
    assert [quote.source for quote in quotes] == list(map(index.documents.source, index.documents.document_at(starts)))


def test_many_phrases_are_counted_at_once_in_any_case_and_with_any_accents(index, pages):
    text = " ".join(pages)
    phrases = ["KELP", "", "ornvik", "mills buys kelp", "mill buys kelp", "the port", "no such words"]
    expected = [36, 0, text.count("Ørnvik"), text.count("mills"), 0, text.count("the port"), 0]
    assert index.hits_of(phrases) == expected
    assert index.hits_of([]) == []
