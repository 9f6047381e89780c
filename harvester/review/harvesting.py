"""Calls that find, describe, harvest and delete classes."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from flask import Blueprint, Response

from harvester.inspection.terms import read_names, write_names
from harvester.kb.codec import plain
from harvester.model.harvest import Round
from harvester.model.request import ClassSpec
from harvester.review.jobs import Job, jobs
from harvester.review.messages import answer, chosen_class, given, optional, workspace
from harvester.sessions.result import Result

calls = Blueprint("harvesting", __name__)


@calls.post("/discover")
def discover() -> Response:
    return answer([plain(found) | {"seeds": write_names(found.seeds)} for found in workspace().discover()])


@calls.post("/terms")
def terms() -> Response:
    """What the class of that name was harvested from, as a form shows it. Null if there is no such class."""
    if (name := given("name", str)) not in workspace():
        return answer(None)
    stored = workspace()[name]
    spec = stored.overview().request.spec
    return answer({"name": stored.name, "seeds": write_names(spec.seeds), "negatives": write_names(spec.negatives)})


@calls.post("/read-terms")
def read_terms() -> Response:
    seeds, negatives = read_names(given("seeds", str)), read_names(given("negatives", str))
    unseen = workspace().check_names((*seeds.names, *negatives.names))
    warnings = [*seeds.warnings, *negatives.warnings, *unseen]
    return answer({"seeds": seeds.names, "negatives": negatives.names, "warnings": warnings})


@calls.post("/harvest")
def harvest() -> Response:
    # As a ClassSpec, a name is never taken for the path of a class file.
    spec = ClassSpec(optional("name", str))
    run = partial(workspace().harvest, spec, optional("seeds", list) or (), optional("negatives", list) or ())
    return _watch(f"Harvesting {spec.name or 'a class'}", run)


@calls.post("/edit")
def edit() -> Response:
    name = chosen_class().name
    new_name, seeds, negatives = optional("name", str), optional("seeds", list), optional("negatives", list)
    run = partial(workspace().edit, name, new_name=new_name, seeds=seeds, negatives=negatives)
    return _watch(f"Harvesting {name}", run)


@calls.post("/rerank")
def rerank() -> Response:
    name = chosen_class().name
    return _watch(f"Reranking {name}", partial(workspace().rerank, name))


@calls.post("/delete")
def delete() -> Response:
    chosen_class().delete()
    return answer({})


def _watch(title: str, run: Callable[..., Result]) -> Response:
    def work(job: Job) -> str:
        def report(done: Round) -> None:
            job.report({"number": done.number, "candidates": done.candidates, "leaders": done.leaders})

        return run(on_round=report, before_save=job.begin_saving).name

    return jobs().start(title, work)
