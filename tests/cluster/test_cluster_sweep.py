"""The sweep and discovery on a real cluster, against the same on this machine."""

import random
import shutil
import signal
import sys
from pathlib import Path

import pytest

from harvester import HarvesterError, Workspace
from harvester.index import Index
from harvester.index.lexicon import table
from harvester.sweep import shortlist

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="kills with signals")
SEEDS = ["Tarn Blue", "Wexcombe"]
SYLLABLES = [consonant + vowel for consonant in "bdgklmnprstv" for vowel in "aeiou"]
NEWS = [
    "A wedge of {} goes well with pears, and so does Wexcombe.",
    "The dairy ripens {} in its cellar for a year.",
    "Heavy rain flooded the streets of {} overnight.",
]


@pytest.fixture(scope="module")
def _segmented(tmp_path_factory, examples, index_in_segments):
    """The example pages, and enough made-up news beside them for a sweep to learn from."""
    folder, pages, draw = tmp_path_factory.mktemp("segmented"), tmp_path_factory.mktemp("pages"), random.Random(0)
    shutil.copytree(examples / "valley", pages / "valley")
    for number in range(2):
        names = ("".join(draw.choices(SYLLABLES, k=3)).title() for _ in range(150))
        (pages / f"{number}.txt").write_text("\n\n".join(draw.choice(NEWS).format(name) for name in names))
    index_in_segments(folder, pages, examples / "searches.tsv")
    return folder


@pytest.fixture
def large(workspace, _segmented, monkeypatch):
    """The default workspace, treated as a large one is: in segments, with a lexicon that is screened in blocks."""
    shutil.copytree(_segmented, workspace.folder)
    monkeypatch.setattr(shortlist, "SMALL_LEXICON", 100)
    monkeypatch.setattr(table, "_BLOCK", 256)
    return workspace


def watch_reads(cluster, workspace, die):
    """Workers list the index's files as they open them, and one dies some way into the work."""
    folder, log = str(workspace.folder.resolve()), Path("opened.txt").resolve()

    def watch(event, arguments):
        if event == "open" and str(arguments[0]).startswith(folder):
            with log.open("a") as file:
                print(Path(arguments[0]).name, file=file)
            if log.stat().st_size > 2000:
                die()

    cluster.client.run(lambda: sys.addaudithook(watch))
    return lambda: {name for name in log.read_text().split() if name.startswith(("tables", "lexicon"))}


def assert_the_documents_and_their_lexicon(opened, workspace):
    segments = Index(workspace.folder / "index").manifest.segments
    assert {name for name in opened if "tables" in name} == {each.tables.name for each in segments if not each.is_log}
    assert any("lexicon" in name for name in opened)


def rows_of(result):
    return [(row, row.scores, row.evidence) for row in result.candidates]


def test_a_sweep_gives_the_same_list_though_a_worker_dies_within_a_task(cli, cluster, large, die_once):
    opened = watch_reads(cluster, large, die_once)
    printed = cli("harvest", "cheeses", *(f"--seed={seed}" for seed in SEEDS), "--cluster", cluster.address)
    assert printed.status == 0, printed.err
    assert cluster.exit_codes() == {None, -signal.SIGKILL}
    assert_the_documents_and_their_lexicon(opened(), large)
    spread = rows_of(large.load("cheeses"))
    assert sum("class model" in scores for _, scores, _ in spread) > 10
    large["cheeses"].delete()
    assert spread == rows_of(large.harvest("cheeses", SEEDS))


def test_discovery_gives_the_same_classes_though_a_worker_dies_within_a_task(cli, cluster, large, die_once):
    local = Workspace(shutil.copytree(large.folder, "local"))
    opened = watch_reads(cluster, large, die_once)
    assert cli("discover", "--json", "--cluster", cluster.address) == cli("discover", "--json", "-w", "local")
    assert cluster.exit_codes() == {None, -signal.SIGKILL}
    assert_the_documents_and_their_lexicon(opened(), large)
    assert "cheeses" in [each.name for each in large.discover()]
    assert large.terms(30, cluster=cluster.address) == local.terms(30)


def test_a_change_of_the_index_does_not_disturb_a_sweep(cluster, large):
    local = rows_of(large.harvest("cheeses", SEEDS, rounds=1, save=False))

    def forget(_):
        other = Workspace(large.folder)
        other.forget([source.path for source in other.status().sources])

    spread = large.harvest("cheeses", SEEDS, rounds=1, save=False, cluster=cluster.address, on_round=forget)
    assert Index(large.folder / "index").is_empty
    assert rows_of(spread) == local


def test_a_harvest_without_its_cluster_fails_before_the_first_round(large):
    with pytest.raises(HarvesterError, match="Cannot reach a Dask scheduler"):
        large.harvest("cheeses", SEEDS, cluster="no-such-protocol://127.0.0.1:0", on_round=pytest.fail)
    assert list(large) == []
