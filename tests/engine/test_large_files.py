"""Workers share one large file or log, and a stopped run goes on inside it."""

import json
import os
import tarfile

import pytest

from harvester.index import Index, reading
from harvester.index.update import forget_sources, update_index
from harvester.workers import Pool, Workers

LINES = [f"The heron number{number}x stands here." for number in range(60)]


@pytest.fixture(autouse=True)
def small_sizes(monkeypatch):
    sizes = {"ingest._SHARE_BYTES": 100, "reading.BATCH_CHARACTERS": 400, "reading._QUERIES_AT_ONCE": 5}
    for name, size in sizes.items():
        monkeypatch.setattr(f"harvester.index.{name}", size)


@pytest.fixture
def analysed(monkeypatch):
    """The passages that each batch was built from. With a `limit` of batches, the next one is interrupted."""

    class Batches(list):
        limit = None

    seen, build = Batches(), reading.build_tables

    def counting(documents, *rest):
        if len(seen) == seen.limit:
            seen.limit = None
            raise KeyboardInterrupt
        seen.append(sum(len(document.passages) for document in documents))
        return build(documents, *rest)

    monkeypatch.setattr(reading, "build_tables", counting)
    return seen


def write(folder, kind):
    """Returns the sources and the logs. Each has some records that are skipped."""
    if kind == "log":
        rows = [f"{line}\t{number + 1}\n" + "bad row\tmany\n" * (number % 9 == 8) for number, line in enumerate(LINES)]
        (path := folder / "log.tsv").write_text("query\tcount\n" + "".join(rows))
        return [], [path]
    records = [json.dumps({"text": line}) + "\n" + "{broken\n" * (number % 9 == 8) for number, line in enumerate(LINES)]
    (path := folder / "posts.jsonl").write_text("".join(records))
    if kind == "archive":
        with tarfile.open(folder / "posts.tar", "w") as archive:
            for first in (0, 20, 40):
                path.write_text("".join(records[first : first + 20]))
                archive.add(path, f"{first}.jsonl")
        path = folder / "posts.tar"
    return [path], []


def outcome(folder, report):
    index = Index(folder)
    hits = [index.hits(f"number{number}x") for number in range(len(LINES))]
    return hits, index.sources(), len(index.runs()), report.skipped, list(folder.glob("partial-*"))


@pytest.mark.parametrize(("kind", "workers"), [("records", 1), ("archive", 3), ("log", 1), ("log", 3)])
def test_a_stopped_run_reads_no_batch_twice(tmp_path, analysed, monkeypatch, kind, workers):
    paths = write(tmp_path, kind)
    whole = outcome(tmp_path / "whole", update_index(tmp_path / "whole", *paths, language="en"))
    assert whole[0] == [1] * len(LINES) and len(whole[3]) == 6
    analysed.clear()
    for limit, size in (2, workers), (4, 1):  # the shares stay as they were, whatever the number of workers
        analysed.limit = limit
        monkeypatch.setattr(Pool, "size", size)
        with pytest.raises(KeyboardInterrupt):
            update_index(tmp_path / "index", *paths, language="en")
        assert Index(tmp_path / "index").is_empty
    shares = {path.stem[-1] for path in (tmp_path / "index").glob("*.checkpoint")}
    report = update_index(tmp_path / "index", *paths)
    assert outcome(tmp_path / "index", report) == whole
    assert sum(analysed) == len(LINES) and (len(shares) > 1) == (workers > 1)
    assert "continued from where" in report.notes[0]


@pytest.mark.parametrize("change", ["edit", "damage", "forget"])
def test_a_checkpoint_is_dropped_when_it_cannot_be_trusted_or_kept(tmp_path, analysed, change):
    folder, ((path,), _) = tmp_path / "index", write(tmp_path, "records")
    (tmp_path / "note.txt").write_text("An egret.")
    update_index(folder, [tmp_path / "note.txt"], [], language="en")
    analysed.limit = 3
    with pytest.raises(KeyboardInterrupt):
        update_index(folder, [path], [])
    if change == "edit":
        path.write_text(path.read_text().replace("heron", "stork"))
    elif change == "damage":
        os.truncate(next(each for each in folder.glob("partial-*") if not each.suffix), 100)
    else:
        forget_sources(folder, [str(tmp_path / "note.txt")])
        assert not list(folder.glob("partial-*"))
    assert update_index(folder, [path], []).notes == []
    assert Index(folder).hits("stork" if change == "edit" else "heron") == len(LINES)


def test_a_run_that_finishes_a_stopped_one_keeps_its_number(tmp_path, analysed, monkeypatch):
    monkeypatch.setattr("harvester.index.ingest._TASK_BYTES", 1)
    (pages := tmp_path / "pages").mkdir()
    for number, line in enumerate(LINES[:6]):
        (pages / f"{number}.txt").write_text(line)
    analysed.limit = 5
    with pytest.raises(KeyboardInterrupt):
        update_index(tmp_path / "index", [pages], [], language="en", segment_tokens=16)
    assert update_index(tmp_path / "index", [pages], [], workers=Workers(1)).files_unchanged
    assert len(Index(tmp_path / "index").runs()) == 1
