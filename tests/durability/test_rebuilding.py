"""An index that another release analysed is rebuilt from its own text."""

import shutil
import signal
import subprocess
import sys
import tarfile
from pathlib import Path

import numpy as np
import pytest
from durability_kit import decisions, files_in, lists
from make_sample import SAMPLES

from harvester import Workspace
from harvester.index import Index
from harvester.index.manifest import ANALYSIS, publish, read_manifest, read_origins

KILLED_AT = """
import os, signal, sys
from pathlib import Path
from harvester.index import Index
left, sync = int(sys.argv[1]), os.fsync
def count_down(file):
    global left
    if (left := left - 1) < 0:
        os.kill(os.getpid(), signal.SIGKILL)
    sync(file)
os.fsync = count_down
Index(Path(".harvester/index"))
"""


@pytest.fixture
def released(workspace, tmp_path):
    """The first release's workspace, with its sources set aside."""
    with tarfile.open(SAMPLES / "index1-knowledge1-model1.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    Path("aside").mkdir()
    for source in ("pages", "searches.tsv"):
        shutil.move(source, "aside")
    return workspace


def contents(folder):
    """Every passage and every reading of a listed name, wherever they are stored."""
    index, found = Index(folder / "index"), []
    for corpus in (index.documents, index.queries):
        passages, items = np.arange(corpus.size("passages")), np.arange(corpus.size("items"))
        about = (corpus.get(f"passages.{name}", passages).tolist() for name in ("role", "page", "weight"))
        found.append(sorted(zip(corpus.texts(*corpus.bounds(passages)), *about, strict=True)))
        starts, groups = corpus.get("items.start", items), corpus.group_of(items)
        names = corpus.texts(starts, starts + corpus.get("items.length", items))
        labels = corpus.texts(*corpus.bounds(corpus.get("groups.label", groups)))
        found.append(sorted(zip(names, labels, corpus.get("groups.layout", groups).tolist(), strict=True)))
        found.append(sorted(corpus.get("hints.key", np.arange(corpus.size("hints"))).tolist()))
    return found


def test_a_released_index_without_its_sources_becomes_what_indexing_them_gives(released, tmp_path):
    before = lists(released.folder), decisions(released.folder)
    fresh = Workspace(tmp_path / "fresh")
    fresh.index("aside/pages", queries="aside/searches.tsv")
    rebuilt = contents(released.folder)
    # The sample also holds one text that came from no file.
    assert all(set(own) <= set(theirs) for own, theirs in zip(contents(fresh.folder), rebuilt, strict=True))
    assert (lists(released.folder), decisions(released.folder), released.check()) == (*before, [])
    assert read_manifest(released.folder / "index").analysis == ANALYSIS


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGKILL")
@pytest.mark.parametrize("syncs", [1, 7])
def test_a_killed_rebuild_leaves_the_old_index_and_the_next_command_finishes(released, syncs):
    index = released.folder / "index"
    old = files_in(index)
    whole = shutil.copytree(released.folder, "whole")
    assert subprocess.run([sys.executable, "-c", KILLED_AT, str(syncs)], check=False).returncode == -signal.SIGKILL
    assert files_in(index).items() >= old.items()
    assert contents(released.folder) == contents(Path(whole))
    assert (len(files_in(index)), released.check()) == (len(files_in(Path(whole, "index"))), [])


def test_a_damaged_released_index_is_repaired(released):
    next((released.folder / "index").glob("postings-*")).write_bytes(b"")
    assert [damage.repaired for damage in released.check(repair=True)] == [True]
    assert (released.check(), Index(released.folder / "index").hits("Pellam") > 0) == ([], True)


def test_a_later_analysis_derives_the_same_tables_again(workspace, examples):
    Path("more.jsonl").write_text('{"text": "Cheeses such as Brie and Feta.", "author": "Ann"}\n')
    Path("wide.html").write_text("<table><tr><td colspan=2>Soft<tr><td>Brie<td>1<tr><td>Feta<td>2</table>")
    workspace.index([examples / "valley", "wide.html"], queries=examples / "searches.tsv")
    workspace.index("more.jsonl")
    folder = workspace.folder / "index"

    def stored():
        corpus = Index(folder).documents
        rows = np.arange(corpus.size("documents"))
        columns = (corpus.get(f"documents.{name}", rows).tolist() for name in ("name", "run", "origin", "content"))
        return contents(workspace.folder), sorted(zip(*columns, map(corpus.fields, rows), strict=True))

    before, manifest = stored(), read_manifest(folder)
    origins, manifest.analysis = read_origins(folder, manifest), ANALYSIS + 1
    publish(folder, manifest, origins)
    assert stored() == before
    assert read_manifest(folder).segments != manifest.segments
    assert workspace.index("more.jsonl").files_read == 0
