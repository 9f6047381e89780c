"""Times each command as a fresh process and as its Python call: python -m bench.commands

The small inputs are in examples/. The large ones are the index of the general corpus, and files on which nothing was
tuned. The commands that `bench.speed` times are left out.
"""

from __future__ import annotations

import json
import re
import shutil
import subprocess
import sys
import tempfile
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from itertools import islice
from pathlib import Path
from threading import Thread
from typing import NamedTuple
from urllib.request import ProxyHandler, Request, build_opener

from bench.cases import WORK, open_index, unpack
from bench.figures import note
from bench.inputs import labelled_set, whole_log
from bench.tables import print_table
from bench.timing import command, timed
from harvester import WebOptions, Workspace
from harvester.coref.documents import Resolver
from harvester.coref.tables import dedupe_table
from harvester.review import create_app
from harvester.taggers.files import score_on_files, train_on_files
from harvester.taggers.tagger import Tagger

CORPUS = "general"
HEADER = ("seconds", "small: process", "small: Python", "large: process", "large: Python", "the large input")
EXAMPLES = Path(__file__).resolve().parents[1] / "examples"
_PROGRAM = (sys.executable, "-m", "harvester")
_TIMED_ELSEWHERE = {"index", "harvest", "show", "why", "export"}
_WITHOUT_WORKSPACE = {"score"}
_PAGES, _ABSTRACTS, _NAMES, _ROWS = 100, 1000, 2000, 50_000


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
        workspace=WORK / CORPUS,
        class_name="seaports",
        seeds=("Rotterdam", "Hamburg", "Antwerp"),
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
    name, model, annotated = inputs.class_name, workspace.folder / "tagger.model", workspace.folder / "annotated.tsv"
    harvest = workspace.harvest(name, inputs.seeds)
    first, second, third = (row.name for row in [row for row in harvest.candidates if not row.seed][:3])
    pattern, source = harvest.patterns[0].text, harvest.candidates[0].evidence[0].source.partition("#")[0]
    stored, text = workspace[name], inputs.text.read_text("utf-8")
    names, abstracts = f"{_NAMES:,} names", f"{_ABSTRACTS:,} abstracts"
    return [
        Step(("status",), workspace.status, "the workspace"),
        Step(("check",), workspace.check, "the workspace"),
        Step(
            ("serve", "--port", 0),
            lambda: create_app(workspace, "t").test_client().post("/api/workspace?token=t", json={}),
        ),
        Step(("queue", name), partial(workspace.queue, name)),
        Step(("facts", name), partial(workspace.facts, name)),
        Step(("relate", *inputs.pairs), partial(workspace.relate, inputs.pairs), "three pairs"),
        Step(("ask", inputs.question), partial(workspace.ask, inputs.question), "one question"),
        Step(("mark", name, first, "--accept"), partial(stored.mark, first, "accept")),
        Step(("merge", name, second, third), partial(stored.merge, second, third)),
        Step(("split", name, third), partial(stored.split, third)),
        Step(("rename", name, second, "Renamed"), partial(stored.rename, second, "Renamed")),
        Step(("mute", name, "--", pattern), partial(stored.mute, pattern)),
        Step(("cut", name, 0.8), partial(stored.cut, 0.8)),
        Step(("undo", name), stored.undo),
        Step(("rerank", name), partial(workspace.rerank, name)),
        Step(("refine", name), partial(workspace.refine, name)),
        Step(("audit", name, inputs.names), partial(workspace.audit, name, inputs.names), names),
        Step(("evaluate", name, inputs.names), partial(workspace.evaluate, name, inputs.names), names),
        Step(
            ("annotate", name, inputs.log, "-o", annotated),
            partial(workspace.annotate, name, inputs.log, annotated),
            "all the query logs",
        ),
        Step(
            ("train", inputs.training, "-o", model),
            lambda: train_on_files([inputs.training]).save(model),
            "WNUT-17, training set",
        ),
        Step(
            ("score", inputs.held_out, "--model", model),
            lambda: score_on_files(Tagger.load(model), [inputs.held_out]),
            "WNUT-17, test set",
        ),
        Step(
            ("tag", inputs.text, "--model", "entities"),
            lambda: deque(Tagger.load("entities").tag(text.split("\n\n")), 0),
            abstracts,
        ),
        Step(("coref", inputs.text), lambda: deque(Resolver().resolve(text), 0), abstracts),
        Step(("dedupe", inputs.table), partial(dedupe_table, inputs.table), f"{_ROWS:,} queries"),
        Step(
            ("crawl", url, "--delay", 0),
            partial(workspace.crawl, url, options=WebOptions(delay=0)),
            f"{_PAGES} pages on loopback",
        ),
        Step(("drop", name, "--force"), stored.delete),
        Step(("forget", source), partial(workspace.forget, source), "one file of the corpus"),
    ]


def check_coverage(session: list[Step]) -> None:
    listing = subprocess.check_output([*_PROGRAM, "--help"], text=True).partition("Commands:")[2]
    offered = set(re.findall(r"^  (\w+)  ", listing, re.M))
    if odd := offered ^ {*_TIMED_ELSEWHERE, *(str(step.arguments[0]) for step in session)}:
        sys.exit(f"The steps in {__file__} and the program's commands differ in: {', '.join(sorted(odd))}.")


def as_call(step: Step, workspace: Workspace) -> None:
    step.call()


def as_process(step: Step, workspace: Workspace) -> None:
    name, *rest = step.arguments
    if name == "serve":
        _serve_once([*_PROGRAM, "serve", "-w", str(workspace.folder), *map(str, rest)])
    else:
        command(name, *(() if name in _WITHOUT_WORKSPACE else ("-w", workspace.folder)), *rest)


def _serve_once(line: list[str]) -> None:
    with subprocess.Popen(line, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            url = server.stdout.readline().strip()
            request = Request(f"{url}api/workspace", b"{}", {"Content-Type": "application/json"})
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


def time_session(inputs: Inputs, run: Callable[[Step, Workspace], None]) -> list[tuple[Step, float]]:
    """The steps change their workspace, so each session has its own copy of the index."""
    with tempfile.TemporaryDirectory() as folder, serving(inputs.site) as url:
        shutil.copytree(inputs.workspace / "index", Path(folder, "index"))
        workspace = Workspace(folder)
        session = steps(inputs, workspace, url)
        check_coverage(session)
        note(inputs.class_name, run.__name__)
        return [(step, timed(partial(run, step, workspace))) for step in session]


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        sizes = small_inputs(Path(folder)), large_inputs(Path(folder))
        time_session(sizes[0], as_call)  # so that no call is charged for its imports
        columns = [time_session(inputs, run) for inputs in sizes for run in (as_process, as_call)]
    rows = [
        (f"`{cells[0][0].arguments[0]}`", *(seconds for _, seconds in cells), cells[0][0].large_input)
        for cells in zip(*columns, strict=True)
    ]
    print(f"The large workspace holds the {CORPUS} corpus.\n")
    print_table(HEADER, rows)


if __name__ == "__main__":
    main()
