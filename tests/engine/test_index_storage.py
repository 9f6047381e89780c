"""The index on disk: damage, repair, interruption, and sources that move."""

import json
import os
import random
import shutil
import subprocess
import sys

import pytest

from harvester.index import Index
from harvester.index.check import check_index
from harvester.index.update import add_documents, forget_sources, update_index
from harvester.model.errors import DamageError, NewerFormatError, UsageError, WorkspaceError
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


def test_a_source_is_not_taken_for_a_deleted_one_of_the_same_names_and_sizes(tmp_path):
    for day, bird in enumerate(["heron", "egret"]):
        (shard := tmp_path / bird / "xaa").parent.mkdir()
        shard.write_text(bird)
        os.utime(shard, (day * 86400, day * 86400))
        update_index(tmp_path / "index", [shard.parent], [])
        shutil.rmtree(shard.parent)
    assert contents(tmp_path / "index")[0][:2] == [1, 1]


def test_a_file_that_was_named_alone_counts_once_after_a_move(tmp_path, pages):
    old = shutil.move(pages, tmp_path / "old" / "pages").parent
    update_index(old / "work" / "index", [old / "pages" / "heron.txt"], [])
    update_index(old / "work" / "index", [old / "pages"], [])
    new = shutil.move(old, tmp_path / "new")
    for named in ("pages/egret.txt", "pages"):
        update_index(new / "work" / "index", [new / named], [])
        assert contents(new / "work" / "index")[0] == [1, 1, 1, 1, 4]


def test_a_file_that_became_a_folder_is_forgotten(folder, pages):
    (pages / "egret.txt").unlink()
    (pages / "egret.txt").mkdir()
    assert update_index(folder, [pages], []).files_forgotten == 1


def test_a_file_that_was_away_for_a_moment_is_read_next_time(tmp_path, pages, monkeypatch):
    monkeypatch.setattr("harvester.index.ingest._TASK_BYTES", 1)
    last, away = pages / "spoonbill.txt", tmp_path / "away"
    report = update_index(tmp_path / "index", [pages], [], on_progress=lambda *_: last.exists() and last.rename(away))
    assert [skipped.source for skipped in report.skipped] == [str(last)]
    away.rename(last)
    assert [update_index(tmp_path / "index", [pages], []).files_read for _ in range(2)] == [1, 0]
    assert contents(tmp_path / "index")[0] == [1, 1, 1, 1, 4]


def test_a_file_that_needed_an_extra_is_tried_again(tmp_path, pages, monkeypatch):
    monkeypatch.setitem(sys.modules, "libzim.reader", None)
    (pages / "birds.zim").write_bytes(b"ZIM\x04" + bytes(80))
    assert "install" in update_index(tmp_path / "index", [pages], []).skipped[0].reason
    assert update_index(tmp_path / "index", [pages], []).files_read == 1


def as_plain_user(folder, *command):
    """Root reads anything, unless it gives up the capabilities to."""
    dropped = "-dac_override,-dac_read_search"
    prefix = ["setpriv", f"--bounding-set={dropped}", f"--inh-caps={dropped}"] * (os.geteuid() == 0)
    if prefix and not shutil.which("setpriv"):
        pytest.skip("root needs setpriv to obey permissions")
    arguments = [*prefix, sys.executable, "-m", "harvester", *command, "-w", folder.parent]
    return subprocess.run(arguments, capture_output=True, text=True)


@pytest.mark.skipif(sys.platform == "win32", reason="it has no such permissions")
def test_a_forbidden_file_keeps_its_text_until_it_can_be_read(folder, pages):
    (pages / "egret.txt").write_text("The heron again.")
    (pages / "egret.txt").chmod(0)
    assert as_plain_user(folder, "index", pages).returncode == 0
    assert contents(folder)[0] == [1 + 1, 1 + 1, 1, 1, 4]  # the log has two of the birds
    (pages / "egret.txt").chmod(0o644)
    update_index(folder, [pages], [])
    assert contents(folder)[0] == [2 + 1, 1, 1, 1, 3]


def test_a_repair_that_fails_to_read_a_file_says_so_and_the_next_run_reads_it(tmp_path, pages, monkeypatch):
    folder = tmp_path / "index"
    update_index(folder, [pages], [])
    (victim,) = folder.glob("tables-*")
    flip(victim, random.Random(0))

    def fail(*_):
        raise OSError(5, "Input/output error")

    with monkeypatch.context() as patch:
        patch.setattr("harvester.readers.containers.look_ahead", fail)
        (damage,) = check_index(folder, repair=True)
    assert not damage.repaired and (folder / f"damaged-{victim.name}").exists()
    update_index(folder, [pages], [])
    assert contents(folder)[0] == [1, 1, 1, 1, 4]


def test_a_second_repair_finishes_the_first(tmp_path, pages):
    folder = tmp_path / "index"
    update_index(folder, [pages], [])
    next(folder.glob("tables-*")).unlink()
    (pages / "egret.txt").rename(tmp_path / "egret.txt")
    check_index(folder, repair=True)
    assert check_index(folder, repair=False) == []
    (tmp_path / "egret.txt").rename(pages / "egret.txt")
    assert [[each.repaired for each in check_index(folder, repair=r)] for r in (False, True, True)] == [
        [False],
        [True],
        [],
    ]
    assert contents(folder)[0] == [1, 1, 1, 1, 4]


def test_a_whole_repair_leaves_no_copy_of_the_text(folder):
    flip(next(folder.glob("tables-*")), random.Random(0))
    check_index(folder, repair=True)
    assert not list(folder.glob("damaged-*"))


def test_an_old_manifest_among_newer_files_is_repaired(folder, pages):
    old = (folder / "manifest.json").read_bytes()
    (pages / "heron.txt").write_text("A heron, and another heron.")
    update_index(folder, [pages], [])
    before = contents(folder)
    (folder / "manifest.json").write_bytes(old)
    assert {each.repaired for each in check_index(folder, repair=True)} == {True}
    assert contents(folder) == before


def test_forget_takes_only_what_was_named(tmp_path, pages, monkeypatch):
    monkeypatch.chdir(tmp_path)
    folder = tmp_path / "index"
    (pages / "egret.txt").rename(tmp_path / "egret.txt")
    (pages / "egret.txt").symlink_to(tmp_path / "egret.txt")
    update_index(folder, [pages], [])
    add_documents(folder, "pages", [parse_plain("The heron dances.", "item")])
    with pytest.raises(UsageError):
        forget_sources(folder, [""])
    forget_sources(folder, ["pages", "pages/egret.txt"])
    assert contents(folder)[0] == [1, 0, 1, 1, 3]
    assert not any(word in body for word in (b"egret", b"dances") for body in stored(folder).values())


def test_a_document_that_changed_only_in_case_or_number_is_replaced(tmp_path):
    texts = ["the heron", "the heron", "The heron", "The herons"]
    added = [add_documents(tmp_path, "feed", [parse_plain(text, "item")]).documents for text in texts]
    assert (added, Index(tmp_path).hits("herons")) == ([1, 0, 1, 1], 1)


def test_a_segment_can_have_more_batches_than_files_can_be_open(tmp_path, pages, monkeypatch):
    resource = pytest.importorskip("resource")
    monkeypatch.setattr("harvester.index.ingest._TASK_BYTES", 1)
    for number in range(150):
        (pages / f"{number}.txt").write_text("heron")
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (128, limits[1]))
    try:
        update_index(tmp_path / "index", [pages], [])
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, limits)
    assert Index(tmp_path / "index").hits("heron") == 151


def test_a_full_index_refuses_more_and_keeps_what_it_has(folder, pages, monkeypatch):
    before = contents(folder)
    monkeypatch.setattr("harvester.index.writer.MOST_TOKENS", 40)
    (pages / "crane.txt").write_text("The crane dances in the reeds.")
    with pytest.raises(WorkspaceError, match="at most 40 tokens"):
        update_index(folder, [pages], [])
    assert contents(folder) == before
