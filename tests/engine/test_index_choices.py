"""What the index remembers: choices made for a folder, each document's fields, and the run that brought it."""

import json
import os
import shutil

import numpy as np
import pytest

from harvester import Workspace
from harvester.index import Index
from harvester.index.update import update_index
from harvester.readers import ReadOptions


@pytest.fixture
def pages(tmp_path):
    (tmp_path / "pages" / "drafts").mkdir(parents=True)
    (tmp_path / "pages" / "heron.txt").write_text("The heron waits.")
    (tmp_path / "pages" / "drafts" / "egret.txt").write_text("The egret waits.")
    return tmp_path / "pages"


@pytest.fixture
def work(tmp_path):
    return Workspace(tmp_path / "work")


def opened(work):
    return Index(work.folder / "index")


def records(path, *rows):
    path.write_text("".join(f"{json.dumps(row)}\n" for row in rows))


def by_source(work, read):
    corpus = opened(work).documents
    return {corpus.source(row).rpartition("/")[2]: read(corpus, row) for row in range(corpus.size("documents"))}


@pytest.mark.parametrize("unwanted", ["drafts", "drafts/egret.txt"])
def test_what_was_forgotten_stays_out_until_it_is_named(work, pages, unwanted):
    work.index(pages)
    work.forget(pages / unwanted)
    assert [skipped.source for skipped in work.index(pages).skipped] == [str(pages / unwanted)]
    assert opened(work).hits("egret") == 0
    assert not any(b"egret" in path.read_bytes() for path in (work.folder / "index").iterdir())
    work.index(pages / unwanted)
    assert (work.index(pages).skipped, opened(work).hits("egret")) == ([], 1)


def test_choices_move_with_the_workspace(work, pages, tmp_path):
    records(pages / "a.jsonl", {"who": "Ann", "says": "A bittern booms."})
    work.index(pages, options=ReadOptions(text_field="says"))
    work.forget(pages / "drafts")
    (tmp_path / "new").mkdir()
    moved = Workspace(shutil.move(work.folder, tmp_path / "new"))
    moved.index(shutil.move(pages, tmp_path / "new"))
    assert [opened(moved).hits(bird) for bird in ("heron", "bittern", "egret")] == [1, 1, 0]


def test_a_folders_options_hold_for_its_old_and_new_files_until_they_are_taken_back(work, pages):
    records(pages / "drafts" / "a.jsonl", {"text": "A coot.", "says": "A bittern booms."})
    work.index(pages / "drafts", options=ReadOptions(text_field="says"))
    records(pages / "drafts" / "b.jsonl", {"text": "A coot.", "says": "A bittern hides."})
    records(pages / "c.jsonl", {"text": "A coot.", "says": "A bittern flies."})
    assert work.index(pages).files_unchanged == 2
    assert [opened(work).hits(bird) for bird in ("bittern", "coot")] == [2, 1]
    work.index(pages, options=ReadOptions(text_field=""))
    assert [opened(work).hits(bird) for bird in ("bittern", "coot")] == [0, 3]


def test_logs_stay_logs_and_are_read_again_with_the_folder_around_them(work, pages):
    (logs := pages / "logs").mkdir()
    (logs / "may.csv").write_text("phrase,n,zip\nheron call,3,90210\n")
    work.index(pages, queries=logs, options=ReadOptions(count_column="n"))
    (logs / "may.csv").write_text("phrase,n,zip\nheron call,3,90210\nrail call,4,10001\n")
    (logs / "june.csv").write_text("phrase,n,zip\ncoot call,5,90210\n")
    report = work.index(pages)
    assert (report.queries, report.documents, len(report.notes)) == (3, 0, 2)
    assert sorted(opened(work).queries.segments[0]["passages.weight"]) == [3, 4, 5]


def test_a_copied_and_deleted_source_counts_once(work, pages, tmp_path):
    (pages / "rail.txt").write_text("A rail.")
    (pages / "coot.txt").write_text("A coot swims.")
    for path in pages.rglob("*.txt"):
        os.utime(path, (0, 0))
    work.index(pages)
    shutil.copytree(pages, tmp_path / "copy", copy_function=shutil.copyfile)
    shutil.rmtree(pages)
    work.index(tmp_path / "copy")
    assert opened(work).hits("heron") == 1


def test_a_dependency_that_was_read_once_is_dropped(work, pages):
    work.index(pages)
    (pages / "drafts" / "pyvenv.cfg").touch()
    assert (work.index(pages).files_forgotten, opened(work).hits("egret")) == (1, 0)


def test_short_fields_are_stored(work, pages):
    prose = "The heron stood in the shallow water all morning and caught nothing at all."
    record = {
        "text": prose,
        "user": {"town": "Ely"},
        "tags": ["a", "b"],
        "stars": 4.0,
        "age": float("nan"),
        "created_at": "2021-03-04",
    }
    records(pages / "a.jsonl", record | {"url": "https://www.birds.test/1", "long": "x" * 500})
    (pages / "b.csv").write_text(f"Site,Date,Note\nEly,4 May 2020,{prose}\nDiss,5 May 2020,{prose}\n")
    (pages / "c.eml").write_text(
        f"From: ann@birds.test\nSubject: Herons\nDate: Mon, 1 Mar 2021 10:00:00 +0000\n\n{prose}"
    )
    (pages / "d.html").write_text(
        f'<head><meta property="article:published_time" content="2019-01-02"></head><p>{prose}'
    )
    work.index(pages)
    fields = by_source(work, lambda corpus, row: corpus.fields(row))
    assert fields["egret.txt"] == {"folder": "pages/drafts"}
    assert fields["a.jsonl#1"] == {
        **{"user.town": "Ely", "tags": "a; b", "stars": "4", "created_at": "2021-03-04", "date": "2021-03-04"},
        **{"url": "https://www.birds.test/1", "host": "birds.test", "folder": "pages"},
    }
    assert fields["b.csv#3"] == {"Site": "Diss", "Date": "5 May 2020", "date": "5 May 2020", "folder": "pages"}
    assert (fields["c.eml"]["from"], fields["c.eml"]["date"][:15]) == ("ann@birds.test", "Mon, 1 Mar 2021")
    assert fields["d.html"]["date"] == "2019-01-02"


def test_a_document_keeps_the_run_that_first_brought_it(work, pages):
    records(pages / "a.jsonl", {"text": "One rail."})
    work.index(pages)
    work.index(pages)
    records(pages / "a.jsonl", {"text": "One rail."}, {"text": "Two coots."})
    work.index(pages)
    runs = by_source(work, lambda corpus, row: int(corpus.get("documents.run", np.array([row]))[0]))
    assert runs == {"heron.txt": 1, "egret.txt": 1, "a.jsonl#1": 1, "a.jsonl#2": 2}
    assert len(opened(work).runs()) == 2


def test_an_empty_window_is_read_from_several_segments(pages, tmp_path):
    update_index(tmp_path / "index", [pages / "heron.txt"], [], segment_tokens=6)
    update_index(tmp_path / "index", [pages / "drafts"], [], segment_tokens=6)
    corpus = Index(tmp_path / "index").documents
    assert (len(corpus.segments), corpus.tokens(np.empty((3, 0), int))[0].shape) == (2, (3, 0))
