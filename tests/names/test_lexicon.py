"""The lexicon: its rows and counts, and that it depends on the text alone."""

import random
from collections import Counter

import numpy as np
import pytest

from harvester import Workspace
from harvester.index import Index
from harvester.index.lexicon import building
from harvester.index.lexicon.detecting import detect_lexicon
from harvester.index.lexicon.table import Lexicon
from harvester.index.lexicon.tallies import SAMPLE
from harvester.index.update import update_index
from harvester.index.writer import Writer
from harvester.text.tokens import name_keys

PEOPLE = ["Anna Lindqvist", "Tomas Quillon", "Ilse Brandvold", "Mr Tarrowby"]
PLACES = ["Oslo", "New Dunmarrow", "Lisbon", "the Bay of Velmora"]


def write_pages(folder, count=8):
    """With far more mentions of a name than its sample holds, and a copy of one page."""
    folder.mkdir()
    draw = random.Random(0)
    for number in range(count):
        lines = [f"{draw.choice(PEOPLE)} sold {draw.randint(2, 99)} boats in {draw.choice(PLACES)}." for _ in range(20)]
        (folder / f"{number}.txt").write_text("\n\n".join([*lines, f"It rained in Port Hallweg{'a' * number}."]))
    (folder / "copy.txt").write_text((folder / "0.txt").read_text())
    return sorted(folder.iterdir())


def contents(lexicon):
    """All that it holds, with positions as they are in any layout."""
    corpus, starts = lexicon.corpus, lexicon.mention_starts
    columns = ["keys", "lengths", "hits", "documents", "mass", "peak", "confidence", "kinds", "mention_offsets"]
    arrays = [getattr(lexicon, name) for name in [*columns, "mention_probabilities"]]
    arrays += corpus.stable_ids(starts), corpus.get("documents.name", corpus.document_at(starts))
    arrays += lexicon.contexts.indptr, lexicon.contexts.indices, lexicon.contexts.data
    return [array.tolist() for array in arrays], lexicon.spellings(np.arange(len(lexicon)))


def rows_of(workspace, *texts):
    workspace.index_texts(texts, language="en")
    return {row.name: row for row in workspace.names()}


def test_a_lexicon_is_the_same_when_it_is_built_in_passes_that_release_their_pages(tmp_path, monkeypatch):
    for file in write_pages(tmp_path / "pages", 3):
        update_index(tmp_path / "index", [file], [], segment_tokens=1)
    stored = contents(Index(tmp_path / "index").lexicon)
    for name in (
        "paging._LARGE",
        "columns._LEAST_MAPPED",
        "lexicon.building._BLOCK",
        "lexicon.building._BLOCKS_TO_A_PASS",
    ):
        monkeypatch.setattr(f"harvester.index.{name}", 2)
    corpus = Index(tmp_path / "index").main
    assert len(corpus.segments) > 2
    assert contents(Lexicon(corpus, building.build_lexicon(corpus))) == stored


def test_names_come_best_first(valley):
    rows = valley.names()
    assert [row.confidence for row in rows] == sorted((row.confidence for row in rows), reverse=True)
    assert 0 < rows[-1].confidence < 0.1 and 0.9 < rows[0].confidence <= 1
    assert "Greywether" in [row.name for row in rows[: len(rows) // 4]]
    assert valley.names(limit=3) == rows[:3]


def test_a_row_counts_every_spelling_and_document(workspace):
    rows = rows_of(workspace, "We flew to Oslo. Snow fell in Oslo.", "Trains leave OSLO daily.", "Nothing happened.")
    assert rows["Oslo"][1::2] == (3, "place", 2)
    assert rows["Oslo"].spellings == ("Oslo", "OSLO")


def test_distinct_names_have_rows_of_their_own(workspace):
    names = ["William", "Williams", "Pena", "Peña", "Acme 1.5", "Acme 15"]
    rows = rows_of(workspace, *(f"They spoke of {name} at length." for name in names))
    assert [rows[name].hits for name in names] == [1] * len(names)


def test_the_rest_of_the_corpus_settles_an_edge(tmp_path):
    doubtful = "Shares Of Rival Velmora fell."
    alone = rows_of(Workspace(tmp_path / "a"), doubtful)
    helped = rows_of(Workspace(tmp_path / "b"), doubtful, *(f"He joined Velmora in {1990 + n}." for n in range(9)))
    assert helped["Rival Velmora"].confidence < alone["Rival Velmora"].confidence
    assert helped["Velmora"].confidence > max(0.9, alone["Velmora"].confidence)


def test_counts_are_those_of_a_plain_search(valley):
    index = Index(valley.folder / "index")
    for corpus in index.documents, index.queries:
        lexicon, places = index.lexicon_of(corpus), []
        everywhere = np.arange(corpus.size("tokens"))
        passage_ends = corpus.bounds(corpus.passage_at(everywhere))[1]
        for length in range(1, lexicon.lengths.max() + 1):
            starts = everywhere[everywhere + length <= passage_ends]
            keys = name_keys(corpus.span_keys(starts, starts + length), corpus.traits(starts + length - 1))
            places += zip(keys.tolist(), corpus.document_at(starts).tolist(), strict=True)
        hits, documents = (Counter(key for key, _ in each) for each in (places, set(places)))
        assert len(lexicon) > 20
        assert lexicon.hits.tolist() == [hits[key] for key in lexicon.keys.tolist()]
        assert lexicon.documents.tolist() == [documents[key] for key in lexicon.keys.tolist()]


def test_names_in_like_contexts_have_like_rows(workspace):
    texts = ["We flew to Oslo in May.", "We flew to Lisbon in June.", "Yesterday Tarrowby resigned."]
    workspace.index_texts(texts, language="en")
    lexicon = Index(workspace.folder / "index").lexicon
    oslo, lisbon, person = map(lexicon.texts(np.arange(len(lexicon))).index, ["Oslo", "Lisbon", "Tarrowby"])
    shared = lexicon.contexts @ lexicon.contexts[[oslo]].toarray()[0]
    assert shared[[oslo, lisbon, person]].tolist() == [7, 4, 0]


@pytest.mark.parametrize("room", [1_000_000, 12])
def test_the_lexicon_is_the_same_however_it_grew(tmp_path, monkeypatch, room):
    monkeypatch.setattr(building, "_ROOM", room)
    pages = write_pages(tmp_path / "pages")
    update_index(tmp_path / "whole", pages, [], language="en")
    (others := tmp_path / "others").mkdir()
    (others / "gone.txt").write_text("Anna Lindqvist moved from Oslo to Zarnow.")
    for page in [*pages[:3:-1], others, *pages[:4]]:
        update_index(tmp_path / "index", [page], [], language="en", segment_tokens=400)

    (others / "gone.txt").unlink()
    update_index(tmp_path / "index", [others], [], segment_tokens=400)
    whole, grown = Index(tmp_path / "whole"), Index(tmp_path / "index")
    assert len(grown.main.segments) > 2
    assert np.diff(whole.lexicon.mention_offsets).max() == SAMPLE
    assert contents(grown.lexicon) == contents(whole.lexicon) == contents(detect_lexicon(grown.main))
    assert {"Oslo", "Port Hallwegaaa"} <= set(whole.lexicon.texts(np.arange(len(whole.lexicon))))


def test_an_interrupted_run_leaves_names_to_read_and_the_next_stores_them(tmp_path, monkeypatch):
    pages, folder, commit = write_pages(tmp_path / "pages", 2), tmp_path / "index", Writer.commit
    with monkeypatch.context() as patch:
        patch.setattr(Writer, "commit", lambda *given, **_: commit(*given, is_last=False))
        update_index(folder, pages, [], language="en")
    assert not list(folder.glob("lexicon-*"))
    gathered = contents(Index(folder).lexicon)
    update_index(folder, pages, [])
    assert len(list(folder.glob("lexicon-*"))) == 1
    assert contents(Index(folder).lexicon) == gathered


def test_a_damaged_lexicon_is_repaired(valley):
    before = valley.names()
    for path in (valley.folder / "index").glob("lexicon-*"):
        path.write_bytes(path.read_bytes()[:-99])
    assert [damage.repaired for damage in Workspace().check(repair=True)] == [True, True]
    assert Workspace().names() == before


def test_text_without_names_has_an_empty_lexicon(workspace):
    workspace.index_texts(["...", "!"], language="en")
    index = Index(workspace.folder / "index")
    assert workspace.names() == []
    assert index.lexicon.contexts.shape[0] == len(index.lexicon_of(index.queries)) == 0
