"""A small change revises the postings and the lexicon, and leaves what deriving them anew would give."""

import os
import random

import numpy as np
import pytest

from harvester.index import Index
from harvester.index.lexicon.building import build_lexicon
from harvester.index.lexicon.tallies import tally_names
from harvester.index.manifest import publish
from harvester.index.postings import derive
from harvester.index.update import forget_sources, update_index

NAMES = ["Oslo", "Port Ellen", "William", "Williams", "New Haven", "New Leaf Inn", "Ann Lee", "heron", "Acme Ltd"]


def write_page(folder, number, draw):
    def name():
        return draw.choice([*NAMES, f"Town{draw.randrange(60)}", f"Only{number}x"])

    lines = [f"We met {name()} at {name()}, with {name()} and {name()}." for _ in range(draw.randint(1, 4))]
    items = "".join(f'<li class="{name()}">{name()}</li>' for _ in range(draw.choice([0, 3])))
    (folder / f"{number}.html").write_text(f"<title>{name()}</title><p>{'<p>'.join(lines)}<ul>{items}</ul>")


@pytest.fixture
def pages(tmp_path):
    (folder := tmp_path / "pages").mkdir()
    for number in range(120):
        write_page(folder, number, random.Random(number))
    return folder


def assert_as_if_derived(folder):
    index = Index(folder)
    for segment in index.documents.segments:
        derived = derive(segment)
        # The number of buckets of pairs is free, and is kept from before.
        is_comparable = len(derived["pairs.offsets"]) == len(segment["pairs.offsets"])
        for name, column in (derived | tally_names(segment)).items():
            assert np.array_equal(segment[name], column) or (name.startswith("pairs.") and not is_comparable), name
    for name, column in build_lexicon(index.documents).items():
        assert np.array_equal(index.lexicon._arrays[name], column), name
        assert index.lexicon._arrays[name].dtype == column.dtype, name


@pytest.mark.parametrize("room", [10**6, 150])
def test_random_small_changes_leave_what_a_new_index_would_hold(tmp_path, pages, monkeypatch, room):
    for name, value in {"streams._BLOCK": 256, "streams._PAGE_BITS": 3, "lexicon.building._ROOM": room}.items():
        monkeypatch.setattr(f"harvester.index.{name}", value)
    folder, draw = tmp_path / "index", random.Random(room)
    update_index(folder, [pages], [], language="en", segment_tokens=20_000)
    for slow in ("trimming.save_postings", "lexicon.storage.build_lexicon"):
        monkeypatch.setattr(f"harvester.index.{slow}", None)
    for step, number in enumerate([0, 119, *draw.sample(range(1, 119), 6)]):
        if step % 2:
            forget_sources(folder, [str(pages / f"{number}.html")])
            assert not any(f"Only{number}x".encode() in path.read_bytes() for path in folder.iterdir())
        else:
            write_page(pages, number if step % 4 else 200 + step, draw)
            if not step:
                (pages / "0.html").unlink()
            update_index(folder, [pages], [], segment_tokens=20_000)
        assert_as_if_derived(folder)
    assert len(Index(folder).documents.segments) == 2


def test_a_common_word_keeps_a_full_sample_however_many_files_go(tmp_path, pages, monkeypatch):
    monkeypatch.setattr("harvester.index.postings.MOST_POSTINGS", 40)
    monkeypatch.setattr("harvester.index.postings.FEWEST_POSTINGS", 38)
    folder = tmp_path / "index"
    update_index(folder, [pages], [], language="en")
    for first in range(0, 16, 4):
        forget_sources(folder, [str(pages / f"{number}.html") for number in range(first, first + 4)])
        (segment,) = Index(folder).documents.segments
        assert (np.diff(segment["words.offsets"]) >= np.minimum(np.diff(segment["words.totals"]), 38)).all()


@pytest.mark.parametrize("kind", ["postings", "lexicon"])
def test_damage_in_what_is_derived_is_not_carried_over(tmp_path, pages, kind):
    update_index(folder := tmp_path / "index", [pages], [], language="en")
    (victim,) = folder.glob(f"{kind}-*")
    victim.write_bytes(victim.read_bytes()[:-500] + b"\1" * 500)
    forget_sources(folder, [str(pages / "5.html")])
    assert_as_if_derived(folder)


def test_every_file_is_on_disk_before_the_manifest_names_it(tmp_path, pages, monkeypatch):
    folder, flushed, fsync = tmp_path / "index", set(), os.fsync

    def identity(status):
        return status.st_ino, status.st_size

    def checked_publish(folder, manifest, origins):
        assert {identity((folder / file.name).stat()) for file in manifest.files} <= flushed
        publish(folder, manifest, origins)

    monkeypatch.setattr(os, "fsync", lambda file: (fsync(file), flushed.add(identity(os.fstat(file)))))
    monkeypatch.setattr("harvester.index.writer.publish", checked_publish)
    update_index(folder, [pages], [], language="en")
    forget_sources(folder, [str(pages / "5.html")])
    write_page(pages, 6, random.Random(0))
    update_index(folder, [pages], [])
