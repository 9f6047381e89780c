"""Training, tagging, scoring and model files."""

import json
import random
from dataclasses import replace

import numpy as np
import pytest

from harvester.index import Index
from harvester.index.update import add_documents
from harvester.model.document import Document, Passage
from harvester.model.errors import SourceError, WorkspaceError
from harvester.sequence.states import UNKNOWN, Span
from harvester.taggers.choices import Kind, Task
from harvester.taggers.clusters import learn_clusters
from harvester.taggers.features import Features
from harvester.taggers.lexicons import Lexicon
from harvester.taggers.scoring import Counts, score_spans
from harvester.taggers.tagger import Tagger
from harvester.taggers.text import Block, join_blocks
from harvester.taggers.training import train_tagger
from harvester.text.language import load_language

NAMES = Features(Task.NAMES, load_language("en"))


def f1(tagger, blocks):
    return score_spans(blocks, tagger.label(blocks)).overall.f1


@pytest.fixture(scope="module")
def tagger(sentences):
    return train_tagger(sentences(60), NAMES)


def test_a_crf_finds_names_that_it_never_saw(tagger, sentences):
    assert f1(tagger, sentences(30, seed=1)) == 1


def test_an_hmm_backs_off_to_the_shape_of_a_new_word(sentences):
    blocks = [replace(block, spans=[s._replace(label="NAME") for s in block.spans]) for block in sentences(90)]
    assert f1(train_tagger(blocks[:60], NAMES, Kind.HMM), blocks[60:]) == 1


def test_mentions_point_into_the_raw_text(tagger):
    texts = [
        "",
        "İ 𝒳\x00\u00a0 so.\n\nYesterday  doctor Åsa\nØrn flew to\tMalmö.",
        " \n",
        "Yesterday doctor Bo flew to Ur.",
    ]
    found = list(tagger.tag(texts))
    assert [[(m.text, m.label) for m in each[-2:]] for each in found] == [
        [],
        [("Åsa\nØrn", "PER"), ("Malmö", "LOC")],
        [],
        [("Bo", "PER"), ("Ur", "LOC")],
    ]
    for text, mentions in zip(texts, found, strict=True):
        assert all(text[m.start : m.end] == m.text and 0 < m.confidence <= 1 for m in mentions)
    assert list(tagger.tag("")) == [[]]


def test_a_very_long_line_is_tagged_throughout(tagger):
    text = "Yesterday doctor Bo flew to Ur. " * 12_000
    [mentions] = tagger.tag(text)
    assert [text[m.start : m.end] for m in mentions] == ["Bo", "Ur"] * 12_000


def test_one_word_names_leave_longer_ones_possible(sentences, log_likelihood):
    tagger = train_tagger([block for block in sentences(60) if len(block.tokens) == 7], NAMES)
    text, spans = join_blocks([block for block in sentences(10, seed=1) if len(block.tokens) == 8][:1])
    assert -30 < log_likelihood(tagger.chain, NAMES.observe(text), tagger.chain.states.allowed(spans, 8)) < 0


@pytest.mark.parametrize("kind", Kind)
def test_data_without_mentions_is_refused(kind):
    with pytest.raises(SourceError, match="labels nothing"):
        train_tagger([Block(["nothing", "here"], [Span(0, 1, UNKNOWN)])], NAMES, kind)


def test_another_mention_in_the_document_decides_a_bare_one(sentences):
    def documents(seed):
        for number, block in enumerate(sentences(80, seed)):
            span = block.spans[number % 2]
            yield block
            yield Block(["We", "like", block.tokens[span.end - 1]], [Span(2, 3, span.label)], document=number)

    tagger, test = train_tagger(list(documents(0)), NAMES), list(documents(1))
    assert f1(tagger, test) > 0.97
    assert f1(tagger, test[1::2]) < 0.75


def test_lexicons_and_clusters_carry_over_to_new_words_and_survive_saving(tmp_path):
    draw = random.Random(0)
    words = list(dict.fromkeys("".join(draw.choices("bcdfgaeiou", k=7)).title() for _ in range(300)))
    blocks = [Block(["See", w], [Span(1, 2, "FISH" if at % 2 else "TREE")], document=at) for at, w in enumerate(words)]
    texts = [f"We {'caught' if at % 2 else 'felled'} {word} today." for at, word in enumerate(words)] * 4
    add_documents(tmp_path / "index", "notes", [Document("notes", [Passage(text) for text in texts])])
    listed = replace(NAMES, lexicons={"fish": Lexicon.of(words[1::2], NAMES.language)})
    clustered = replace(NAMES, clusters=learn_clusters([Index(tmp_path / "index")]))
    assert f1(train_tagger(blocks[:200], NAMES), blocks[200:]) < 0.7
    for features in listed, clustered:
        train_tagger(blocks[:200], features).save(tmp_path / "model")
        assert f1(Tagger.load(tmp_path / "model"), blocks[200:]) > 0.9
    with pytest.raises(WorkspaceError, match="too little text"):
        learn_clusters([Index(tmp_path / "absent")])


def test_a_bad_model_file_is_named_and_nothing_in_it_runs(tagger, tmp_path):
    path = tmp_path / "model.npz"
    tagger.save(path)
    good, arrays = path.read_bytes(), dict(np.load(path))
    for body in b"", b"text", good[: len(good) // 2]:
        path.write_bytes(body)
        with pytest.raises(SourceError, match="not a tagger model"):
            Tagger.load(path)
    np.savez(path, **arrays | {"weights": np.array([print], object)})
    with pytest.raises(SourceError, match="not a tagger model"):
        Tagger.load(path)
    np.savez(path, **{name: array for name, array in arrays.items() if name != "values"})
    with pytest.raises(SourceError, match="is damaged"):
        Tagger.load(path)
    header = json.loads(arrays["header"].tobytes()) | {"version": 99}
    np.savez(path, **arrays | {"header": np.frombuffer(json.dumps(header).encode(), np.uint8)})
    with pytest.raises(SourceError, match="format 99, from a newer harvester"):
        Tagger.load(path)
    with pytest.raises(SourceError, match="shipped model: entities"):
        Tagger.load("entitys")


def test_scores_count_segments_and_tokens():
    block = Block(list("abcdefg"), [Span(0, 2, "A"), Span(3, 4, "B"), Span(6, 7, UNKNOWN)])
    scores = score_spans([block], [[Span(0, 1, "A"), Span(3, 4, "B"), Span(4, 5, "C"), Span(6, 7, "A")]])
    assert scores.by_label == {"A": Counts(0, 1, 1), "B": Counts(1, 1, 1), "C": Counts(0, 1, 0)}
    assert (scores.overall.f1, scores.token_accuracy, scores.by_label["C"].recall) == (0.4, 4 / 6, None)


def test_the_shipped_model_finds_people_places_and_organisations():
    tagger = Tagger.load("entities")
    [mentions] = tagger.tag("Last spring, Marta Velling left the University of Oslo and moved to Lisbon.")
    assert [(m.text, m.label) for m in mentions] == [
        ("Marta Velling", "PER"),
        ("University of Oslo", "ORG"),
        ("Lisbon", "LOC"),
    ]
    composed, decomposed = tagger.tag(["We moved to Z\u00fcrich.", "We moved to Zu\u0308rich."])
    assert decomposed[0].confidence == pytest.approx(composed[0].confidence)
    assert "WikiGold" in tagger.credit
