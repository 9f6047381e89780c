"""Calls that run a harvest, and answer with a line of JSON for each round and one for the outcome."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from queue import SimpleQueue

from flask import Blueprint, Response

from harvester.kb.codec import to_json
from harvester.model.errors import HarvesterError
from harvester.model.harvest import Round
from harvester.model.request import ClassSpec
from harvester.review.messages import chosen_class, optional, workspace
from harvester.sessions.result import Result

calls = Blueprint("harvesting", __name__)
# One at a time, and apart from the request, so that a harvest is saved even if its page is closed.
_harvests = ThreadPoolExecutor(1, "harvest")


@calls.post("/harvest")
def harvest() -> Response:
    # As a ClassSpec, a name is never taken for the path of a class file.
    name = ClassSpec(optional("name", str))
    return _watch(partial(workspace().harvest, name, optional("seeds", list) or (), optional("negatives", list) or ()))


@calls.post("/rerank")
def rerank() -> Response:
    return _watch(partial(workspace().rerank, chosen_class().name))


def _watch(run: Callable[..., Result]) -> Response:
    rounds: SimpleQueue[Round | None] = SimpleQueue()
    running = _harvests.submit(run, on_round=rounds.put)
    running.add_done_callback(lambda _: rounds.put(None))

    def events() -> Iterator[object]:
        yield from ({"round": done} for done in iter(rounds.get, None))
        try:
            yield {"harvested": running.result().name}
        except HarvesterError as error:
            yield {"error": str(error)}

    return Response((f"{to_json(event)}\n" for event in events()), mimetype="application/jsonl")
