"""Fixtures for tests that go through `Workspace` or the command line."""

import io
import shutil
import sys
from pathlib import Path
from typing import NamedTuple

import pytest

from harvester import Candidate, ClassSpec, Evidence, Harvest, Workspace
from harvester.cli.app import run
from harvester.index import Index
from harvester.index.update import update_index
from harvester.kb.records import Request
from harvester.model.harvest import Stop

ROOT = Path(__file__).resolve().parent.parent


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="fail if any test is skipped, as CI does")


def pytest_sessionfinish(session):
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if session.config.getoption("--no-skips") and (skipped := reporter.stats.get("skipped")):
        for report in skipped:
            reporter.write_line(f"\nNot allowed to skip: {report.nodeid}: {report.longrepr[2]}", red=True)
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


class Printed(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture(scope="session")
def examples():
    return ROOT / "examples"


@pytest.fixture
def workspace(tmp_path, monkeypatch):
    """An empty workspace, which is also the default one of the `cli` fixture."""
    monkeypatch.chdir(tmp_path)
    return Workspace()


@pytest.fixture(scope="session")
def index_in_segments():
    """Indexes each file into a segment of its own, as a large or often extended index has them."""

    def index(folder, pages, log):
        for page in sorted(pages.iterdir()):
            update_index(folder / "index", [page], [], segment_tokens=1)
        Workspace(folder).index(pages, queries=log)
        assert len(Index(folder / "index").documents.segments) > 2

    return index


@pytest.fixture(scope="session", params=["one segment", "several segments"])
def _indexed_examples(request, tmp_path_factory, examples, index_in_segments):
    folder = tmp_path_factory.mktemp("indexed")
    if request.param == "one segment":
        Workspace(folder).index(examples / "valley", queries=examples / "searches.tsv")
    else:
        index_in_segments(folder, examples / "valley", examples / "searches.tsv")
    return folder


@pytest.fixture
def valley(workspace, _indexed_examples):
    """The workspace, with the example pages and query log indexed. A test of it runs on both layouts."""
    shutil.copytree(_indexed_examples, workspace.folder)
    return workspace


@pytest.fixture
def cli(workspace, capsys, monkeypatch):
    """Runs the command line in this process. An exception that would print a traceback fails the test."""

    def command(*arguments, stdin=b""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        return Printed(run([str(argument) for argument in arguments]), *capsys.readouterr())

    return command


@pytest.fixture
def store(workspace):
    """Saves a list as if it had been harvested. A row is "Name", or "Name|Alias|..."; the first `accepted` are."""

    def save(rows, accepted=None, name="teas", seeds=(), **facts):
        candidates = []
        for place, row in enumerate(rows):
            spellings = row.split("|")
            quotes = [Evidence("notes.txt", f"We like {s}.", "rules", 8, 8 + len(s), "like _") for s in spellings]
            candidates.append(
                Candidate(
                    name=spellings[0],
                    confidence=round(1 - (place + 1) / (len(rows) + 1), 4),
                    accepted=accepted is None or place < accepted,
                    aliases=tuple(spellings[1:]),
                    seed=spellings[0] in seeds,
                    extractors=("rules", "lists") if place % 2 else ("rules",),
                    scores={"pmi": 0.5},
                    hits=2,
                    volume=place,
                    load_evidence=quotes.copy,
                )
            )
        spec = ClassSpec(name, seeds=tuple(seeds))
        harvest = Harvest(name or "inferred", spec, candidates, Stop.NOTHING_NEW, **facts)
        return workspace.knowledge.save(harvest, Request(spec))

    return save
