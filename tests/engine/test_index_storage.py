"""The index on disk: damage, repair, interruption, and sources that move."""

import json
import os
import random
import shutil

import pytest

from harvester.index import Index
from harvester.index.check import check_index
from harvester.index.update import add_documents, update_index
from harvester.model.errors import DamageError, NewerFormatError
from harvester.readers.plain import parse_plain

BIRDS = ["heron", "egret", "bittern", "spoonbill"]


@pytest.fixture
def pages(tmp_path):
    folder = tmp_path / "pages"
    folder.mkdir()
    for bird in BIRDS:
        (folder / f"{bird}.txt").write_text(f"The {bird} stands in the reeds.")
    return folder


@pytest.fixture
def folder(tmp_path, pages):
    (tmp_path / "log.tsv").write_text("heron call\t3\negret call\t2\n")
    update_index(tmp_path / "work" / "index", [pages], [tmp_path / "log.tsv"])
    return tmp_path / "work" / "index"


def contents(folder):
    index = Index(folder)
    return [index.hits(phrase) for phrase in [*BIRDS, "in the reeds"]], index.sources()


def stored(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.name != "lock"}


def flip(path, draw):
    """Change one byte and keep the file's time, as a failing disk would."""
    body, status = bytearray(path.read_bytes()), path.stat()
    body[draw.randrange(len(body) // 2, len(body))] ^= 1
    path.write_bytes(body)
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))


HARMS = {
    "flip": flip,
    "cut": lambda path, draw: os.truncate(path, draw.randrange(path.stat().st_size)),
    "delete": lambda path, draw: path.unlink(),
}


@pytest.mark.parametrize("harm", HARMS)
@pytest.mark.parametrize("kind", ["manifest.json", "origins-*", "spare-*", "tables-*", "postings-*"])
def test_any_damaged_file_is_found_and_repaired(folder, pages, kind, harm):
    before = contents(folder)
    assert check_index(folder, repair=False) == []
    victims = sorted(folder.glob(kind))
    for victim in victims:
        HARMS[harm](victim, random.Random(kind))
    damaged = stored(folder)
    if kind not in ("origins-*", "spare-*"):
        with pytest.raises(DamageError, match="harvester check --repair"):
            Index(folder)
    if kind in ("manifest.json", "origins-*"):
        with pytest.raises(DamageError):
            update_index(folder, [pages], [])

    found = check_index(folder, repair=False)
    assert sorted((each.part, each.repaired) for each in found) == [(f"index/{v.name}", False) for v in victims]
    assert stored(folder) == damaged
    assert [each.repaired for each in check_index(folder, repair=True)] == [True] * len(victims)
    assert check_index(folder, repair=False) == []
    assert contents(folder) == before
    assert update_index(folder, [pages], []).files_read == 0


def test_a_repair_names_what_it_cannot_read_again_and_keeps_the_file(tmp_path, pages):
    folder = tmp_path / "index"
    update_index(folder, [pages], [])
    add_documents(folder, "feed", [parse_plain("The crane dances.", "item")])
    (pages / "egret.txt").rename(tmp_path / "egret.txt")
    (victim,) = folder.glob("tables-*")
    flip(victim, random.Random(0))
    body = victim.read_bytes()

    (damage,) = check_index(folder, repair=True)
    assert not damage.repaired and "feed" in damage.remedy and str(pages) in damage.remedy
    assert (folder / f"damaged-{victim.name}").read_bytes() == body
    assert contents(folder)[0] == [1, 0, 1, 1, 3]
    (tmp_path / "egret.txt").rename(pages / "egret.txt")
    assert update_index(folder, [pages], []).files_read == 1
    assert contents(folder)[0] == [1, 1, 1, 1, 4]


def test_damage_is_not_merged_into_a_new_segment(folder, pages):
    for victim in folder.glob("tables-*"):
        flip(victim, random.Random(0))
    damaged = stored(folder)
    (pages / "crane.txt").write_text("The crane dances.")
    with pytest.raises(DamageError):
        update_index(folder, [pages], [])
    assert stored(folder) == damaged


def test_a_newer_index_is_refused_untouched(folder, pages):
    manifest = folder / "manifest.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"format": 999}))
    before = stored(folder)
    for call in (Index, lambda f: update_index(f, [pages], []), lambda f: check_index(f, repair=True)):
        with pytest.raises(NewerFormatError, match="Upgrade"):
            call(folder)
    assert stored(folder) == before


def test_an_interrupted_run_keeps_its_finished_segments(tmp_path, pages, monkeypatch):
    monkeypatch.setattr("harvester.index.ingest._TASK_BYTES", 1)

    def interrupt(done, total):
        if done == total:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        update_index(tmp_path / "index", [pages], [], segment_tokens=20, on_progress=interrupt)
    assert not list((tmp_path / "index").glob("batch-*"))
    report = update_index(tmp_path / "index", [pages], [], segment_tokens=20)
    assert (report.files_unchanged, report.files_read) == (2, 2)
    assert contents(tmp_path / "index")[0] == [1, 1, 1, 1, 4]


@pytest.mark.parametrize("carry", [shutil.move, shutil.copytree])
def test_a_source_that_travels_with_the_workspace_counts_once(tmp_path, pages, carry):
    shutil.move(pages, tmp_path / "old" / "pages")
    update_index(tmp_path / "old" / "work" / "index", [tmp_path / "old" / "pages"], [])
    new = carry(tmp_path / "old", tmp_path / "new")
    update_index(new / "work" / "index", [new / "pages"], [])
    hits, sources = contents(new / "work" / "index")
    assert (hits, [source.path for source in sources]) == ([1, 1, 1, 1, 4], [str(new / "pages")])


def test_a_renamed_source_counts_once_but_a_second_one_is_added(tmp_path, pages):
    folder = tmp_path / "index"
    update_index(folder, [pages], [])
    update_index(folder, [pages.rename(tmp_path / "renamed")], [])
    assert contents(folder)[0] == [1, 1, 1, 1, 4]
    update_index(folder, [shutil.copytree(tmp_path / "renamed", tmp_path / "second")], [])
    assert contents(folder)[0] == [2, 2, 2, 2, 8]


def test_a_source_that_is_only_absent_stays(tmp_path, pages):
    folder = tmp_path / "index"
    update_index(folder, [pages], [])
    shutil.rmtree(pages)
    (tmp_path / "more").mkdir()
    (tmp_path / "more" / "heron.txt").write_text("Another heron.")
    update_index(folder, [tmp_path / "more"], [])
    assert contents(folder)[0] == [2, 1, 1, 1, 4]
