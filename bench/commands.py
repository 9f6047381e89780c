"""Times each command as a fresh process, as its Python call and as the review page's: python -m bench.commands

The small inputs are in examples/. The large ones are the index of the general corpus, a class of thousands in it, and
files on which nothing was tuned. `index` is left to `bench.speed`, and `train-ranker` is a series of harvests.
"""

from __future__ import annotations

import argparse
import io
import json
import shutil
import subprocess
import sys
import tempfile
from collections import deque
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, partial
from http import HTTPStatus
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from itertools import islice
from pathlib import Path
from threading import Thread
from typing import NamedTuple
from urllib.request import ProxyHandler, Request, build_opener

from flask.testing import FlaskClient

from bench.cases import unpack
from bench.data import work_folder
from bench.figures import note
from bench.inputs import labelled_set, whole_log
from bench.sweep_cases import open_index
from bench.tables import print_table
from bench.timing import as_installed, command, timed
from harvester import WebOptions, Workspace
from harvester.cli.app import COMMANDS
from harvester.coref.documents import Resolver
from harvester.coref.tables import dedupe_table
from harvester.review import create_app
from harvester.taggers.files import score_on_files, train_on_files
from harvester.taggers.tagger import Tagger

CORPUS = "general"
EXAMPLES = Path(__file__).resolve().parents[1] / "examples"
_PROGRAM = (sys.executable, "-m", "harvester")
_NOT_TIMED = {"index", "train-ranker"}
_WITHOUT_WORKSPACE = {"score"}
_PAGES, _ABSTRACTS, _NAMES, _ROWS = 100, 1000, 2000, 50_000
_SCREEN = 50  # rows


@dataclass(frozen=True)
class Inputs:
    workspace: Path
    class_name: str
    seeds: tuple[str, ...]
    pairs: tuple[str, ...]
    question: str
    site: Path  # a folder of pages
    log: Path
    names: Path
    table: Path
    text: Path
    training: Path
    held_out: Path


class Step(NamedTuple):
    arguments: tuple[object, ...]
    call: Callable[[], object]
    page: Mapping[str, Mapping[str, object]] | None = None  # the calls that the page makes for it, if it offers it
    large_input: str = "the class"


def small_inputs(folder: Path) -> Inputs:
    Workspace(folder / "small").index([EXAMPLES / "valley", EXAMPLES / "lighthouses"], [EXAMPLES / "searches.tsv"])
    return Inputs(
        workspace=folder / "small",
        class_name="cheeses",
        seeds=("Tarn Blue", "Wexcombe"),
        pairs=("Gannet Head: Skarra", "Corrin Point: Tolvey", "Widow Rock: Ulsta"),
        question="Who designed Gannet Head?",
        site=EXAMPLES / "lighthouses",
        log=EXAMPLES / "searches.tsv",
        names=EXAMPLES / "all-cheeses.txt",
        table=EXAMPLES / "all-cheeses.txt",
        text=EXAMPLES / "valley" / "history.txt",
        training=EXAMPLES / "office" / "signatures.txt",
        held_out=EXAMPLES / "office" / "signatures.txt",
    )


def large_inputs(folder: Path) -> Inputs:
    open_index(CORPUS)
    data = unpack()

    def written(name: str, text: str) -> Path:
        (folder / name).write_text(text, "utf-8")
        return folder / name

    log = whole_log()
    queries = [line.partition("\t")[0] for line in log.splitlines()]
    with (data / "medical" / "abstracts.jsonl").open(encoding="utf-8") as records:
        abstracts = [json.loads(record)["text"] for record in islice(records, _ABSTRACTS)]
    (folder / "site").mkdir()
    for page in sorted((data / "general" / "web").iterdir())[:_PAGES]:
        shutil.copy(page, folder / "site")
    return Inputs(
        workspace=work_folder() / f"sweep-{CORPUS}",
        class_name="cities",
        seeds=("Leeds", "Kobe", "Tucson"),
        pairs=("Toyota: Japan", "Fiat: Italy", "Renault: France"),
        question="Which river flows through Rotterdam?",
        site=folder / "site",
        log=written("log.tsv", log),
        names=written("names.txt", "\n".join(queries[-_ROWS:][:_NAMES])),
        table=written("table.txt", "\n".join(queries[-_ROWS:])),
        text=written("abstracts.txt", "\n\n".join(abstracts)),
        training=labelled_set("wnut17") / "wnut17train.conll",
        held_out=labelled_set("wnut17") / "emerging.test.annotated",
    )


def steps(inputs: Inputs, workspace: Workspace, url: str) -> list[Step]:
    """One session's work, in an order in which each step has what it needs."""
    return [*_class_steps(inputs, workspace), *_file_steps(inputs, workspace, url)]


def _class_steps(inputs: Inputs, workspace: Workspace) -> list[Step]:
    name, harvest = inputs.class_name, workspace.harvest(inputs.class_name, inputs.seeds)
    stored, seeds = workspace[name], [f"--seed={seed}" for seed in inputs.seeds]
    first, second, third, fourth = [row.name for row in harvest.candidates if not row.seed][:4]
    muted, trusted = (source.id for source in stored.sources(limit=2).sources)
    source = harvest.candidates[0].evidence[0].source.partition("#")[0]
    labels = [*harvest.labels, *(each.name for each in (*harvest.subclasses, *harvest.rivals))]
    names, annotated = f"{_NAMES:,} names", workspace.folder / "annotated.tsv"
    opening = {"overview": {}, "ids": {}, "rows": {"names": [row.name for row in harvest.candidates[:_SCREEN]]}}
    return [
        Step(("status",), workspace.status, {"workspace": {}, "classes": {}}, "the workspace"),
        Step(("check",), workspace.check, None, "the workspace"),
        Step(("serve", "--port", 0), partial(_post, workspace, "workspace", {}), None, "the workspace"),
        Step(("discover",), workspace.discover, {"discover": {}}, "the workspace"),
        Step(
            ("harvest", name, *seeds),
            partial(workspace.harvest, name, inputs.seeds),
            {"harvest": {"name": name, "seeds": inputs.seeds}},
            f"{len(harvest.accepted):,} members in {len(harvest.candidates):,} rows",
        ),
        Step(("show", name), partial(stored.rows, limit=_SCREEN), opening),
        Step(("why", name, first), partial(workspace.why, name, first), {"why": {"names": [first]}}),
        Step(
            ("export", name, "--format", "jsonl"),
            lambda: workspace.export(name, io.StringIO(), "jsonl"),
            {"export": {"format": "jsonl"}},
        ),
        Step(("queue", name), partial(workspace.queue, name), {"queue": {}}),
        Step(("groups", name), partial(workspace.groups, name), {"groups": {}}),
        Step(("sources", name), partial(stored.sources, limit=_SCREEN), {"sources": {"limit": _SCREEN}}),
        Step(
            ("count", name, "--by", "folder"),
            partial(workspace.count_table, name, "folder"),
            {"counts": {"by": "folder", "measure": "mentions"}},
        ),
        Step(("facts", name), partial(workspace.facts, name), {"facts": {}}),
        Step(("relate", *inputs.pairs), partial(workspace.relate, inputs.pairs), None, "three pairs"),
        Step(("ask", inputs.question), partial(workspace.ask, inputs.question), None, "one question"),
        Step(
            ("mark", name, first, "--reject"),
            partial(stored.mark, first, "reject"),
            {"mark": {"names": [first], "verdict": "reject"}},
        ),
        Step(("rerank", name), partial(workspace.rerank, name), {"rerank": {}}, "the class, after that mark"),
        Step(("restore", name), stored.restore, {"restore": {}}),
        Step(
            ("merge", name, second, third), partial(stored.merge, second, third), {"merge": {"names": [second, third]}}
        ),
        Step(("split", name, third), partial(stored.split, third), {"split": {"alias": third}}),
        Step(
            ("rename", name, second, "Renamed"),
            partial(stored.rename, second, "Renamed"),
            {"rename": {"names": [second], "to": "Renamed"}},
        ),
        Step(("unalias", name, second), partial(stored.unalias, second), {"unalias": {"alias": second}}),
        Step(("unlabel", name, labels[0]), partial(stored.unlabel, labels[0]), {"unlabel": {"label": labels[0]}}),
        Step(
            ("trust", name, trusted),
            partial(workspace.trust, name, trusted),
            {"trust": {"source": trusted, "trusted": True}},
        ),
        Step(("mute", name, muted), partial(stored.mute, muted), {"mute": {"source": muted, "muted": True}}),
        Step(("cut", name, 0.8), partial(stored.cut, 0.8), {"cut": {"confidence": 0.8}}),
        Step(("undo", name), stored.undo, {"undo": {}}),
        Step(
            ("edit", name, "--not", fourth),
            partial(workspace.edit, name, negatives=[fourth]),
            {"edit": {"negatives": [fourth]}},
        ),
        Step(("refine", name), partial(workspace.refine, name)),
        Step(("audit", name, inputs.names), partial(workspace.audit, name, inputs.names), None, names),
        Step(("evaluate", name, inputs.names), partial(workspace.evaluate, name, inputs.names), None, names),
        Step(
            ("annotate", name, inputs.log, "-o", annotated),
            partial(workspace.annotate, name, inputs.log, annotated),
            None,
            "all the query logs",
        ),
        Step(
            ("move", name, third, "--to", "others"),
            partial(stored.move, third, "others"),
            {"move": {"names": [third], "to": "others"}},
        ),
        Step(("forget", source), partial(workspace.forget, source), {"forget": {"paths": [source]}}, "one file"),
        Step(("drop", name, "--force"), stored.delete, {"delete": {}}),
    ]


def _file_steps(inputs: Inputs, workspace: Workspace, url: str) -> list[Step]:
    model, text = workspace.folder / "tagger.model", inputs.text.read_text("utf-8")
    abstracts = f"{_ABSTRACTS:,} abstracts"
    return [
        Step(
            ("train", inputs.training, "-o", model),
            lambda: train_on_files([inputs.training]).save(model),
            large_input="WNUT-17, training set",
        ),
        Step(
            ("score", inputs.held_out, "--model", model),
            lambda: score_on_files(Tagger.load(model), [inputs.held_out]),
            large_input="WNUT-17, test set",
        ),
        Step(
            ("tag", inputs.text, "--model", "entities"),
            lambda: deque(Tagger.load("entities").tag(text.split("\n\n")), 0),
            large_input=abstracts,
        ),
        Step(("coref", inputs.text), lambda: deque(Resolver().resolve(text), 0), large_input=abstracts),
        Step(("dedupe", inputs.table), partial(dedupe_table, inputs.table), large_input=f"{_ROWS:,} queries"),
        Step(
            ("crawl", url, "--delay", 0),
            partial(workspace.crawl, url, options=WebOptions(delay=0)),
            large_input=f"{_PAGES} pages on loopback",
        ),
    ]


def check_coverage(session: list[Step]) -> None:
    if odd := set(COMMANDS) ^ {*_NOT_TIMED, *(str(step.arguments[0]) for step in session)}:
        sys.exit(f"The steps in {__file__} and the program's commands differ in: {', '.join(sorted(odd))}.")


def as_call(step: Step, inputs: Inputs, workspace: Workspace) -> None:
    step.call()


def on_page(step: Step, inputs: Inputs, workspace: Workspace) -> None:
    for call, body in (step.page or {}).items():
        _post(workspace, call, {"class": inputs.class_name, **body})


def _post(workspace: Workspace, call: str, body: Mapping[str, object]) -> None:
    answer = _client(workspace).post(f"/api/{call}?token=t", json=body)
    if answer.status_code != HTTPStatus.OK or answer.data.splitlines()[-1].startswith(b'{"error"'):
        sys.exit(f"The page's call {call} failed: {answer.text[-500:]}")


@cache
def _client(workspace: Workspace) -> FlaskClient:
    return create_app(workspace, "t").test_client()


def as_process(step: Step, inputs: Inputs, workspace: Workspace) -> None:
    name, *rest = step.arguments
    if name == "serve":
        _serve_once([*_PROGRAM, "serve", "-w", str(workspace.folder), *map(str, rest)])
    else:
        command(name, *(() if name in _WITHOUT_WORKSPACE else ("-w", workspace.folder)), *rest)


def _serve_once(line: list[str]) -> None:
    server = subprocess.Popen(line, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True, env=as_installed())
    with server:
        try:
            url = server.stdout.readline().strip()
            request = Request(url.replace("/?", "/api/workspace?"), b"{}", {"Content-Type": "application/json"})
            build_opener(ProxyHandler({})).open(request).close()
        finally:
            server.terminate()


class _QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_: object) -> None:
        pass


@contextmanager
def serving(folder: Path) -> Iterator[str]:
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(_QuietHandler, directory=str(folder))) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()


WAYS = {"process": as_process, "Python": as_call, "page": on_page}


def time_session(inputs: Inputs, way: str, left_out: Collection[str]) -> list[tuple[Step, float | None]]:
    """The steps change their workspace, so each session has its own copy of the index."""
    with tempfile.TemporaryDirectory() as folder, serving(inputs.site) as url:
        shutil.copytree(
            inputs.workspace / "index", Path(folder, "index"), ignore=shutil.ignore_patterns("discovered-*")
        )
        workspace = Workspace(folder)
        session = steps(inputs, workspace, url)
        check_coverage(session)
        note(inputs.class_name, way)
        return [
            (step, timed(partial(WAYS[way], step, inputs, workspace)) if step.page or way != "page" else None)
            for step in session
            if step.arguments[0] not in left_out
        ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ways", nargs="+", choices=WAYS, default=list(WAYS))
    parser.add_argument("--without", nargs="+", choices=COMMANDS, default=(), metavar="COMMAND")
    chosen = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        sizes = {"small": small_inputs(Path(folder)), "large": large_inputs(Path(folder))}
        time_session(sizes["small"], "Python", chosen.without)  # so that no call is charged for its imports
        columns = {
            f"{size}: {way}": time_session(inputs, way, chosen.without)
            for size, inputs in sizes.items()
            for way in chosen.ways
        }
    rows = [
        (f"`{last.arguments[0]}`", *("" if seconds is None else seconds for _, seconds in cells), last.large_input)
        for cells in zip(*columns.values(), strict=True)
        for last in [cells[-1][0]]
    ]
    print(f"The large workspace holds the {CORPUS} corpus.\n")
    print_table(("seconds", *columns, "the large input"), rows)


if __name__ == "__main__":
    main()
